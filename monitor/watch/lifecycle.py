"""Follows a running watch from pass to pass: what it says along the way, and when it ends."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from classifiers import State
from monitor.errors import DIED, TmuxDownError
from monitor.support.clock import Now, span
from monitor.watch.events import Kind, Listener, WatchEvent
from monitor.watch.supervisor import Pass, Supervisor
from monitor.workers.record import OUTAGE
from monitor.workers.worker import Worker

SETTLE = 10.0
REPORT_EVERY = 300.0
FRESH = 15 * 60  # a file in `yield_to` counts for this long after it was touched
_RESTORE = 30.0  # after tmux returns, its workers get this long to return too


class WatchEnd(Struct, frozen=True):
    exit_code: int
    message: str


def yielding(files: Sequence[Path], now: Now) -> WatchEnd | None:
    for path in files:
        with suppress(OSError):
            if abs(age := now.wall - path.stat().st_mtime) < FRESH:
                return WatchEnd(
                    0, f"Yielding to another supervisor: {path} was touched {span(age)} ago."
                )
    return None


class Lifecycle:
    def __init__(
        self, supervisor: Supervisor, emit: Listener, *, minutes: float, keep_watching: bool
    ) -> None:
        self._supervisor, self._fleet, self._emit = supervisor, supervisor.fleet, emit
        self._minutes, self._keep_watching = minutes, keep_watching
        self._started = self._reported = self._fleet.clock.now().awake
        self._introduced = False
        self._outage = False
        self._settled: float | None = None
        self._last: dict[str, Worker] = {}  # by name, so that a respawned worker replaces itself

    def seconds_left(self) -> float:
        return self._started + self._minutes * 60 - self._fleet.clock.now().awake

    def tick(self) -> WatchEnd | None:
        if ending := yielding(self._fleet.config.yield_to, self._fleet.clock.now()):
            return ending
        first = not self._introduced
        done = self._supervisor.step(thorough=first, introduce=self._introduce if first else None)
        now = self._fleet.clock.now()
        self._note_outage(done)
        self._report(done.workers, now)
        if self._has_settled(done, now) and (ending := self._conclude()):
            return ending
        if self.seconds_left() <= 0:
            return WatchEnd(0, f"Time is up after {self._minutes:g} min.")
        return None

    def _introduce(self, workers: list[Worker]) -> None:
        self._introduced = True
        listed = ", ".join(worker.description for worker in workers[:8])
        more = f" and {len(workers) - 8} more" if len(workers) > 8 else ""
        poll, dry = self._fleet.config.poll, "" if self._fleet.records.saving else " Dry run."
        self._say(
            "start",
            f"Watching {listed or 'for workers'}{more}. "
            f"Polling every {poll:g}s, for at most {self._minutes:g} min.{dry}",
        )
        if not workers and self._fleet.server and (count := self._fleet.count_other_agents()):
            agents = "1 agent is" if count == 1 else f"{count} agents are"
            self._say("note", f"No worker matches, but {agents} running. Try --agents.")

    def _note_outage(self, done: Pass) -> None:
        if bool(done.outage) != self._outage:
            self._outage = bool(done.outage)
            self._say("note", f"{done.outage} Waiting for it." if done.outage else "tmux is back.")

    def _report(self, workers: list[Worker], now: Now) -> None:
        if now.awake - self._reported < REPORT_EVERY:
            return
        self._reported = now.awake
        selection = self._fleet.discovery.selection
        if workers and not selection.names and not selection.commands:
            self._emit(WatchEvent("table", now.wall, "", workers=tuple(workers)))
            return
        for worker in workers:
            if worker.state is State.WORKING:
                self._say("progress", worker.activity, worker)

    def _has_settled(self, done: Pass, now: Now) -> bool:
        if done.workers:
            died = {name: last for name, last in self._last.items() if last.died and not last.seen}
            self._last = died | {worker.name: worker for worker in done.workers}
        lost = any(OUTAGE in worker.record.alerts for worker in done.workers)
        going_on = self._keep_watching or self._supervisor.expects_more(done.workers)
        unheard = done.outage and (lost or not isinstance(done.outage, TmuxDownError))
        if going_on or unheard or not _all_over(done.workers):
            self._settled = None
            return False
        self._settled = now.awake if self._settled is None else self._settled
        return now.awake - self._settled >= (_RESTORE if lost else SETTLE) and not done.unconfirmed

    def _conclude(self) -> WatchEnd | None:
        """Look once more, with git's latest word, for the closing alert names uncommitted work."""
        workers = self._supervisor.step(thorough=True).workers
        if not _all_over(workers):
            return None
        self._supervisor.announce_completion(workers)
        dirty = ", ".join(worker.name for worker in workers if worker.uncommitted)
        work = f" Uncommitted work: {dirty}." if dirty else ""
        if dead := ", ".join(name for name, worker in self._last.items() if worker.died):
            return WatchEnd(DIED, f"Ended: {dead} died.{work}")
        if failed := ", ".join(worker.name for worker in workers if worker.state is State.ERRORED):
            return WatchEnd(0, f"Ended: {failed} failed.{work}")
        return WatchEnd(0, f"All workers have finished.{work}")

    def _say(self, kind: Kind, message: str, worker: Worker | None = None) -> None:
        self._emit(WatchEvent(kind, self._fleet.clock.now().wall, message, worker))


def _all_over(workers: Sequence[Worker]) -> bool:
    return bool(workers) and all(w.finished or w.state is State.DEAD for w in workers)
