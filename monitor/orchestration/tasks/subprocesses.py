"""Runs a program with a time limit, and leaves nothing of it behind when that is reached."""

import os
import signal
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from monitor.support.process_table import members_of


class InterruptedRunError(Exception):
    """We were told to stop, so the program's end is no result."""


class Subprocesses:
    """Programs that are stopped together."""

    def __init__(self) -> None:
        self._running: set[subprocess.Popen[bytes]] = set()
        self._stopping = threading.Event()

    def run(
        self,
        command: list[str],
        timeout: float | None,
        on_start: Callable[[int], object] | None = None,
        **options: Any,
    ) -> int | None:
        """The exit code, 128+N for a signal, or None if the time ran out."""
        process = subprocess.Popen(command, start_new_session=True, **options)
        self._running.add(process)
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
            if self._stopping.is_set():
                end(process.pid)
            code = process.wait()
        except BaseException:
            end(process.pid)
            raise
        finally:
            self._running.discard(process)
            if timer:
                timer.cancel()
                timer.join()
        if self._stopping.is_set():
            raise InterruptedRunError
        return None if expired.is_set() else 128 - code if code < 0 else code

    def stop_all(self) -> None:
        self._stopping.set()
        for process in list(self._running):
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
