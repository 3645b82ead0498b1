"""Starts and closes the tmux sessions of agent tasks."""

import re
import shlex
import shutil
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from libtmux import Pane as LibtmuxPane
from libtmux.exc import LibTmuxException

from classifiers import Catalog
from classifiers.profile import pattern
from monitor.errors import BabysitError, TmuxDownError, TmuxError
from monitor.orchestration.store.ledger import Effect
from monitor.tmux.address import Address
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


def with_model(command: list[str], model: str, catalog: Catalog) -> list[str] | None:
    """In place of any that the command names. None if the agent cannot be given this one."""
    for at, word in enumerate(command):
        marks = None if "=" in word else catalog.owner_of(word)
        if marks is None:
            continue
        choice = catalog.named(marks.name).model
        if choice is None or model.startswith("-") or pattern(choice.refuses).match(model):
            return None
        words, is_flag = command[at + 1 :], pattern(choice.flags).fullmatch
        kept = [
            word
            for before, word in pairwise(["", *words])
            if not is_flag(word.partition("=")[0]) and not is_flag(before)
        ]
        return [*command[: at + 1], choice.flags.partition("|")[0], model, *kept]
    return None


def name_for(effect: Effect) -> str:
    label = re.sub(r"[^a-z0-9]+", "-", effect.label.lower())[:24].strip("-")
    return f"{label or 'task'}-{re.sub(r'[^0-9a-z]', '', effect.id.lower())[-8:]}"


def server_at(socket: str) -> Tmux:
    return Tmux(Address(path=Path(socket)))


def panes(tmux: Tmux) -> list[Pane]:
    with suppress(TmuxDownError):
        return list_panes(tmux)
    return []


def find(tmux: Tmux, session: str) -> Pane | None:
    return next((pane for pane in panes(tmux) if pane.session == session), None)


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
