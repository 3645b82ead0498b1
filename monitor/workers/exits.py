"""Pure: tells an agent that was ended on purpose from one that died."""

from classifiers import Screen, State
from classifiers.endings import says_farewell, shows_crash
from classifiers.states import BUSY, RESTING
from monitor.observe.observer import Observation
from monitor.support.clock import Now
from monitor.workers.record import QUIT, REAL_WORK, Record

AT_REST = (*RESTING, State.ERRORED, State.RATE_LIMITED)
_EXIT = 10.0  # an agent that is told to leave has gone by then


def has_quit(before: Record, seen: Observation, now: Now) -> bool:
    return before.reason == QUIT or _has_left_in_order(before, seen, now)


def has_made_way(before: Record, seen: Observation, shown: State, now: Now) -> bool:
    """Whether its agent has quit, and what started it has yet to end or to show a prompt."""
    between = seen.agent is None and shown is State.UNKNOWN
    return between and before.state is not State.DEAD and _has_left_in_order(before, seen, now)


def _has_left_in_order(before: Record, seen: Observation, now: Now) -> bool:
    """A clean exit empties the title, which a kill or a crash leaves as it was."""
    if not was_at_rest(before, now):
        return False
    screen = Screen(seen.text)
    in_order = was_leaving(before, now) or (not seen.pane.title and seen.reading.box_rows is None)
    return says_farewell(screen, seen.reading.phrases) or (in_order and not shows_crash(screen))


def was_at_rest(record: Record, now: Now) -> bool:
    """An agent that is leaving may show a spinner, or nothing, for a moment."""
    passing = record.state in (*BUSY, State.UNKNOWN, State.DEAD)
    moment = REAL_WORK if record.leaving is None or record.state in BUSY else _EXIT
    just_now = passing and record.at_rest and now.awake - record.since < moment
    return record.state in AT_REST or just_now


def was_leaving(record: Record, now: Now) -> bool:
    return record.leaving is not None and bool(record.draft or now.awake - record.leaving < _EXIT)
