"""Writes down what a watch sees and does. Whatever goes wrong here, the watch goes on."""

import sqlite3
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress

from monitor.errors import BabysitError
from monitor.history import database
from monitor.history.database import Database, HistoryEntry
from monitor.support.secrets import masked
from monitor.workers.fleet import Fleet
from monitor.workers.worker import Worker

_GAP = 90.0  # so that a pass a minute, from cron, counts as watching
MARK_EVERY = 15.0
_PATIENCE, _LAST_PATIENCE = 0.1, 2.0


class HistoryRecorder:
    def __init__(self, fleet: Fleet, warn: Callable[[str], None]) -> None:
        self._fleet, self._warn = fleet, warn
        self._store: Database | None = None
        self._unwritten: deque[HistoryEntry] = deque(maxlen=10_000)
        self._states: dict[str, tuple[str, float]] = {}  # the latest that was noted, by name
        self._renames: list[tuple[str, int, str]] = []
        self._warned = self._must_prune = False

    def note(self, kind: str, name: str, state: str, text: str) -> None:
        now = self._fleet.clock.now().wall
        self._unwritten.append(HistoryEntry(now, name, kind, state, None, masked(text)))

    def step(self, workers: Iterable[Worker]) -> None:
        """Watches share the time at which a state began, so each transition is one row."""
        for worker in workers:
            if worker.name not in self._states:
                self._renames += [(*old, worker.name) for old in worker.identity.formerly]
            if self._states.get(worker.name) != (state := (worker.state, round(worker.since, 3))):
                self._states[worker.name] = state
                facts = worker.state, worker.reason, masked(worker.activity)
                self._unwritten.append(HistoryEntry(state[1], worker.name, "state", *facts))
        if self._unwritten:
            self._write({entry.name for entry in self._unwritten} & self._states.keys(), _PATIENCE)

    def mark_watched(self) -> None:
        """Call this every `MARK_EVERY` seconds."""
        self._forget_the_gone()
        self._write(self._states, _PATIENCE)

    def prune(self) -> None:
        """A state that is older than what is kept is written again."""
        self._must_prune, self._states = True, {}
        self.step(self._fleet.workers.values())

    def close(self) -> None:
        if self._store:
            self._store.close()
            self._store = None
        self._forget_the_gone()
        if self._unwritten or self._states:
            self._write(self._states, _LAST_PATIENCE)
        if self._store:
            self._store.close()

    def _forget_the_gone(self) -> None:
        for name in self._states.keys() - {worker.name for worker in self._fleet.workers.values()}:
            del self._states[name]

    def _write(self, watched: Iterable[str], patience: float) -> None:
        now, gap = self._fleet.clock.now().wall, max(_GAP, 2 * self._fleet.poll)
        try:
            self._store = self._store or Database(self._fleet.tmux.socket, patience)
            if self._must_prune:
                self._store.prune(now)
                self._must_prune = False
            while self._renames:
                self._store.rename(*self._renames[-1])
                self._renames.pop()
            self._store.add(self._unwritten, watched, now, gap)
        except (sqlite3.Error, OSError, BabysitError, ValueError) as error:
            self._recover(error)
        else:
            self._unwritten.clear()

    def _recover(self, error: Exception) -> None:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            return  # the next pass tries again
        if self._store:
            self._store.close()
        self._store, outcome = None, "The watch goes on."
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            with suppress(OSError):
                aside = database.path().with_suffix(f".damaged-{self._fleet.clock.now().wall:.0f}")
                database.path().rename(aside)
                outcome = f"It is now {aside}, and a new one is begun."
        if not self._warned:
            self._warned = True
            self._warn(f"The history cannot be written: {str(error).rstrip('.')}. {outcome}")
