"""Writes down what a watch sees and does. Whatever goes wrong here, the watch goes on."""

import sqlite3
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress

from monitor.errors import BabysitError
from monitor.history import database
from monitor.history.database import Database, HistoryEntry
from monitor.workers.fleet import Fleet
from monitor.workers.worker import Worker

_GAP = 90.0  # so that a pass a minute, from cron, counts as watching
_MARK_EVERY, _PRUNE_EVERY = 15.0, 3600.0
_PATIENCE, _LAST_PATIENCE = 0.1, 2.0


class HistoryRecorder:
    def __init__(self, fleet: Fleet, warn: Callable[[str], None]) -> None:
        self._fleet, self._warn = fleet, warn
        self._store: Database | None = None
        self._unwritten: deque[HistoryEntry] = deque(maxlen=10_000)
        self._states: dict[str, tuple[str, float]] = {}
        self._renames: list[tuple[str, int, str]] = []
        self._marked = self._pruned = float("-inf")
        self._warned = False

    def note(self, kind: str, name: str, state: str, text: str) -> None:
        self._unwritten.append(
            HistoryEntry(self._fleet.clock.now().wall, name, kind, state, None, text)
        )

    def step(self, workers: Sequence[Worker]) -> None:
        """Watches share the time at which a state began, so each transition is one row."""
        now = self._fleet.clock.now().wall
        if abs(now - self._pruned) > _PRUNE_EVERY:
            self._states = {}  # a state that is older than what is kept is written again
        earlier, self._states = self._states, {}
        for worker in workers:
            self._states[worker.name] = state = worker.state, round(worker.since, 3)
            if worker.identity.formerly and worker.name not in earlier:
                self._renames.append((*worker.identity.formerly, worker.name))
            if earlier.get(worker.name) != state:
                facts = worker.state, worker.reason, worker.activity
                self._unwritten.append(HistoryEntry(state[1], worker.name, "state", *facts))
        if self._unwritten or abs(now - self._marked) >= _MARK_EVERY:
            self._write(_PATIENCE)

    def close(self) -> None:
        if self._store:
            self._store.close()
            self._store = None
        if self._unwritten or self._states:
            self._marked = float("-inf")
            self._write(_LAST_PATIENCE)
        if self._store:
            self._store.close()

    def _write(self, patience: float) -> None:
        now, gap = self._fleet.clock.now().wall, max(_GAP, 2 * self._fleet.config.poll)
        due = abs(now - self._marked) >= _MARK_EVERY
        names = self._states if due else {entry.name for entry in self._unwritten} & {*self._states}
        try:
            self._store = self._store or Database(self._fleet.tmux.socket, patience)
            if abs(now - self._pruned) > _PRUNE_EVERY:
                self._store.prune(now)
                self._pruned = now
            while self._renames:
                self._store.rename(*self._renames[-1])
                self._renames.pop()
            self._store.add(self._unwritten, names, now, gap)
        except (sqlite3.Error, OSError, BabysitError, ValueError) as error:
            self._recover(error)
        else:
            self._unwritten.clear()
            self._marked = now if due else self._marked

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
