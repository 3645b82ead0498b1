"""Runs answers to trust dialogs side by side, and at most one a minute for each worker."""

import threading
from functools import partial

from msgspec.structs import replace

from monitor.observe.observer import Observation
from monitor.remediation import sentinels
from monitor.remediation.sentinels import Sentinels
from monitor.remediation.trust import Outcome, answer
from monitor.support.background import BackgroundJobs
from monitor.support.clock import Now, span
from monitor.tmux.people import typist
from monitor.workers.fleet import Fleet
from monitor.workers.worker import Worker

_AT_ONCE = 64
ELSEWHERE = "another watch is answering it"


def holding_back(fleet: Fleet, worker: Worker, seen: Observation) -> str | None:
    """Why an answer that policy allows would wait. `Attempts.start` makes the same checks."""
    return typist(fleet.tmux, seen.pane, fleet.clock.now().wall) or _too_soon(fleet, worker, seen)


def _too_soon(fleet: Fleet, worker: Worker, seen: Observation) -> str | None:
    last = Sentinels(fleet.tmux.address).read_time(
        worker.name, sentinels.LAST_ENTER, seen.pane.created
    )
    if last is None or abs(age := fleet.clock.now().wall - last) >= fleet.config.repeat.enter:
        return None
    return f"an answer was tried {span(age)} ago"


class Attempts:
    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet
        self.jobs: BackgroundJobs[Worker, Outcome] = BackgroundJobs(_AT_ONCE)
        self._cancelled = threading.Event()

    def start(self, worker: Worker, seen: Observation, now: Now) -> str | None:
        """Begin to answer, or say why not. Raises OSError if the sentinel cannot be written."""
        fleet, key = self._fleet, worker.key
        if person := typist(fleet.tmux, seen.pane, now.wall):
            return person
        records = fleet.records
        with records.transaction():
            record = records.get(key)
            if records.problem:
                raise records.problem
            if record is None or record.took_turn or record.attempted != worker.record.attempted:
                return ELSEWHERE
            if refusal := _too_soon(fleet, worker, seen):
                return refusal
            Sentinels(fleet.tmux.address).write_time(worker.name, sentinels.LAST_ENTER, now.wall)
            records.put(key, replace(record, attempted=now.awake))
            if records.problem:
                raise records.problem
        self.jobs.start(worker, partial(answer, fleet, seen, self._cancelled.is_set))
        return None

    def close(self) -> None:
        """Send no more keys, and wait for the attempts to notice."""
        self._cancelled.set()
        self.jobs.close()
