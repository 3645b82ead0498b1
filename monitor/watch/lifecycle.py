"""Follows a running watch from pass to pass: what it says along the way, and when it ends."""

from collections.abc import Sequence
from contextlib import suppress
from math import inf
from pathlib import Path

from msgspec import Struct

from classifiers import State
from monitor.errors import DIED, TmuxDownError, TmuxError
from monitor.notify.wording import listed
from monitor.support.clock import Now, span
from monitor.watch.events import Kind, Listener, WatchEvent
from monitor.watch.supervisor import Pass, Supervisor
from monitor.workers.cues import Chore
from monitor.workers.fleet import EVERYTHING, THOROUGH, Cue
from monitor.workers.record import OUTAGE
from monitor.workers.worker import Worker

SETTLE = 10.0
REPORT_EVERY = 300.0
FRESH = 15 * 60  # a file in `yield_to` counts for this long after it was touched
_RESTORE = 30.0  # after tmux returns, its workers get this long to return too


class WatchEnd(Struct, frozen=True):
    exit_code: int
    message: str
    by_signal: bool = False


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
        self._started = self._fleet.clock.now().awake
        self._introduced = False
        self._outage = False
        self._settled: float | None = None
        self._last: dict[str, Worker] = {}  # by name, so that a respawned worker replaces itself

    def seconds_left(self) -> float:
        return self._started + self._minutes * 60 - self._fleet.clock.now().awake

    def chores(self) -> list[Chore]:
        return [(REPORT_EVERY, self.report)]

    def tick(self, cue: Cue = EVERYTHING) -> WatchEnd | None:
        if cue.poll and (end := yielding(self._fleet.config.yield_to, self._fleet.clock.now())):
            return end
        done = self._supervisor.step(cue, None if self._introduced else self._introduce)
        self._note_outage(done)
        settled = (cue.poll or _all_over(done.workers)) and self._has_settled(done)
        if settled and (end := self._conclude()):
            return end
        if self.seconds_left() <= 0:
            self._supervisor.announce_leaving(f"A watch has run its {self._minutes:g} min.")
            return WatchEnd(0, f"Time is up after {self._minutes:g} min.")
        return None

    def report(self) -> None:
        workers, selection = self._fleet.workers.values(), self._fleet.discovery.selection
        if workers and not selection.names and not selection.commands:
            self._emit(WatchEvent("table", self._fleet.clock.now().wall, "", workers=(*workers,)))
            return
        for worker in workers:
            if worker.state is State.WORKING:
                self._say("progress", worker.activity, worker)

    def _introduce(self, workers: list[Worker]) -> None:
        self._introduced = True
        who = listed([worker.description for worker in workers]) or "for workers"
        limit = (
            f"for at most {self._minutes:g} min" if self._minutes < inf else "with no time limit"
        )
        poll, dry = self._fleet.poll, "" if self._fleet.records.saving else " Dry run."
        self._say("start", f"Watching {who}. Polling every {poll:g}s, {limit}.{dry}")
        with suppress(TmuxError):
            if not workers and self._fleet.server and (count := self._fleet.count_other_agents()):
                agents = "1 agent is" if count == 1 else f"{count} agents are"
                self._say("note", f"No worker matches, but {agents} running. Try --agents.")

    def _note_outage(self, done: Pass) -> None:
        if bool(done.outage) != self._outage:
            self._outage, cause = bool(done.outage), str(done.outage).rstrip(".")
            self._say("note", f"{cause}. Waiting for it." if done.outage else "tmux is back.")

    def _has_settled(self, done: Pass) -> bool:
        now = self._fleet.clock.now()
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
        workers = self._supervisor.step(THOROUGH).workers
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
