"""Ends the processes and sessions of tasks that are no longer wanted."""

import shlex
import time
from collections.abc import Sequence

from monitor.orchestration.store.ledger import RUNNABLE, Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.tasks import orphans, results
from monitor.support import locks

_PATIENCE = 3.0


def cut_off(run: Run) -> list[Effect]:
    """Those that the run's end left without a result."""
    ending = run.ledger.ending
    return [e for e in run.ledger.effects.values() if ending and e.resolved_seq == ending.seq]


def stop(run: Run, effects: Sequence[Effect]) -> list[str]:
    """Returns sentences on what was done, and on what is left."""
    unfinished = [effect for effect in effects if effect.kind in RUNNABLE and effect.unfinished]
    said = [line for effect in unfinished if (line := _end_task(run, effect))]
    if given_out := [effect for effect in effects if run.has_worker(effect)]:
        from monitor.orchestration.drive.whereabouts import dismiss

        said += dismiss(run, given_out)
    return said


def left_running(run: Run, name: str, stopped: Sequence[Effect]) -> str:
    """What to add to the news of an interrupt."""
    said = f" Stopped, to be done again: {', '.join(e.label for e in stopped)}." * bool(stopped)
    from monitor.orchestration.drive.whereabouts import workers_of

    alive = [each for each in workers_of(run) if each["state"] != "DEAD"]
    if not alive:
        return f"{said} None of its workers is running."
    running = ", ".join("{label} in {worker} ({state})".format(**each) for each in alive)
    return (
        f"{said} Still running: {running}. To end that: babysitter run:cancel {shlex.quote(name)}"
    )


def _end_task(run: Run, effect: Effect) -> str | None:
    """Its lock is held from before its process starts, until the last child of that has ended."""
    folder, deadline = run.folder / results.task_folder(effect), time.monotonic() + _PATIENCE
    was_running = False
    while locks.is_held(folder):
        if time.monotonic() > deadline:
            return f"{effect.label} has left a detached process, which still runs."
        orphans.end(run, effect)
        was_running = True
        time.sleep(0.02)
    return f"Stopped {effect.label}." if was_running else None
