"""Runs a program with a time limit, and leaves nothing of it behind when that is reached."""

import os
import signal
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from monitor.support.process_table import members_of

_running: set[subprocess.Popen[bytes]] = set()
_stopping = threading.Event()


class InterruptedRunError(Exception):
    """We were told to stop, so the program's end is no result."""


def run(
    command: list[str],
    timeout: float | None,
    on_start: Callable[[int], object] | None = None,
    **options: Any,
) -> int | None:
    """The exit code, 128+N for a signal, or None if the time ran out."""
    process = subprocess.Popen(command, start_new_session=True, **options)
    _running.add(process)
    expired = threading.Event()

    def expire() -> None:
        expired.set()
        end(process.pid)

    # A timer, because Popen's own timeout polls, and adds up to 50 ms to every task.
    timer = threading.Timer(min(timeout, threading.TIMEOUT_MAX), expire) if timeout else None
    try:
        if on_start:
            on_start(process.pid)
        if timer:
            timer.start()
        if _stopping.is_set():
            end(process.pid)
        code = process.wait()
    except BaseException:
        end(process.pid)
        raise
    finally:
        _running.discard(process)
        if timer:
            timer.cancel()
            timer.join()
    if _stopping.is_set():
        raise InterruptedRunError
    return None if expired.is_set() else 128 - code if code < 0 else code


def stop_all() -> None:
    _stopping.set()
    for process in list(_running):
        end(process.pid)


def end(pid: int) -> None:
    """Its session, and any descendant that has left the session."""
    import psutil

    doomed = set()
    with suppress(OSError, psutil.Error):
        os.killpg(pid, signal.SIGSTOP)  # so that it starts no more
        doomed = {child.pid for child in psutil.Process(pid).children(recursive=True)}
    for other in doomed.union(members_of(pid)):
        with suppress(OSError):
            os.kill(other, signal.SIGKILL)
