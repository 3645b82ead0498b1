"""Enforces the timeout of a task whose own runner was killed."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from monitor.orchestration.store.ledger import Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.tasks import subprocesses
from monitor.orchestration.tasks.results import task_folder
from monitor.support import locks
from monitor.support.files import write_private
from monitor.support.process_table import members_of


def marks(run: Run, effect: Effect) -> dict[str, str]:
    """The variables by which a task's processes are known."""
    return {"BABYSITTER_RUN_DIR": str(run.folder), "BABYSITTER_EFFECT_ID": effect.id}


@contextmanager
def attended(run: Run, effect: Effect) -> Iterator[Callable[[int], object]]:
    """While a runner keeps the time itself. It yields what to call with the task's pid."""
    write_private(started := _started(run, effect), b"")
    try:
        with locks.held(started):  # unlike the task's own lock, this is not inherited
            yield lambda pid: started.write_text(str(pid))
    finally:
        started.unlink(missing_ok=True)


def end_if_overdue(run: Run, effect: Effect) -> None:
    started = _started(run, effect)
    with suppress(FileNotFoundError, TimeoutError, ValueError), locks.held(started, 0):
        limit = (run.definition(effect).get(effect.kind) or {}).get("timeout")
        overdue = limit and time.time() > started.stat().st_mtime + limit / 1000
        if overdue and _is_marked(session := int(started.read_text()), marks(run, effect)):
            subprocesses.end(session)


def _is_marked(session: int, variables: dict[str, str]) -> bool:
    """Its number could be another's by now."""
    import psutil

    for pid in members_of(session):
        with suppress(psutil.Error, OSError):
            if variables.items() <= psutil.Process(pid).environ().items():
                return True
    return False


def _started(run: Run, effect: Effect) -> Path:
    return run.folder / task_folder(effect) / ".started"
