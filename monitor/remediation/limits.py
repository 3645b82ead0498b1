"""Sends a worker one message when its usage limit has reset."""

import re
from collections.abc import Collection, Sequence
from functools import partial

from msgspec.structs import replace

from classifiers import State
from monitor.errors import NotSentError
from monitor.remediation import messages, readiness
from monitor.remediation.steering import Voice
from monitor.support.background import BackgroundJobs
from monitor.support.clock import Now
from monitor.workers.fleet import Fleet
from monitor.workers.record import Record, Resumed
from monitor.workers.worker import Worker

TRIES = 3
MARGIN = 30.0  # limits are announced to the minute, and clocks differ
RETRY_AFTER = 300.0  # doubles


def holding_off(worker: Worker, now: Now) -> str | None:
    """Pure: why a worker is not to be resumed now, or None if it is."""
    record, seen = worker.record, worker.seen
    if worker.state is not State.RATE_LIMITED or seen is None or worker.stale:
        return "it is not at a limit"
    if re.search(r"continu\w+ automatically", seen.reading.notice, re.IGNORECASE) and not _lifted(
        worker
    ):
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
    return worker.seen is not None and "limit has reset" in worker.seen.reading.notice


class Resumer:
    def __init__(self, fleet: Fleet, voice: Voice) -> None:
        self._fleet, self._voice = fleet, voice
        self._jobs: BackgroundJobs[Worker, messages.Delivery | NotSentError] = BackgroundJobs(16)

    def step(self, workers: Sequence[Worker], now: Now) -> Collection[str]:
        self._collect(now)
        fleet = self._fleet
        for worker in workers:
            if worker in self._jobs or worker.seen is None or holding_off(worker, now):
                continue
            if not fleet.records.claim(worker.key, partial(_claimed, worker, now)):
                continue
            if fleet.records.saving:
                send = partial(messages.send, fleet, worker.seen, fleet.config.resume.message)
                self._jobs.start(worker, partial(messages.attempt, send))
            else:
                self._voice.say("note", "would resume it, but this is a dry run", worker)
        return self._jobs.running.keys()

    def expects_more(self, worker: Worker) -> bool:
        return False

    def close(self) -> None:
        self._jobs.close()
        self._collect(self._fleet.clock.now())

    def _collect(self, now: Now) -> None:
        for worker, result in self._jobs.finished():
            if not isinstance(result, NotSentError):
                self._voice.say("sent", f"its limit has reset; message {result}", worker)
            elif result.typed:
                self._voice.tell(worker, f"could not be resumed: {result}.")
            else:  # somebody got there first, so this try does not count
                undo = partial(replace, resumed=worker.record.resumed)
                self._fleet.records.claim(worker.key, undo)


def _claimed(worker: Worker, now: Now, record: Record) -> Record | None:
    if (record.resumed, record.episode) != (worker.record.resumed, worker.record.episode):
        return None
    count = record.resumed.count if record.resumed else 0
    return replace(record, resumed=Resumed(record.episode, now.awake, count + 1))
