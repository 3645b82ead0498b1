"""Runs a supervisor's passes: on APScheduler until the watch ends, or just once for cron."""

import signal
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any

from monitor.errors import TmuxDownError
from monitor.remediation.policy import START_UP
from monitor.watch.lifecycle import Lifecycle, WatchEnd
from monitor.watch.supervisor import Supervisor

_CONFIRM_WITHIN = START_UP + 1
_STEER_WITHIN = 50.0  # GitHub and a message take longer, but must end before the next minute
_CONFIRM_EVERY = 0.5


def run_once(supervisor: Supervisor) -> None:
    """One pass, and as many more as it takes to confirm a death or a dialog that it saw."""
    clock = supervisor.fleet.clock
    with _stop_signals() as stop:
        done = supervisor.step(thorough=True)
        steers = supervisor.fleet.config.driver.enabled or supervisor.fleet.config.resume.enabled
        deadline = clock.now().awake + (_STEER_WITHIN if steers else _CONFIRM_WITHIN)
        pending = set(done.unconfirmed)
        while not stop.name:
            left = deadline - clock.now().awake
            pending = {key for key in pending if done.unconfirmed.get(key, left) < left}
            if not pending:
                break
            clock.sleep(_CONFIRM_EVERY)
            done = supervisor.step()
    if done.outage and not isinstance(done.outage, TmuxDownError):
        raise done.outage


def run_watch(lifecycle: Lifecycle, poll: float) -> WatchEnd:
    with _stop_signals() as stop:
        ending = lifecycle.tick()
        if ending is None:
            ending = _schedule(lifecycle.tick, poll, lifecycle.seconds_left, stop)
        return ending or WatchEnd(0, f"Stopped by {stop.name}.")


class _Stop:
    name = ""  # of the signal; a plain attribute, because a handler must not take a lock


@contextmanager
def _stop_signals() -> Iterator[_Stop]:
    stop = _Stop()

    def handle(number: int, _frame: object) -> None:
        stop.name = signal.Signals(number).name

    wanted = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # else it runs under nohup
        wanted.append(signal.SIGHUP)
    previous = {number: signal.signal(number, handle) for number in wanted}
    try:
        yield stop
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _schedule(
    tick: Callable[[], WatchEnd | None], poll: float, seconds_left: Callable[[], float], stop: _Stop
) -> WatchEnd | None:
    from apscheduler.executors.debug import DebugExecutor
    from apscheduler.schedulers.background import BackgroundScheduler
    from apscheduler.triggers.base import BaseTrigger

    class FromNow(BaseTrigger):  # type: ignore[misc]
        """Counts from the present, so that a sleep or a slow pass leaves no backlog."""

        def get_next_fire_time(self, _previous: Any, now: datetime) -> datetime:
            return now + timedelta(seconds=poll)

    result: Future[WatchEnd | None] = Future()
    began = time.monotonic()

    def job() -> None:
        nonlocal began
        began = time.monotonic()
        try:
            if not result.done() and (ending := tick()):
                result.set_result(ending)
        except Exception as error:
            result.set_exception(error)

    # This executor runs the job on the scheduler's own thread, so passes cannot overlap.
    scheduler = BackgroundScheduler(timezone=UTC, executors={"default": DebugExecutor()})
    polling = scheduler.add_job(job, FromNow(), misfire_grace_time=None)
    scheduler.start()
    try:
        while not wait([result], 0.2).done and not stop.name:
            # The scheduler goes by the wall clock, and would sit out a jump backwards.
            if time.monotonic() - began > poll + 1 or seconds_left() <= 0:
                polling.modify(next_run_time=datetime.now(UTC))
    finally:
        scheduler.shutdown()
    return result.result() if result.done() else None
