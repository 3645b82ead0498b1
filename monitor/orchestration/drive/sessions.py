"""Starts and closes the tmux sessions of agent tasks."""

import re
import shlex
import shutil
from contextlib import suppress

from libtmux import Pane as LibtmuxPane
from libtmux.exc import LibTmuxException

from monitor.errors import BabysitError, TmuxDownError, TmuxError
from monitor.orchestration.store.ledger import Effect
from monitor.tmux.client import Tmux
from monitor.tmux.panes import Pane, list_panes
from monitor.workers.fleet import Fleet


def agent_command(fleet: Fleet, given: str) -> list[str]:
    """An agent's name, or the user's whole command line. Nothing is added to it."""
    try:
        name, *arguments = shlex.split(given)
    except ValueError:
        raise BabysitError(f"--agent {given!r} is not a command.") from None
    profile = fleet.catalog.find(name)
    program = shutil.which((profile and profile.command) or name)
    if program is None:
        raise BabysitError(f"The agent {name!r} is not installed, or not on PATH.")
    return [program, *arguments]


def name_for(effect: Effect) -> str:
    label = re.sub(r"[^a-z0-9]+", "-", effect.label.lower())[:24].strip("-")
    return f"{label or 'task'}-{re.sub(r'[^0-9a-z]', '', effect.id.lower())[-8:]}"


def find(tmux: Tmux, session: str) -> Pane | None:
    with suppress(TmuxDownError):
        return next((pane for pane in list_panes(tmux) if pane.session == session), None)
    return None


def start(tmux: Tmux, session: str, folder: str, command: list[str]) -> None:
    # The script changes folder, for tmux would fall back to another if this one had gone.
    script = f"cd {shlex.quote(folder)} && exec {shlex.join(command)}"
    try:
        line = f"exec {shlex.join(['/bin/sh', '-c', script])}"
        tmux.server.new_session(session, window_command=line, x=160, y=48)
    except LibTmuxException as error:
        raise TmuxError(f"The session {session} could not be started: {error}") from error


def close(tmux: Tmux, key: str) -> None:
    with suppress(TmuxDownError, LibTmuxException):  # it has gone already
        for id_ in {pane.id for pane in list_panes(tmux) if pane.key == key}:
            LibtmuxPane(tmux.server, pane_id=id_).kill()
