"""Follows a conversation that is kept in a database, or in files that are written anew."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from monitor.observe.sources.conversation import DAMAGE, Conversation


class Reread:
    """Reads it again when one of the files has changed."""

    def __init__(self, paths: Sequence[str], read: Callable[[], Conversation | None]) -> None:
        self._paths, self._read = paths, read
        self._stamps: list[tuple[int, int]] = []
        self._state: Conversation | None = None

    def read(self) -> Conversation | None:
        stamps = []
        for path in self._paths:
            with suppress(OSError):
                status = os.stat(path)  # noqa: PTH116 (a Path costs twice the call)
                stamps.append((status.st_size, status.st_mtime_ns))
        if stamps != self._stamps or self._state is None:
            self._stamps = stamps
            try:
                self._state = self._read() if stamps else None
            except (*DAMAGE, OSError):  # it may be half written
                known = self._state or Conversation(self._paths[0])
                self._state = msgspec.structs.replace(known, damaged=True)
        return self._state


def document(path: str | Path, reach: int) -> Any:
    """Raises ValueError for one that is longer than `reach`."""
    with Path(path).open("rb") as file:
        return msgspec.json.decode(file.read(reach))
