"""Which workers each watch covers, so that the last to leave one can say that nobody does."""

import os
import time
from collections.abc import Collection
from contextlib import suppress

from monitor.support import locks
from monitor.support.files import private_folder, small_file, write_private
from monitor.workers.store import RecordStore

_BETWEEN_CRON_PASSES = 150.0


class Coverage:
    """A file of keys for each process. A watch holds its file's lock, and cron's is recent."""

    def __init__(self, records: RecordStore, *, once: bool) -> None:
        self._records, self._once = records, once
        self._folder = records.folder / "watches"
        self._path = self._folder / f"{'cron' if once else 'watch'}-{os.urandom(4).hex()}"
        self._keys: set[str] = set()
        self._lock: int | None = None

    def claim(self, keys: Collection[str]) -> None:
        if not self._records.saving or self._keys == set(keys):
            return
        self._keys = set(keys)
        with suppress(OSError), self._records.transaction():
            private_folder(self._folder)
            self._others()
            self.release()
            write_private(self._path, " ".join(keys).encode())
            self._lock = None if self._once else locks.take(self._path, 1)

    def leave(self) -> set[str]:
        """Returns the keys that others still cover."""
        with self._records.transaction():  # or two that end together would count on each other
            self.release()
            return self._others()

    def release(self) -> None:
        if self._lock is not None:
            with suppress(OSError):
                self._path.unlink()
            os.close(self._lock)
            self._lock = None

    def _others(self) -> set[str]:
        """It clears away what the dead have left."""
        keys: set[str] = set()
        for path in self._folder.glob("*-*"):
            with suppress(OSError):
                recent = abs(time.time() - path.stat().st_mtime) < _BETWEEN_CRON_PASSES
                if recent if path.name.startswith("cron") else locks.is_held(path):
                    keys.update((small_file(path) or b"").decode(errors="replace").split())
                elif self._records.saving:
                    path.unlink()
        return keys
