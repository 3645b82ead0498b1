"""Keeps each worker's record in a file, so that all watches and cron passes share it."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from math import inf
from pathlib import Path

import msgspec
from msgspec.structs import replace

from classifiers.states import BUSY
from monitor.support import locks
from monitor.support.clock import Clock
from monitor.support.files import cache_folder, private_folder, write_private
from monitor.tmux.address import Address
from monitor.workers.record import Record

_PATIENCE = 2.0
_WRITE_PROGRESS_EVERY = 15.0  # another process sees progress for itself
_DECODER = msgspec.json.Decoder(Record)


class RecordStore:
    """One server's records. What cannot be saved, or must not be, is kept in memory."""

    def __init__(self, server: Address, clock: Clock, *, saving: bool) -> None:
        self.folder = cache_folder() / "workers" / server.short_id
        self.problem: OSError | None = None  # why the latest lock or write failed
        self._clock = clock
        self.saving = saving
        self._holding: bool | None = None  # None outside `transaction`
        self._cache: dict[str, tuple[tuple[int, int] | None, Record]] = {}
        self._written: dict[str, float] = {}

    def saved(self) -> dict[str, Record]:
        try:
            keys = [path.stem for path in self.folder.iterdir() if path.suffix == ".json"]
        except OSError:
            return {}
        return {key: record for key in keys if (record := self.get(key))}

    def get(self, key: str) -> Record | None:
        stamp, record = self._cache.get(key, (None, None))
        with suppress(OSError, msgspec.DecodeError):  # a damaged record counts as absent
            current = self._stamp(key)
            if current != stamp:
                stored = _DECODER.decode(self.path(key).read_bytes())
                if stored.written > self._clock.now().awake:  # the machine has started again
                    stored = replace(stored, born=0, written=0, read_by=0, since=0, changed=0)
                self._cache[key] = current, stored
                return stored
        return record

    def update(self, key: str, change: Callable[[Record | None], Record]) -> Record:
        """Apply a pure `change`, and take the lock only if it changes something."""
        before = self.get(key)
        if (after := change(before)) is before:
            return after
        recent = after.written - self._written.get(key, -inf) < _WRITE_PROGRESS_EVERY
        if before and recent and _only_progressed(before, after):
            self._cache[key] = self._cache[key][0], after
            return after
        with self.transaction():
            latest = self.get(key)
            self.put(key, after := after if latest is before else change(latest))
        return after

    def claim(self, key: str, change: Callable[[Record], Record | None]) -> bool:
        """Whether `change` applied and was recorded, so that no other process will do the same."""
        with self.transaction():
            record = self.get(key)
            if record is None or self.problem or (after := change(record)) is None:
                return False
            self.put(key, after)
            return self.problem is None

    def put(self, key: str, record: Record) -> None:
        """Call this inside a transaction."""
        self._written[key] = record.written
        if self._holding:
            try:
                write_private(self.path(key), msgspec.json.encode(record))
            except OSError as error:
                self.problem = error
        try:
            self._cache[key] = self._stamp(key), record
        except OSError:
            self._cache[key] = None, record

    def forget(self, key: str) -> None:
        self._cache.pop(key, None)
        self._written.pop(key, None)
        if self.saving:
            with suppress(OSError):
                self.path(key).unlink()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep other processes out. `problem` is set if that, or a write inside, fails."""
        if self._holding is not None or not self.saving:
            yield
            return
        with ExitStack() as stack:
            # A holder that is frozen costs the wait once, and not once for every worker.
            patience = 0 if isinstance(self.problem, TimeoutError) else _PATIENCE
            try:
                stack.enter_context(locks.held(private_folder(cache_folder()), patience))
                self._holding, self.problem = True, None
            except OSError as error:
                self._holding, self.problem = False, error
            try:
                yield
            finally:
                self._holding = None

    def path(self, key: str) -> Path:
        return self.folder / f"{key}.json"

    def _stamp(self, key: str) -> tuple[int, int]:
        status = os.stat(f"{self.folder}/{key}.json")  # noqa: PTH116 (a Path costs twice the call)
        return status.st_ino ^ status.st_size << 40, status.st_mtime_ns


def _only_progressed(before: Record, after: Record) -> bool:
    moving = ("digest", "progress", "changed", "written", "read_by")
    still = replace(after, **{name: getattr(before, name) for name in moving})
    return before.state in BUSY and still == before
