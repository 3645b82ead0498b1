"""Where babysit keeps its files, and how it writes them: privately, and whole or not at all."""

import fcntl
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_MAX_NAME = 110  # two of these and a suffix fit a file name


def config_folder() -> Path:
    return _folder("XDG_CONFIG_HOME", ".config")


def cache_folder() -> Path:
    return _folder("XDG_CACHE_HOME", ".cache")


def state_folder() -> Path:
    return _folder("XDG_STATE_HOME", ".local/state")


def _folder(variable: str, default: str) -> Path:
    chosen = Path(os.environ.get(variable, ""))
    return (chosen if chosen.is_absolute() else Path.home() / default) / "babysit"


def escaped(name: str) -> str:
    """Any text as one file name."""
    from urllib.parse import quote
    from zlib import crc32

    text = quote(name, safe="", errors="replace")
    return text if len(text) <= _MAX_NAME else f"{text[: _MAX_NAME - 9]}-{crc32(text.encode()):08x}"


def private_folder(folder: Path) -> None:
    if not folder.parent.exists():
        private_folder(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)
    if (mode := folder.stat().st_mode) & 0o077:
        folder.chmod(mode & 0o700)


def write_private(path: Path, data: bytes) -> None:
    private_folder(path.parent)
    draft = path.with_name(f".{os.getpid()}-{threading.get_ident()}.tmp")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(data)
        draft.replace(path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise


@contextmanager
def locked(folder: Path, patience: float) -> Iterator[None]:
    """Hold a folder against other processes and threads. Raises TimeoutError if one keeps it.

    The kernel releases the lock when its holder dies, and there is no lock file to damage.
    """
    private_folder(folder)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        deadline = time.monotonic() + patience
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise TimeoutError(0, "another process keeps it locked", str(folder)) from None
                time.sleep(0.002)
        yield
    finally:
        os.close(descriptor)
