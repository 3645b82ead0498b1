"""Follows a transcript that has one JSON record a line, at a cost that its size does not raise."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any

import msgspec

from monitor.observe.sources.conversation import DAMAGE, Conversation

Take = Callable[[Conversation, dict[str, Any]], None]

_FIRST_WINDOW = 1 << 17
_DECODER = msgspec.json.Decoder(dict[str, Any])


class Transcript:
    """Reads the end of the file, and from then on only what is added."""

    def __init__(self, path: str, take: Callable[[], Take], id_: str, reach: int) -> None:
        """`take` makes a reader of records. No more than the last `reach` bytes are read."""
        self._path, self._make, self._id, self._reach = path, take, id_, reach
        self._stamp: tuple[int, int, int] | None = None
        self._begin()

    def read(self) -> Conversation | None:
        try:
            status = os.stat(self._path)  # noqa: PTH116 (a Path costs twice the call)
            if (stamp := (status.st_ino, status.st_size, status.st_mtime_ns)) != self._stamp:
                self._catch_up(stamp)
        except OSError:
            return None
        return self._shown

    def _begin(self) -> None:
        self._offset, self._take = 0, self._make()
        self._shown = self._state = Conversation(self._path, self._id)

    def _catch_up(self, stamp: tuple[int, int, int]) -> None:
        inode, size, _ = stamp
        descriptor = os.open(self._path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            grown = self._stamp and inode == self._stamp[0] and size > self._stamp[1]
            if grown and size - self._offset <= self._reach:
                self._feed(os.pread(descriptor, size - self._offset, self._offset))
            else:
                self._start(descriptor, size)
        finally:
            os.close(descriptor)
        self._stamp, self._shown = stamp, copy(self._state)
        self._shown.damaged |= self._offset < size  # a record is half written

    def _start(self, descriptor: int, size: int) -> None:
        """From ever further back, until that takes in a prompt and an answer."""
        window = _FIRST_WINDOW
        while True:
            self._begin()
            self._offset = start = max(size - window, 0)
            data = os.pread(descriptor, size - start, start)
            if start:  # in the middle of a record
                self._offset += (skipped := data.find(b"\n") + 1)
                data = data[skipped:] if skipped else b""
            self._feed(data)
            if not start or window >= self._reach or (self._state.prompt and self._state.answer):
                return
            window = min(window * 8, self._reach)

    def _feed(self, data: bytes) -> None:
        *lines, rest = data.split(b"\n")
        for line in lines:
            self._state.damaged = not self._read(line) or self._state.damaged
        self._offset += len(data) - (0 if self._read(rest) else len(rest))

    def _read(self, line: bytes) -> bool:
        try:
            if line := line.removeprefix(b"\xef\xbb\xbf").strip():
                self._take(self._state, _DECODER.decode(line))
        except DAMAGE:
            return False
        return True


def first_record(path: str, having: str = "") -> dict[str, Any]:
    """Of the first two, the one with that key. Empty if there is none."""
    with suppress(OSError, ValueError, RecursionError), Path(path).open("rb") as file:
        for _ in range(2):
            record = _DECODER.decode(file.readline(1 << 20).removeprefix(b"\xef\xbb\xbf"))
            if not having or having in record:
                return record
    return {}


def transcripts_in(
    folders: Iterable[Path | str], ending: str = ".jsonl"
) -> list[tuple[float, str]]:
    """When each was last written, and its path."""
    found = []
    for folder in folders:
        try:
            with os.scandir(folder) as entries:
                found += [
                    (entry.stat().st_mtime, entry.path)
                    for entry in entries
                    if entry.name.endswith(ending) and entry.is_file()
                ]
        except OSError:
            continue
    return found


def dashed(folder: Path) -> str:
    """A folder's path as the name of its project."""
    return re.sub("[^0-9A-Za-z]", "-", str(folder))
