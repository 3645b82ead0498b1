"""Writes lines on threads of their own, so that a reader who stalls holds up nothing else."""

import os
import threading
from contextlib import suppress
from queue import SimpleQueue

import click

_MOST_WAITING = 10_000  # beyond this, only lines that matter are kept


class LineWriter:
    """For stdout and stderr. If they are one file, their lines stay in order."""

    def __init__(self) -> None:
        self._queues: dict[tuple[int, int], SimpleQueue[tuple[int, bytes] | None]] = {}
        self._threads: list[threading.Thread] = []
        self._lock = threading.Lock()

    def write(self, descriptor: int, line: str, *, matters: bool = False) -> None:
        status = os.fstat(descriptor)
        with self._lock:
            queue = self._queues.get(file := (status.st_dev, status.st_ino))
            if queue is None:
                queue = self._queues[file] = SimpleQueue()
                self._threads.append(threading.Thread(target=_drain, args=(queue,), daemon=True))
                self._threads[-1].start()
        if matters or queue.qsize() < _MOST_WAITING:
            text = line if os.isatty(descriptor) else click.unstyle(line)
            queue.put((descriptor, f"{text}\n".encode(errors="replace")))

    def close(self, patience: float | None = None) -> None:
        """Until all is written, or for that long."""
        with self._lock:
            for queue in self._queues.values():
                queue.put(None)
            threads, self._queues, self._threads = self._threads, {}, []
        for thread in threads:
            thread.join(patience)


def _drain(queue: SimpleQueue[tuple[int, bytes] | None]) -> None:
    while item := queue.get():
        descriptor, data = item
        with suppress(OSError):  # a reader that has gone must not end the watch
            while data:
                data = data[os.write(descriptor, data) :]
