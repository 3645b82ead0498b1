"""The small files, named after a worker, that say when it was last typed into or alerted on."""

import os
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from monitor.support.files import cache_folder, escaped, write_private
from monitor.tmux.address import Address

LAST_ENTER = "last_enter"
LAST_FAULT = "last_fault"
LAST_NOTIFY = "last_notify"
LAST_STATE = "last_state"
STARTED_AT = "started_at"
_KEPT_FOR = 7 * 86400


def last_driver(check: str) -> str:
    return f"last_driver_{escaped(check)}"


class Sentinels:
    """One server's. Two servers can have sessions of the same name."""

    def __init__(self, server: Address) -> None:
        own = () if server.is_own_default else ("servers", server.short_id)
        self._folder = cache_folder().joinpath(*own)

    def read(self, name: str, kind: str) -> str | None:
        path = self._path(name, kind)
        try:
            return path.read_bytes()[:100].decode().strip() if path.is_file() else None
        except (OSError, UnicodeDecodeError):
            return None

    def write(self, name: str, kind: str, text: str) -> None:
        write_private(self._path(name, kind), f"{text}\n".encode())

    def remove(self, name: str, kind: str) -> None:
        with suppress(OSError):
            self._path(name, kind).unlink()

    def read_time(self, name: str, kind: str, not_before: float) -> float | None:
        """Epoch seconds. A time before `not_before` is an earlier session's, and does not count."""
        text = self.read(name, kind) or ""
        seconds = int(text) / 1000 if text.isascii() and text.isdigit() else None
        return seconds if seconds is not None and seconds >= not_before else None

    def write_time(self, name: str, kind: str, wall: float) -> None:
        self.write(name, kind, str(int(wall * 1000)))

    def prune(self, names: Collection[str], records: Collection[Path]) -> None:
        """Delete every server's files of workers that nobody has watched for a week.

        Those of `names`, and `records`, are renewed instead, for other processes prune too.
        """
        live, top = {escaped(name) for name in names}, cache_folder()
        kinds = ("*.last_*", f"*.{STARTED_AT}", ".*.tmp", "servers/*/*", "workers/*/*")
        with suppress(OSError):
            for path in [path for kind in kinds for path in top.glob(kind)]:
                owners = {path.name.partition(".last_")[0], path.stem}
                with suppress(OSError):
                    age = time.time() - path.stat().st_mtime
                    if path in records or (path.parent == self._folder and owners & live):
                        if age > _KEPT_FOR / 2:
                            os.utime(path)
                    elif age > _KEPT_FOR:
                        path.rmdir() if path.is_dir() else path.unlink()  # a folder is a lock

    def _path(self, name: str, kind: str) -> Path:
        return self._folder / f"{escaped(name)}.{kind}"
