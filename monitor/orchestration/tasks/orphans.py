"""Ends a task that another process started, which may have been killed since."""

import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from monitor.orchestration.store.ledger import Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.tasks import settings, subprocesses
from monitor.orchestration.tasks.results import task_folder
from monitor.support import locks
from monitor.support.process_table import START_SLACK, members_of

_ANEW = os.O_WRONLY | os.O_CREAT | os.O_TRUNC


def marks(run: Run, effect: Effect) -> dict[str, str]:
    """The variables by which a task's processes are known."""
    return {"BABYSITTER_RUN_DIR": str(run.folder), "BABYSITTER_EFFECT_ID": effect.id}


@contextmanager
def attended(run: Run, effect: Effect) -> Iterator[Callable[[int], object]]:
    """While a runner keeps the time itself. It yields what to call with the task's pid."""
    descriptor = os.open(started := _started(run, effect), _ANEW, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)  # unlike the task's own lock, this is not inherited
        yield lambda pid: os.write(descriptor, str(pid).encode())
    finally:
        started.unlink(missing_ok=True)
        os.close(descriptor)


def end(run: Run, effect: Effect) -> None:
    """Whoever started it."""
    if session := _session(run, effect):
        subprocesses.end(session)


def end_if_overdue(run: Run, effect: Effect) -> None:
    started = _started(run, effect)
    with suppress(FileNotFoundError, TimeoutError), locks.held(started, 0):
        limit = settings.timeout(run.definition(effect))
        if limit and time.time() > started.stat().st_mtime + limit:
            end(run, effect)


def _session(run: Run, effect: Effect) -> int | None:
    """The number that was noted could be another's by now, so its marks decide."""
    import psutil

    started, variables = _started(run, effect), marks(run, effect)
    with suppress(FileNotFoundError, ProcessLookupError, ValueError):
        noted, began = started.read_text(), started.stat().st_mtime
        if noted:
            return int(noted) if _marked(members_of(int(noted)), variables) else None
        # Its runner was killed before it could note one. Older ones are an earlier attempt's.
        found = _marked(psutil.pids(), variables)
        return os.getsid(min(each for each in found if each[0] > began - START_SLACK)[1])
    return None


def _marked(pids: list[int], variables: dict[str, str]) -> list[tuple[float, int]]:
    """Those that have the variables, each after the time at which it started."""
    import psutil

    found = []
    for pid in pids:
        with suppress(psutil.Error, OSError):
            if variables.items() <= (process := psutil.Process(pid)).environ().items():
                found.append((process.create_time(), pid))
    return found


def _started(run: Run, effect: Effect) -> Path:
    return run.folder / task_folder(effect) / ".started"
