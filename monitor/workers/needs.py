"""Pure: the one definition of when a worker needs a person.

`top`, `jump` and the status bar mark such a worker, `wait` returns for it, and a watch alerts.
"""

from classifiers import State
from classifiers.catalog import GENERIC
from classifiers.states import BACKGROUND_SHELL
from monitor.config import Config
from monitor.observe.observer import Observation
from monitor.support.clock import Now
from monitor.workers.record import CLOSED, QUIT, SHELL, SILENT, UNREADABLE, Record
from monitor.workers.retries import left_to_a_watch

CONFIRM = 3.0  # a death, or a failure to read, must last this long to count
START_UP = 15.0  # a new session's shell gets this long to start its agent


def needed_in(
    state: State,
    reason: str | None,
    age: float,
    record: Record,
    seen: Observation | None,
    config: Config,
    now: Now,
) -> float | None:
    """Seconds until it does if nothing changes, which is 0 or less if it does. None for never."""
    after = config.after
    match state:
        case State.WORKING:
            return None
        case State.QUEUED:
            return after.queued - age
        case State.IDLE:
            return after.idle - age
        case State.COMPLETED if reason == BACKGROUND_SHELL and after.completed is None:
            return None
        case State.COMPLETED if record.doubted:
            return None
        case State.DEAD if reason in (CLOSED, QUIT):
            return None
        case State.ERRORED | State.RATE_LIMITED:
            return left_to_a_watch(record, seen, config.retry, now)
        case State.UNKNOWN if reason == UNREADABLE:
            return CONFIRM - age
        case State.UNKNOWN if seen and seen.program.agent:
            return after.dead - (now.awake - max(record.changed, record.since))
        case State.UNKNOWN:  # a program that we do not know, which is DEAD if it stays silent
            return None
    return 0


def death_confirmed_in(
    reason: str | None, age: float, record: Record, seen: Observation | None, now: Now
) -> float:
    """An agent that restarts, or has yet to start, leaves its pane to a shell for a moment."""
    wait = 0 if reason == SILENT else CONFIRM - age
    shows_agent = seen is not None and seen.reading.agent != GENERIC
    if reason == SHELL and record.agent is None and not shows_agent:
        return max(wait, record.born + START_UP - now.awake)
    return wait
