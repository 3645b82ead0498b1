"""Pure: whether a worker whose usage limit has reset is to be told so."""

from classifiers import State
from classifiers.profile import pattern
from monitor.remediation import readiness
from monitor.support.clock import Now
from monitor.workers.worker import Worker

TRIES = 3
MARGIN = 30.0  # limits are announced to the minute, and clocks differ
RETRY_AFTER = 300.0  # doubles


def holding_off(worker: Worker, now: Now) -> str | None:
    """Pure: why a worker is not to be resumed now, or None if it is."""
    record, seen = worker.record, worker.seen
    if worker.state is not State.RATE_LIMITED or seen is None or worker.stale:
        return "it is not at a limit"
    resumes_itself = pattern(seen.reading.phrases.resumes_itself).search(seen.reading.notice)
    if resumes_itself and not _lifted(worker):
        return "it says that it will continue by itself"
    if not _lifted(worker) and (record.resets_at is None or now.wall < record.resets_at + MARGIN):
        return (
            "its limit has not reset"
            if record.resets_at
            else "it does not say when its limit resets"
        )
    if last := record.resumed:
        if last.episode == record.episode:
            return "it was resumed from this limit already"
        if last.count >= TRIES:
            return f"it was resumed {TRIES} times, to no effect"
        if now.awake < last.at + RETRY_AFTER * 2 ** (last.count - 1):
            return "it was resumed only minutes ago"
    return readiness.refusal(seen)


def _lifted(worker: Worker) -> bool:
    reading = worker.seen.reading if worker.seen else None
    return bool(reading and pattern(reading.phrases.limit_lifted).search(reading.notice))
