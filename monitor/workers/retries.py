"""Pure: when a worker whose turn ended on a passing error is to be told to go on."""

from monitor.config import RetrySettings
from monitor.observe.observer import Observation
from monitor.support.clock import Now
from monitor.workers.record import Record

_SENDING = 20.0  # a message has gone in by then
_LATE = 90.0  # a pass from cron comes within this long


def retry_in(
    record: Record, seen: Observation | None, retry: RetrySettings, now: Now
) -> float | None:
    """Seconds until the next try, or None if there is to be none."""
    if not (retry.enabled and seen and seen.reading.passing and seen.program.agent):
        return None
    last = record.retried
    count = last.count if last else 0
    if count >= retry.tries or seen.reading.draft or seen.reading.box_rows is None:
        return None
    due = max(record.since, last.at if last else 0) + retry.gap * 2.0**count
    return due - now.awake


def left_to_a_watch(
    record: Record, seen: Observation | None, retry: RetrySettings, now: Now
) -> float:
    """For how many more seconds the error is no person's business."""
    last = record.retried
    sending = last.at + _SENDING - now.awake if last and last.at >= record.since else 0
    due = retry_in(record, seen, retry, now)
    return max(sending, 0 if due is None else due + _LATE)
