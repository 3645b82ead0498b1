"""Reads part of a log, raw or as text, once or as it grows."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from monitor.wrapper import sessions
from monitor.wrapper.log import LogReader
from monitor.wrapper.text import HEIGHT, Text, whole

_FOLLOW_EVERY = 0.05
_SHOW_A_PROMPT_AFTER = 1.0
_MOST_REDRAWN_LINES = 100_000


def readable_end(log: LogReader, running: bool) -> int:
    """Where to stop so that the next reader does not start inside a character or an escape."""
    last = log.read(max(log.end - 4096, log.start), log.end)
    return log.end - (len(last) - whole(last) if running else 0)


def raw(log: LogReader, since: int, end: int, tail: int | None) -> Iterator[bytes]:
    return log.chunks(since if tail is None else log.start_of_last(tail, since, end), end)


def text(log: LogReader, since: int, end: int, tail: int | None) -> Iterator[str]:
    if tail is None:
        yield from _rendered(Text(), log, since, end)
        return
    wanted = tail
    while tail:
        start, drawn = log.start_of_last(wanted, since, end), Text()
        lines = deque(lines_of(_rendered(drawn, log, start, end)), tail + HEIGHT)
        # Where a program redraws several lines, many in the log make few on the screen.
        enough = len(lines) >= tail + (HEIGHT if drawn.moved_up else 0)
        if enough or start <= max(since, log.start) or wanted > tail + _MOST_REDRAWN_LINES:
            yield "".join(list(lines)[-tail:])
            return
        wanted = 4 * wanted + HEIGHT


def lines_of(pieces: Iterable[str]) -> Iterator[str]:
    for piece in pieces:
        *lines, last = piece.split("\n")
        yield from (f"{line}\n" for line in lines)
        if last:
            yield last


def follow(folder: Path, offset: int) -> Iterator[bytes]:
    """What is added, until the command has ended. It yields b"" whenever there is nothing."""
    while True:
        session = sessions.load(folder.name)
        with LogReader(folder) as log:
            yield from log.chunks(offset, log.end)
            offset = max(offset, log.end)
        if session is None or not session.running:
            return
        yield b""
        time.sleep(_FOLLOW_EVERY)


def follow_text(folder: Path, offset: int) -> Iterator[str]:
    drawn, heard, redraws = Text(height=0), time.monotonic(), False
    for data in follow(folder, offset):
        if data:
            heard, last = time.monotonic(), data.rpartition(b"\n")
            redraws = b"\r" in last[2] or (redraws and not last[1])
            yield drawn.feed(data)
        elif not redraws and time.monotonic() - heard > _SHOW_A_PROMPT_AFTER:
            yield drawn.take_rest()
    yield drawn.take_rest()


def _rendered(drawn: Text, log: LogReader, start: int, end: int) -> Iterator[str]:
    yield from map(drawn.feed, log.chunks(start, end))
    yield drawn.take_rest()
