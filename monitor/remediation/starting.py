"""Runs a script where a dead worker was: in its shell, its dead pane, or a new window."""

import os
import re
import shlex
import signal
import termios
from contextlib import suppress
from pathlib import Path

from libtmux import Pane as LibtmuxPane
from libtmux.exc import LibTmuxException

from monitor.errors import NotRestartedError, TmuxDownError
from monitor.observe.observer import Observation
from monitor.observe.processes import Kind, opened_terminal
from monitor.tmux import keys
from monitor.tmux.client import Tmux
from monitor.tmux.options import AGENT_PANES, AGENT_WINDOWS, set_options
from monitor.tmux.panes import Pane, list_panes, pane_of
from monitor.tmux.people import typist
from monitor.workers.fleet import Fleet
from monitor.workers.launches import Launch

_NEW_PROMPT = 0.25
_TRIES = 4


def start(fleet: Fleet, launch: Launch, left: Observation | None, script: Path) -> str:
    """Returns the id of the pane."""
    how, run = launch.invocation, f"/bin/sh {shlex.quote(str(script))}"
    if how.needs_shell and not (left and left.program.pid == how.shell):
        raise NotRestartedError(
            "the shell that it ran in was set up specially, and is not there now"
        )
    if left and left.program.kind is Kind.SHELL:
        _type(fleet, left, run)
        return left.pane.id
    # One that a person started had the variables of their shell, and left that shell behind.
    stay = shlex.quote(f'{run}; exec "$SHELL" -l')
    command = f'exec "$SHELL" -l -i -c {stay}' if how.shell else f"exec {run}"
    try:
        if left:
            LibtmuxPane(fleet.tmux.server, pane_id=left.pane.id).respawn(shell=command, kill=True)
            return left.pane.id
        return _open(fleet.tmux, launch, command)
    except LibTmuxException as error:
        raise NotRestartedError(f"tmux refused: {error}") from error


def _type(fleet: Fleet, left: Observation, line: str) -> None:
    """The shell has what it exported, which nothing else can know."""
    if person := typist(fleet.tmux, left.pane, fleet.clock.now().wall):
        raise NotRestartedError(person)
    for _ in range(_TRIES):
        _discard_input(left)
        fleet.clock.sleep(_NEW_PROMPT)
        seen = fleet.look_now(left.pane)
        if seen is None or seen.program != left.program:
            break
        if keys.enter_line(fleet.tmux, seen, f" {line}"):
            return
    raise NotRestartedError("its shell takes no input, or is running something")


def _discard_input(left: Observation) -> None:
    """What was typed for the dead agent must not be run. A raw terminal would not take Ctrl-C."""
    with suppress(OSError, termios.error), opened_terminal(left.pane.tty) as descriptor:
        termios.tcflush(descriptor, termios.TCIFLUSH)
    try:
        os.kill(left.program.pid, signal.SIGINT)
    except OSError as error:
        raise NotRestartedError(f"its shell cannot be reached ({error.strerror})") from error


def _open(tmux: Tmux, launch: Launch, command: str) -> str:
    panes = [pane for pane in live_panes(tmux) if pane.session == launch.session]
    name, folder = launch.window, launch.invocation.folder
    options = [
        "-dPF",
        "#{pane_id}",
        "-c",
        literal(folder),
        *(("-n", literal(name)) if name else ()),
    ]
    if not panes:
        size = "-x", str(launch.size[0]), "-y", str(launch.size[1])
        return tmux.run("new-session", *options, "-s", literal(launch.session), *size, command)
    some = panes[0]
    free = "" if any(pane.index == launch.index for pane in panes) else launch.index
    new = tmux.run("new-window", *options, "-t", f"{some.session_id}:{free}", command)
    if some.key_of(old := pane_of(launch.key)) == launch.key:  # it takes over the old pane's names
        for option, value in ((AGENT_PANES, some.agent_panes), (AGENT_WINDOWS, some.agent_windows)):
            renamed = re.sub(rf"{old}(?!\d)", new, value)
            set_options(tmux, [("-t", some.session_id, option, renamed)])
    return new


def live_panes(tmux: Tmux) -> list[Pane]:
    """There are none when the server is down."""
    try:
        return list_panes(tmux)
    except TmuxDownError:
        return []


def literal(text: str) -> str:
    """tmux expands formats in these arguments, and ends a command at a closing semicolon."""
    return re.sub(";$", r"\\;", text.replace("#", "##"))
