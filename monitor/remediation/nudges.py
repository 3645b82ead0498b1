"""Tells a worker to go on: when its usage limit has reset, or after a passing error."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Literal, NamedTuple

from msgspec.structs import replace

from monitor.config import Config
from monitor.errors import NotSentError
from monitor.remediation import limits, messages, readiness
from monitor.remediation.steering import Voice
from monitor.support.background import BackgroundJobs
from monitor.support.clock import Now, span
from monitor.workers.fleet import Fleet
from monitor.workers.record import Nudged, Record
from monitor.workers.retries import retry_in
from monitor.workers.worker import Worker


class Nudge(NamedTuple):
    field: Literal["resumed", "retried"]  # of the record, which counts them
    verb: str
    occasion: str
    message: str
    holding_off: Callable[[Worker, Now], str | None]


def nudges(config: Config) -> list[Nudge]:
    """Those that are enabled."""
    resume, retry = config.resume, config.retry
    after_limit = "resume", "its limit has reset", resume.message, limits.holding_off
    after_error = "retry", "its error may have passed", retry.message, partial(_no_retry, config)
    return [Nudge("resumed", *after_limit)] * resume.enabled + [
        Nudge("retried", *after_error)
    ] * retry.enabled


def _no_retry(config: Config, worker: Worker, now: Now) -> str | None:
    wait = retry_in(worker.record, worker.seen, config.retry, now)
    if (
        worker.seen is None
        or worker.stale
        or wait is None
        or worker.state is not worker.seen.reading.state
    ):
        return "its error is not a passing one, or its tries are spent"
    return f"the next try is in {span(wait)}" if wait > 0 else readiness.refusal(worker.seen)


class Nudger:
    def __init__(self, fleet: Fleet, voice: Voice, nudge: Nudge) -> None:
        self._fleet, self._voice, self._nudge = fleet, voice, nudge
        self._jobs: BackgroundJobs[Worker, messages.Delivery | NotSentError] = BackgroundJobs(16)

    def step(self, workers: Sequence[Worker], now: Now) -> Collection[str]:
        self._collect()
        fleet, nudge = self._fleet, self._nudge
        for worker in workers:
            if worker in self._jobs or worker.seen is None or nudge.holding_off(worker, now):
                continue
            if not fleet.records.claim(worker.key, partial(self._claimed, worker, now)):
                continue
            if fleet.records.saving:
                send = partial(messages.send, fleet, worker.seen, nudge.message)
                self._jobs.start(worker, partial(messages.attempt, send))
            else:
                self._voice.say("note", f"would {nudge.verb} it, but this is a dry run", worker)
        return self._jobs.running.keys()

    def expects_more(self, worker: Worker) -> bool:
        return False

    def close(self) -> None:
        self._jobs.close()
        self._collect()

    def _collect(self) -> None:
        nudge = self._nudge
        for worker, result in self._jobs.finished():
            if not isinstance(result, NotSentError):
                self._voice.say("sent", f"{nudge.occasion}; message {result}", worker)
            elif result.typed:
                self._voice.tell(worker, f"It could not be {nudge.field}: {result}.")
            else:  # somebody got there first, so this try does not count
                undo = partial(replace, **{nudge.field: getattr(worker.record, nudge.field)})
                self._fleet.records.claim(worker.key, undo)

    def _claimed(self, worker: Worker, now: Now, record: Record) -> Record | None:
        field = self._nudge.field
        last: Nudged | None = getattr(record, field)
        if (last, record.episode) != (getattr(worker.record, field), worker.record.episode):
            return None
        count = last.count if last else 0
        return replace(record, **{field: Nudged(record.episode, now.awake, count + 1)})
