"""A session's raw output on disk. An offset counts every byte since the session began.

At its size limit `output.log` becomes `output.<offset of its first byte>.old`, in place of the
one before.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from io import FileIO
from pathlib import Path

NAME = "output.log"
DEFAULT_LIMIT = 4 << 30
CHUNK = 1 << 16


def _older(folder: Path) -> list[tuple[int, Path]]:
    names = ((path.name.split(".")[1], path) for path in folder.glob("output.*.old"))
    return sorted((int(start), path) for start, path in names if start.isdecimal())


class LogWriter:
    def __init__(self, folder: Path, limit: int) -> None:
        self._folder, self._limit = folder, limit
        self.file = self._open()
        self.size = os.fstat(self.file.fileno()).st_size
        self.problem: str | None = None

    def write(self, data: bytes) -> bool:
        """Whether all of it was kept. It is then the end of `file`."""
        try:
            if self.size >= self._limit:
                self._rotate()
            while data:
                written = os.write(self.file.fileno(), data)
                self.size, data = self.size + written, data[written:]
        except OSError as error:
            self.problem = error.strerror
            return False
        return True

    def _open(self) -> FileIO:
        return FileIO(
            os.open(self._folder / NAME, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600), "a+"
        )

    def _rotate(self) -> None:
        older = _older(self._folder)
        start = older[-1][0] + older[-1][1].stat().st_size if older else 0
        (self._folder / NAME).rename(self._folder / f"output.{start}.old")
        self.file, self.size = self._open(), 0  # a mirror that is behind keeps the old one open
        for _, path in older:
            path.unlink()


class LogReader:
    """The log as it is now: the bytes from `start` to `end`."""

    def __init__(self, folder: Path) -> None:
        self._parts: list[tuple[int, int, FileIO]] = []
        self.start = self.end = 0
        while True:
            older = _older(folder)[-1:]
            self.start = self.end = older[0][0] if older else 0
            for path in (*(path for _, path in older), folder / NAME):
                with suppress(FileNotFoundError):
                    file = FileIO(path)
                    size = os.fstat(file.fileno()).st_size
                    self._parts.append((self.end, self.end + size, file))
                    self.end += size
            if _older(folder)[-1:] == older:
                break
            self.close()

    def __enter__(self) -> "LogReader":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self._parts:
            self._parts.pop()[2].close()

    def read(self, start: int, end: int) -> bytes:
        return b"".join(
            os.pread(file.fileno(), min(end, stop) - max(start, first), max(start - first, 0))
            for first, stop, file in self._parts
            if start < stop and end > first and end > start
        )

    def chunks(self, start: int, end: int) -> Iterator[bytes]:
        for at in range(max(start, self.start), end, CHUNK):
            yield self.read(at, min(at + CHUNK, end))

    def start_of_last(self, lines: int, floor: int, end: int) -> int:
        """Where the last so many lines before `end` begin, or `floor`. It reads only those."""
        floor, at = max(floor, self.start), end - 1  # a newline at the very end starts no line
        if lines == 0:
            return end
        while at > floor:
            start = max(at - CHUNK, floor)
            chunk = self.read(start, at)
            if (found := chunk.count(b"\n")) >= lines:
                return start + len(chunk.rsplit(b"\n", lines)[0]) + 1
            lines, at = lines - found, start
        return floor
