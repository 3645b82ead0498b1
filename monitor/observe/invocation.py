"""Finds out how a live agent was started, so that it could be started so again."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

import psutil
from msgspec import Struct

from classifiers.arguments import Flag, sorted_out
from classifiers.profile import Profile, pattern
from monitor.observe.processes import is_interactive_shell, is_shell, script_at
from monitor.observe.versions import for_version, version_of
from monitor.support.secrets import masked
from monitor.tmux.panes import Pane

# These only start a program. Any other may confine it, or give it rights.
_STARTERS = re.compile(r"npm|npx|pnpm|yarn|bunx|uvx?|pipx|mise|volta(?:-shim)?|time|caffeinate")
_PROXIES = re.compile(r" \([\w-]*term\)$")  # a shell's own start-up files run these


class Invocation(Struct, frozen=True, omit_defaults=True):
    pid: int
    started: float
    folder: str
    version: str | None = None  # if its profile depends on that
    program: tuple[str, ...] = ()
    flags: tuple[Flag, ...] = ()  # never a prompt
    had_conversation: bool = False
    variables: tuple[str, ...] = ()  # their names alone
    home: str | None = None  # its account and conversations are there
    shell: int = 0  # the interactive one that it was started from
    needs_shell: bool = False  # that shell is confined, or belongs to another program
    obstacle: str | None = None  # why it cannot be repeated


def invocation_of(pid: int, pane: Pane, profile: Profile) -> Invocation | None:
    try:
        process = psutil.Process(pid)
        facts = pid, process.create_time(), process.cwd()
        try:
            return _repeatable(process, pane, profile, *facts)
        except _UnrepeatableError as error:
            return Invocation(*facts, obstacle=str(error))
    except (psutil.Error, OSError):
        return None


class _UnrepeatableError(Exception):
    pass


def _repeatable(
    process: psutil.Process, pane: Pane, profile: Profile, pid: int, started: float, folder: str
) -> Invocation:
    version = version_of(pid) if profile.later else None
    if (restart := for_version(profile, version).restart) is None:
        raise _UnrepeatableError(f"babysit knows no way to resume a conversation of {profile.name}")
    variables = process.environ()
    words = _command_line(process, variables)
    head = words[: (script_at(words) or 0) + 1]
    arguments = sorted_out(words[len(head) :], restart)
    if arguments.unclear:
        raise _UnrepeatableError(f"the word after {arguments.unclear} may be a value or a prompt")
    if any(masked(text := " ".join(flag)) != text for flag in arguments.flags):
        raise _UnrepeatableError("its command line held a secret, which babysit does not store")
    head = [restart.launcher] if restart.launcher else head
    found = str(Path(folder, head[0])) if "/" in head[0] else None
    head[0] = found or shutil.which(head[0], path=variables.get("PATH")) or head[0]
    shell, needs_shell = _shell_of(process, pane)
    return Invocation(
        pid,
        started,
        folder,
        version=version,
        program=tuple(head),
        flags=arguments.flags,
        had_conversation=arguments.had_conversation,
        variables=tuple(sorted(filter(pattern(restart.variables).fullmatch, variables))),
        home=variables.get("HOME"),
        shell=shell,
        needs_shell=needs_shell,
    )


def _command_line(process: psutil.Process, variables: dict[str, str]) -> list[str]:
    """A program that renames itself blanks the rest. The length tells whether it had arguments."""
    words = process.cmdline()
    if not words or not words[1:] or any(words[1:]):
        return words or [process.exe()]
    bare = f"{Path(process.exe()).name} {variables.get('_')}"
    if len("\0".join(words).encode()) != len(os.fsencode(bare)):
        raise _UnrepeatableError("it overwrites its command line, so its flags are not known")
    return [variables["_"]]


def _shell_of(process: psutil.Process, pane: Pane) -> tuple[int, bool]:
    server = int(pane.server.partition("-")[0])
    shell, foreign = 0, None
    for parent in process.parents():
        if parent.pid == server:
            break
        words = parent.cmdline() or [parent.name()]
        name = Path(words[script_at(words) or 0].split()[0]).name
        if not shell and not foreign and is_interactive_shell(words):
            shell = parent.pid
        elif not (is_shell(words) or _STARTERS.fullmatch(name) or _PROXIES.search(words[0])):
            foreign = foreign or name
    if foreign and not shell:
        raise _UnrepeatableError(f"it ran inside {foreign}, which may have confined it")
    if _confines(process.pid) != _confines(shell or server):
        raise _UnrepeatableError("it ran in a sandbox or as another user")
    return shell, bool(foreign) or _confines(shell or server) != _confines(server)


def _confines(pid: int) -> list[object]:
    facts: list[object] = [psutil.Process(pid).uids().effective]
    for link in ("root", "ns/mnt", "ns/net", "ns/user"):
        with suppress(OSError):
            facts.append(Path(f"/proc/{pid}/{link}").readlink())
    return facts
