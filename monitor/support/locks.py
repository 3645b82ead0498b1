"""Locks on folders. The kernel frees one however its holder ends, and no file can be damaged."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def take(path: Path, patience: float | None = None, kind: int = fcntl.LOCK_EX) -> int:
    """A descriptor that holds the lock. Raises TimeoutError after `patience` seconds, if given."""
    descriptor, began = os.open(path, os.O_RDONLY), time.monotonic()
    try:
        while True:
            try:
                fcntl.flock(descriptor, kind if patience is None else kind | fcntl.LOCK_NB)
                return descriptor
            except BlockingIOError:
                if time.monotonic() - began >= (patience or 0):
                    raise TimeoutError(0, "another process keeps it locked", str(path)) from None
                time.sleep(0.002)
    except BaseException:
        os.close(descriptor)
        raise


@contextmanager
def held(path: Path, patience: float | None = None) -> Iterator[int]:
    """`take`, for a block. It keeps out other threads too."""
    descriptor = take(path, patience)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def is_held(path: Path) -> bool:
    """Asking holds it for an instant, so whoever takes it needs a little patience."""
    try:
        os.close(take(path, 0, fcntl.LOCK_SH))
    except OSError as error:
        return isinstance(error, TimeoutError)
    return False
