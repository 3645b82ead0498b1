"""Starts and closes the tmux sessions of agent tasks."""

import re
import shlex
import shutil
from contextlib import suppress

from monitor.errors import BabysitError, TmuxDownError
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
    profile = fleet.catalog.profiles.get(name)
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
    # The folder goes through the shell, for tmux would expand it as a format.
    script = f"cd {shlex.quote(folder)} && exec {shlex.join(command)}"
    tmux.run("new-session", "-d", "-s", session, "-x", "160", "-y", "48", "/bin/sh", "-c", script)


def close(tmux: Tmux, key: str) -> None:
    with suppress(TmuxDownError):
        for pane in {pane.id for pane in list_panes(tmux) if pane.key == key}:
            tmux.attempt("kill-pane", "-t", pane)
