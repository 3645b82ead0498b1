"""Runs a supervisor's passes: on each cue until the watch ends, or just once for cron."""

import signal
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from monitor.errors import TmuxDownError
from monitor.watch.lifecycle import Lifecycle, WatchEnd
from monitor.watch.supervisor import Supervisor
from monitor.workers.cues import Cues
from monitor.workers.fleet import THOROUGH
from monitor.workers.needs import START_UP

_CONFIRM_WITHIN = START_UP + 1
_STEER_WITHIN = 50.0  # GitHub and a message take longer, but must end before the next minute
_CONFIRM_EVERY = 0.5


class _Stop:
    name = ""  # of the signal; a plain attribute, because a handler must not take a lock
    wake: Callable[[], None] | None = None


def run_once(supervisor: Supervisor) -> None:
    """One pass, and as many more as it takes to confirm a death or a dialog that it saw."""
    clock = supervisor.fleet.clock
    with _stop_signals() as stop:
        done = supervisor.step(THOROUGH)
        deadline = clock.now().awake + (_STEER_WITHIN if supervisor.steers else _CONFIRM_WITHIN)
        pending = set(done.unconfirmed)
        while not stop.name:
            left = deadline - clock.now().awake
            pending = {key for key in pending if done.unconfirmed.get(key, left) < left}
            if not pending:
                break
            clock.sleep(_CONFIRM_EVERY)
            blind, done = done.outage, supervisor.step()
            if blind and not done.outage:  # this is its first sight of the workers
                pending = set(done.unconfirmed)
    if done.outage and not isinstance(done.outage, TmuxDownError):
        raise done.outage


def run_watch(supervisor: Supervisor, lifecycle: Lifecycle) -> WatchEnd:
    with _stop_signals() as stop:
        if end := lifecycle.tick(THOROUGH):
            return end
        with closing(Cues(supervisor.fleet, [*supervisor.chores(), *lifecycle.chores()])) as cues:
            stop.wake = cues.interrupt
            while not stop.name and end is None:
                end = lifecycle.tick(cues.next(lifecycle.seconds_left()))
            stop.wake = None
        if end is None and stop.name == "SIGHUP":  # the others are deliberate
            supervisor.announce_leaving("A watch has lost its terminal.")
        return end or WatchEnd(0, f"Stopped by {stop.name}.", by_signal=True)


@contextmanager
def _stop_signals() -> Iterator[_Stop]:
    stop = _Stop()

    def handle(number: int, _frame: object) -> None:
        stop.name = signal.Signals(number).name
        if stop.wake:
            stop.wake()

    wanted = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # else it runs under nohup
        wanted.append(signal.SIGHUP)
    previous = {number: signal.signal(number, handle) for number in wanted}
    try:
        yield stop
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
