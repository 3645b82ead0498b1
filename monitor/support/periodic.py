"""Jobs that APScheduler makes due, and that their owner's thread runs, so that none overlap."""

import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from apscheduler.executors.debug import DebugExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger

Job = Callable[[], None]
_CLOCK_JUMP = 1.0


class _FromNow(BaseTrigger):  # type: ignore[misc]
    """Counts from the present, so that a sleep or a slow pass leaves no backlog."""

    def __init__(self, seconds: float) -> None:
        self._gap = timedelta(seconds=seconds)

    def get_next_fire_time(self, _previous: Any, now: datetime) -> datetime:
        return now + self._gap


class Periodic:
    def __init__(self, on_due: Callable[[], None] = lambda: None) -> None:
        """`on_due` is called on the scheduler's thread."""
        self._on_due = on_due
        self._due: dict[Job, None] = {}
        self._offset = time.time() - time.monotonic()
        self._scheduler = BackgroundScheduler(timezone=UTC, executors={"default": DebugExecutor()})
        self._scheduler.start()

    def every(self, seconds: float, job: Job) -> None:
        self._scheduler.add_job(self._mark, _FromNow(seconds), (job,), misfire_grace_time=None)

    def run_due(self) -> None:
        """Call this at least every few seconds."""
        offset, self._offset = self._offset, time.time() - time.monotonic()
        if abs(self._offset - offset) > _CLOCK_JUMP:  # the scheduler would sit out a jump backwards
            for scheduled in self._scheduler.get_jobs():
                scheduled.reschedule(scheduled.trigger)
        for job in list(self._due):
            del self._due[job]
            job()

    def close(self) -> None:
        self._scheduler.shutdown()

    def _mark(self, job: Job) -> None:
        self._due[job] = None
        self._on_due()
