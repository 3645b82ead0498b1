"""Finds out from the process table what holds a pane's terminal."""

import os
import re
import subprocess
import sys
import termios
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from functools import cached_property
from itertools import pairwise

import psutil
from msgspec import Struct
from msgspec.structs import replace

from classifiers import Catalog
from monitor.observe.process_facts import (
    GONE,
    command_line,
    started,
    stat_fields,
    status_of,
    working_folder,
)
from monitor.tmux.panes import Pane

_SHELLS = {"ash", "bash", "csh", "dash", "elvish", "fish", "ksh", "mksh", "nu", "sh", "tcsh", "zsh"}
_SHELL_OPTIONS_WITH_A_VALUE = {"--rcfile", "--init-file", "-o", "+o", "-O", "+O", "-C"}
_SCRIPT_HOST = re.compile(r"(?:node|nodejs|bun|deno|[Pp]ython)[\d.]*")
_HOST_OPTIONS_WITH_A_VALUE = {"-r", "--require", "--import", "--loader", "-W", "-X"}
# These may well show an agent's screen, and are never the agent.
_VIEWERS = re.compile("bat|emacs|less|man|more|most|nano|nvim|tmux|vi|vim|watch")
_SINK = "a bare cat"  # what ao leaves in a pane when its agent exits, to swallow any input
_PROXIES_DEEP = 3


class Kind(StrEnum):
    AGENT = "agent"
    SHELL = "shell"  # an interactive one, at its prompt
    VIEWER = "viewer"
    OTHER = "other"  # a launch script, ssh, docker, or a program that we do not know
    NONE = "none"


class Program(Struct, frozen=True):
    kind: Kind
    pid: int = 0
    name: str = ""
    agent: str | None = None
    stopped: bool = False
    folder: str | None = None  # where an agent works, if tmux would name another


class Processes:
    """The process table at one moment. It is read only as far as a question needs."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def program_in(self, pane: Pane) -> Program:
        if pane.dead:
            return Program(Kind.NONE)
        program = self._holder(pane.pid, pane)
        for _ in range(_PROXIES_DEEP):
            if program.kind is not Kind.OTHER or not (inner := self._relayed(program.pid, pane)):
                break
            below = self._holder(inner, pane)
            program = self._with_its_folder(below) if below.kind is not Kind.NONE else program
        return program

    def _relayed(self, pid: int, pane: Pane) -> int | None:
        """The session that a pty proxy shows: its only one, on a terminal of the pane's size."""
        inner = self._sessions_by_parent.get(pid, [])
        with suppress(*GONE, termios.error):
            if len(inner) == 1 and (tty := psutil.Process(inner[0]).terminal()):
                with opened_terminal(tty) as descriptor:
                    if termios.tcgetwinsize(descriptor) == (pane.height, pane.width):
                        return inner[0]
        return None

    def _with_its_folder(self, program: Program) -> Program:
        profile = self._catalog.named(program.agent) if program.agent else None
        folder = working_folder(program.pid, profile.folder_flags if profile else None)
        return replace(program, folder=str(folder)) if folder else program

    def _holder(self, session: int, pane: Pane) -> Program:
        group = self._foreground_group(session) or session
        leader = self._describe(group)
        if leader.agent:
            has_flags = self._catalog.named(leader.agent).folder_flags
            return self._with_its_folder(leader) if has_flags else leader
        others = [self._describe(pid) for pid in self._sessions[session] if pid != group]
        agents = sorted((p for p in others if p.kind is Kind.AGENT), key=lambda p: started(p.pid))
        for agent in agents:
            if _is_in(group, agent):
                return self._with_its_folder(agent)
        holders = [leader, *(p for p in others if p.kind is not Kind.NONE and _is_in(group, p))]
        if {program.name for program in holders} - _SHELLS == {_SINK}:
            return Program(Kind.NONE)
        if leader.kind is Kind.NONE:  # a pipeline whose first command has ended, or sudo's
            return Program(Kind.OTHER, group, pane.command)
        suspended = (agent for agent in agents if agent.stopped and leader.kind is Kind.SHELL)
        return next(suspended, leader)

    def _describe(self, pid: int) -> Program:
        try:
            words = command_line(pid) or [psutil.Process(pid).name()]
            status = status_of(pid)
        except GONE:
            return Program(Kind.NONE)
        if status == psutil.STATUS_ZOMBIE:
            return Program(Kind.NONE)
        name, at = _name(words), script_at(words)
        script = words[at] if at else ""
        if profile := self._catalog.owner_of(script or words[0]):
            return Program(Kind.AGENT, pid, name, profile.name, status == psutil.STATUS_STOPPED)
        if is_interactive_shell(words):
            return Program(Kind.SHELL, pid, name)
        if name == "cat" and not words[1:]:
            return Program(Kind.OTHER, pid, _SINK)
        dashboard = script.rpartition("/")[2] in ("babysit", "monitor") and "top" in words
        return Program(
            Kind.VIEWER if dashboard or _VIEWERS.fullmatch(name) else Kind.OTHER, pid, name
        )

    @cached_property
    def _sessions(self) -> dict[int, list[int]]:
        """tmux makes each pane a session, so this groups processes by pane."""
        sessions = defaultdict(list)
        for pid in psutil.pids():
            with suppress(OSError):
                sessions[os.getsid(pid)].append(pid)
        return sessions

    @cached_property
    def _sessions_by_parent(self) -> dict[int, list[int]]:
        leaders = defaultdict(list)
        for session in list(self._sessions):
            with suppress(*GONE, ValueError):
                parent = (
                    int(stat_fields(session)[1])
                    if sys.platform == "linux"
                    else psutil.Process(session).ppid()
                )
                leaders[parent].append(session)
        return leaders

    def _foreground_group(self, pid: int) -> int:
        """psutil does not give this, and only a terminal's own processes may ask the terminal."""
        if sys.platform != "linux":
            return max(self._groups_from_ps.get(pid, 0), 0)
        try:
            return max(int(stat_fields(pid)[5]), 0)
        except (OSError, IndexError):
            return 0

    @cached_property
    def _groups_from_ps(self) -> dict[int, int]:
        try:
            command = ["/bin/ps", "-A", "-o", "pid=", "-o", "tpgid="]
            table = subprocess.run(command, capture_output=True, timeout=5).stdout.split()
        except (OSError, subprocess.TimeoutExpired):
            return {}
        return dict(zip(map(int, table[::2]), map(int, table[1::2]), strict=False))


def _is_in(group: int, program: Program) -> bool:
    with suppress(OSError):
        return os.getpgid(program.pid) == group
    return False


def script_at(words: list[str]) -> int | None:
    """Which word of a command line is the script that an interpreter runs."""
    is_host = _SCRIPT_HOST.fullmatch(_name(words))
    return _operand_at(words, _HOST_OPTIONS_WITH_A_VALUE) if is_host else None


def is_shell(words: list[str]) -> bool:
    return _name(words) in _SHELLS


def is_interactive_shell(words: list[str]) -> bool:
    return is_shell(words) and not _operand_at(words, _SHELL_OPTIONS_WITH_A_VALUE)


def _name(words: list[str]) -> str:
    return words[0].rpartition("/")[2].removeprefix("-")  # a login shell is `-bash`


def _operand_at(words: list[str], options_with_a_value: set[str]) -> int | None:
    """The first argument that is not an option: a script, or the text after `-c`."""
    for at, (previous, word) in enumerate(pairwise(words), 1):
        if word and not word.startswith(("-", "+")) and previous not in options_with_a_value:
            return at
    return None


def reads_single_keys(tty: str) -> bool:
    """False for a terminal that collects whole lines, which no live dialog does."""
    try:
        with opened_terminal(tty) as descriptor:
            return not termios.tcgetattr(descriptor)[3] & termios.ICANON
    except (OSError, termios.error):
        return False


@contextmanager
def opened_terminal(tty: str) -> Iterator[int]:
    descriptor = os.open(tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
