"""Pure: the states that only time can give."""

from classifiers import State
from classifiers.states import BUSY, LONG_TURN, LONG_WAITS, RESTING
from monitor.config import After
from monitor.observe.observer import Observation
from monitor.support.clock import Now
from monitor.workers.record import SILENT, UNREADABLE, Record


def timed(
    record: Record, seen: Observation | None, dirty_at: float | None, after: After, now: Now
) -> tuple[State, str | None, float]:
    """The state, its reason, and when it began."""
    state, reason, since = record.state, record.reason, record.since
    if seen and seen.problem and record.unread_since is not None:
        return State.UNKNOWN, UNREADABLE, record.unread_since
    if state in BUSY and now.awake >= (due := _hung_at(record, after)):
        return State.HUNG, reason, due
    no_agent = seen is not None and seen.program.agent is None
    if state is State.UNKNOWN and no_agent and now.awake >= (due := record.changed + after.dead):
        return State.DEAD, SILENT, due
    if state is State.COMPLETED:
        if now.awake >= since + after.stalled:
            return State.STALLED_COMPLETED, reason, since + after.stalled
        turn = (seen.reading.turn_seconds if seen else None) or 0
        if turn >= max(LONG_TURN, after.stalled) and not record.saw_end:
            return State.STALLED_COMPLETED, reason, since
    # Only an answer from after the deadline counts: the work may have been committed since.
    if state in RESTING and dirty_at is not None and dirty_at >= since + after.uncommitted:
        return State.HAS_WORK_NO_COMMIT, reason, since + after.uncommitted
    return state, reason, since


def next_deadline(record: Record, after: After, now: Now) -> float | None:
    """When `timed` may next give another answer."""
    if record.state in BUSY:
        deadlines = [_hung_at(record, after)]
    elif record.state in RESTING:
        deadlines = [record.since + after.stalled, record.since + after.uncommitted]
    else:
        deadlines = [record.changed + after.dead] * (record.state is State.UNKNOWN)
    return min((at for at in deadlines if at > now.awake), default=None)


def _hung_at(record: Record, after: After) -> float:
    still = record.changed if record.state is State.QUEUED else max(record.changed, record.since)
    in_tool = record.reason in LONG_WAITS
    return still + (max(after.hung, after.hung_in_tool) if in_tool else after.hung)
