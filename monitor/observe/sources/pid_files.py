"""Picks the conversation that a process has marked as its own."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from monitor.observe.sources.conversation import Named, Place


def latest_of(marks: Iterable[Path], place: Place, transcript: str) -> Named | None:
    """`transcript` is relative to a mark's folder. A mark older than the process is another's."""
    with suppress(OSError, ValueError):
        written, mark = max((mark.stat().st_mtime, mark) for mark in marks)
        return (
            Named(str((mark.parent / transcript).resolve())) if written >= place.started else None
        )
    return None
