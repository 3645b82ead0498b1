"""The small files, named after a session, that say when it was last typed into or alerted on."""

import os
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from monitor.support.files import cache_folder, escaped, write_private

LAST_ENTER = "last_enter"
LAST_NOTIFY = "last_notify"
LAST_STATE = "last_state"
STARTED_AT = "started_at"
_KEPT_FOR = 7 * 86400


def last_driver(check: str) -> str:
    return f"last_driver_{escaped(check)}"


def path_of(name: str, kind: str) -> Path:
    return cache_folder() / f"{escaped(name)}.{kind}"


def read(name: str, kind: str) -> str | None:
    path = path_of(name, kind)
    try:
        return path.read_bytes()[:100].decode().strip() if path.is_file() else None
    except (OSError, UnicodeDecodeError):
        return None


def write(name: str, kind: str, text: str) -> None:
    write_private(path_of(name, kind), f"{text}\n".encode())


def remove(name: str, kind: str) -> None:
    with suppress(OSError):
        path_of(name, kind).unlink()


def read_time(name: str, kind: str, not_before: float) -> float | None:
    """Epoch seconds. A time before `not_before` is an earlier session's, and counts as absent."""
    text = read(name, kind) or ""
    seconds = int(text) / 1000 if text.isascii() and text.isdigit() else None
    return seconds if seconds is not None and seconds >= not_before else None


def write_time(name: str, kind: str, wall: float) -> None:
    write(name, kind, str(int(wall * 1000)))


def prune(names: Collection[str], records: Collection[Path]) -> None:
    """Delete our files of workers that nobody has watched for a week.

    Those of `names`, and `records`, are renewed instead, for other processes prune too.
    """
    live = {escaped(name) for name in names}
    folder = cache_folder()
    with suppress(OSError):
        ours = [*folder.glob("*.last_*"), *folder.glob(f"*.{STARTED_AT}"), *folder.glob(".*.tmp")]
        for path in (*ours, *folder.glob("workers/*/*")):
            with suppress(OSError):
                age = time.time() - path.stat().st_mtime
                if path in records or path.name.partition(".last_")[0] in live or path.stem in live:
                    if age > _KEPT_FOR / 2:
                        os.utime(path)
                elif age > _KEPT_FOR:
                    path.rmdir() if path.is_dir() else path.unlink()  # a folder is a lock
