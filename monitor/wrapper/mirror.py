"""Copies output to a stream of the caller without waiting for it. A backlog waits in the log."""

import os
import select
import stat
import sys
import time
from collections import deque
from contextlib import suppress
from io import FileIO

from monitor.wrapper.log import CHUNK

STALLED_AFTER, _MOMENT = 0.5, 0.005
_MOST_IN_MEMORY = 8 << 20


class _Span:
    """Bytes that are still to be shown: a stretch of a log file."""

    def __init__(self, file: FileIO, start: int, end: int) -> None:
        self.file, self.start, self.end = file, start, end


class Mirror:
    def __init__(self, target: int) -> None:
        # The caller's stream is shared with other programs, so it cannot be made non-blocking.
        kind, self.is_terminal = os.fstat(target).st_mode, os.isatty(target)
        own = _opened_anew(target, kind)
        self.descriptor = os.dup(target) if own is None else own
        may_block = own is None and (stat.S_ISFIFO(kind) or stat.S_ISSOCK(kind))
        self._gulp = select.PIPE_BUF if may_block else None
        self.broken: OSError | None = None
        self.backlog: deque[bytes | _Span] = deque()
        self._in_memory = 0
        self._progressed = 0.0

    def close(self) -> None:
        os.close(self.descriptor)

    def holds_back(self) -> bool:
        """A slow reader slows the command, as it would without us. A stalled one does not."""
        flowing = self.backlog and time.monotonic() - self._progressed < STALLED_AFTER
        return bool(flowing) or self._in_memory > _MOST_IN_MEMORY

    def add(self, data: bytes, file: FileIO | None, end: int) -> None:
        """`data` is what `file` holds just before `end`, unless the log could not take it."""
        if not self.backlog:
            data = data[self._write(data) :]
            if data:
                self._progressed = time.monotonic()
        if not data or self.broken:
            return
        last = self.backlog[-1] if self.backlog else None
        if file is None:
            self.backlog.append(data)
            self._in_memory += len(data)
        elif isinstance(last, _Span) and last.file is file and last.end == end - len(data):
            last.end = end
        else:
            self.backlog.append(_Span(file, end - len(data), end))

    def catch_up(self) -> None:
        first = self.backlog.popleft()
        if isinstance(first, bytes):
            written = self._write(first)
            self._in_memory -= written
            rest: bytes | _Span | None = first[written:]
        else:
            data = os.pread(first.file.fileno(), min(first.end - first.start, CHUNK), first.start)
            first.start += (written := self._write(data))
            rest = first if data and first.start < first.end else None
        if written:
            self._progressed = time.monotonic()
        if self.broken:
            self.backlog.clear()
            self._in_memory = 0
        elif rest:
            self.backlog.appendleft(rest)

    def _write(self, data: bytes) -> int:
        """A reader that keeps up is waited for a moment, which costs less than a backlog."""
        written, view, until = 0, memoryview(data), time.monotonic() + _MOMENT
        try:
            while written < len(data) and not self.broken:
                if written or self._gulp:
                    patience = until - time.monotonic() if written else 0
                    if not select.select((), (self.descriptor,), (), max(patience, 0))[1]:
                        break
                written += os.write(self.descriptor, view[written:][: self._gulp])
        except BlockingIOError:
            pass
        except OSError as error:
            self.broken = error
        return written


def _opened_anew(target: int, kind: int) -> int | None:
    """A descriptor of our own that never blocks, where the system can give one."""
    with suppress(OSError):
        is_pipe = stat.S_ISFIFO(kind) and sys.platform == "linux"
        path = f"/proc/self/fd/{target}" if is_pipe else os.ttyname(target)
        return os.open(path, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK)
    return None
