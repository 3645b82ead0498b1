"""Brings a dead worker back, when a person says which."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

from classifiers import Screen, State
from classifiers.endings import last_words
from classifiers.states import STARTING
from monitor.errors import NotRestartedError, TmuxDownError
from monitor.observe.ao import AoWorker
from monitor.observe.observer import Observation
from monitor.observe.processes import Kind
from monitor.remediation import ao_restore, relaunch, starting
from monitor.remediation.typing_lock import turn_to_type
from monitor.support.files import write_private
from monitor.tmux.panes import Pane
from monitor.workers.fleet import Fleet

_START_UP, _GLANCE = 60.0, 0.1
_STEADY = 1.0  # some agents draw a prompt before they find that they cannot resume
_SHELL_STARTS = 20.0


class Dead(NamedTuple):
    """A worker that may be."""

    name: str
    key: str
    pane: Pane | None
    ao: AoWorker | None = None


class Restarted(NamedTuple):
    pane: str | None
    seen: Observation | None  # None if it has yet to show a prompt
    plan: relaunch.Relaunch | None  # None if ao did it


def restart(fleet: Fleet, dead: Dead) -> Restarted:
    """Raises NotRestartedError."""
    with turn_to_type(fleet, dead.key):
        left = fleet.look_now(dead.pane) if dead.pane else None
        is_ours = left is not None and left.pane.id == fleet.tmux.own_pane
        if left and left.program.agent:
            raise NotRestartedError("its agent is alive")
        if left and left.program.kind not in (Kind.SHELL, Kind.NONE) and (dead.ao or not is_ours):
            raise NotRestartedError(f"{left.program.name} is running in its pane")
        if dead.ao:
            if left is None and any(
                pane.session == dead.ao.session for pane in starting.live_panes(fleet.tmux)
            ):
                raise NotRestartedError("its session is running again")
            ao_restore.restore(fleet.tmux, dead.ao, left.pane if left else None)
            return Restarted(None, None, None)
        if (launch := fleet.launches.of(dead.key, left.pane if left else None)) is None:
            raise NotRestartedError(
                "babysit never saw its agent alive, so it does not know how that was started"
            )
        plan = relaunch.relaunch(fleet, launch, left)
        if is_ours:
            _become(plan, launch.invocation.variables)
        with tempfile.TemporaryDirectory(prefix="babysit-") as folder:
            script, missing = Path(folder, "restart"), Path(folder, "missing")
            text = relaunch.script(plan, launch.invocation.variables, missing, os.environ)
            write_private(script, os.fsencode(text))
            id_ = starting.start(fleet, launch, left, script)
            seen = _come_back(fleet, id_, script, missing)
        if left is None:
            fleet.launches.forget(dead.key, for_good=True)
        return Restarted(id_, seen, plan)


def _become(plan: relaunch.Relaunch, variables: Sequence[str]) -> NoReturn:
    """For a command that was typed into the dead worker's own shell."""
    if names := [name for name in variables if name not in os.environ]:
        raise _lacking(names)
    os.chdir(plan.folder)
    os.execve(plan.words[0], plan.words, os.environ | ({"HOME": plan.home} if plan.home else {}))


def _lacking(names: Sequence[str]) -> NotRestartedError:
    return NotRestartedError(
        f"it ran with {', '.join(names)} set, and babysit stores no values. "
        "Export the same here, and run this again"
    )


def _come_back(fleet: Fleet, id_: str, script: Path, missing: Path) -> Observation | None:
    clock = fleet.clock
    began, ready = clock.now().awake, None
    seen: Observation | None = None
    pane = next((pane for pane in starting.live_panes(fleet.tmux) if pane.id == id_), None)
    while (waited := clock.now().awake - began) < _START_UP:
        clock.sleep(_GLANCE)
        has_run = not script.exists()
        last, seen = seen, _look(fleet, pane)
        if missing.exists():
            clock.sleep(_GLANCE)
            raise _lacking(missing.read_text().split())
        if not has_run and seen:
            if waited > _SHELL_STARTS:
                raise NotRestartedError("its shell did not run the command")
        elif seen is None or (seen.program.kind in (Kind.SHELL, Kind.NONE)):
            said = last_words(Screen(shown.text)) if (shown := seen or last) else ""
            raise NotRestartedError("it ended again" + f', saying "{said}"' * bool(said))
        elif seen.reading.state is State.UNKNOWN or seen.reading.reason == STARTING:
            ready = None
        elif waited - (ready := waited if ready is None else ready) >= _STEADY:
            return seen
    return None


def _look(fleet: Fleet, pane: Pane | None) -> Observation | None:
    try:
        return fleet.look_now(pane) if pane else None
    except TmuxDownError:  # it was the last pane
        return None
