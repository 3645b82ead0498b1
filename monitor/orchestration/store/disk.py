"""Writes that survive a crash, paths that stay inside a run, and the lock on a run."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from monitor.orchestration.errors import RunError
from monitor.orchestration.store.values import digest, encode, stamp
from monitor.support import locks
from monitor.support.files import make_folders, write_whole

_OWNER = "babysit"
_WAIT_FOR_THE_SDK = 30.0


def write(path: Path, data: bytes, scratch: Path) -> None:
    """Whole or not at all, and on the disk when this returns. The caller holds `scratch`'s lock.

    The draft is made there because the journal's folder may hold nothing but events.
    """
    make_folder(path.parent)
    write_whole(path, data, draft=scratch / ".draft", sync=True)
    sync_folder(path.parent)


def make_folder(folder: Path) -> None:
    for made in make_folders(folder):
        sync_folder(made.parent)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def inside(folder: Path, ref: object) -> Path:
    """The file that a ref names. `folder` is a real path."""
    return Path(_resolved(str(folder), ref))


def _resolved(folder: str, ref: object) -> str:
    """On strings, and with no look at `folder`'s own parts, for a replay reads every result."""
    if isinstance(ref, str) and ref.isprintable():
        path = "" if ref.startswith(("/", "\\")) else folder
        for part in ref.replace("\\", "/").split("/"):
            path = f"{path}/{part}"
            if part in ("", ".", "..") or os.path.islink(path):  # noqa: PTH114
                path = os.path.realpath(path).rstrip("/")
        if path.startswith(f"{folder}/"):
            return path
    raise RunError("INVALID_REF", f"{ref!r} does not name a file inside {folder}.")


def read(folder: Path, ref: str, expected: str | None) -> bytes:
    """A file that the journal names, and whose digest it may hold."""
    try:
        with open(_resolved(str(folder), ref), "rb", buffering=0) as file:  # noqa: PTH123
            data = file.readall()
    except OSError as error:
        raise RunError("RUN_DAMAGED", f"{ref} cannot be read: {error.strerror}.") from error
    # git may have changed the line ends.
    if expected is not None and digest(data.replace(b"\r\n", b"\n")) != expected:
        raise RunError("RUN_DAMAGED", f"{ref} has been edited since the journal recorded it.")
    return data


@contextmanager
def run_lock(folder: Path) -> Iterator[None]:
    """Our lock, and inside it `run.lock`, which is all that the JavaScript SDK looks at."""
    lock, draft = folder / "run.lock", folder / ".lock-draft"
    with locks.held(folder):
        # The SDK crashes on an empty lock, so it appears already filled.
        draft.unlink(missing_ok=True)
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.write(encode({"pid": os.getpid(), "owner": _OWNER, "acquiredAt": stamp()}))
        deadline = time.monotonic() + _WAIT_FOR_THE_SDK
        while True:
            with suppress(FileExistsError):
                os.link(draft, lock)
                break
            if (pid := _live_holder(lock)) is None:
                lock.unlink(missing_ok=True)
            elif time.monotonic() > deadline:
                raise RunError("RUN_LOCKED", f"Process {pid} holds {lock}.")
            else:
                time.sleep(0.05)
        draft.unlink()
        try:
            yield
        finally:
            lock.unlink(missing_ok=True)


def _live_holder(lock: Path) -> int | None:
    """One of ours cannot be alive, for we have the lock that it would hold."""
    try:
        holder = json.loads(lock.read_bytes())
        if holder.get("owner") == _OWNER:
            return None
        with suppress(PermissionError):
            os.kill(holder["pid"], 0)
        return int(holder["pid"])
    except (ValueError, KeyError, TypeError, AttributeError):
        with suppress(OSError):  # the SDK creates its lock first, and fills it afterwards
            return 0 if time.time() - lock.stat().st_mtime < 1 else None
    except (OSError, OverflowError):
        pass
    return None
