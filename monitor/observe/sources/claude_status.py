"""Reads the file in which Claude Code says whether it is busy: `sessions/<pid>.json`."""

import sys
from pathlib import Path

import msgspec

from monitor.observe.process_facts import stat_fields
from monitor.observe.sources.conversation import Place, Status
from monitor.support.files import small_file


def status_of(place: Place) -> Status | None:
    """None unless this very process wrote the file: kill -9 leaves one behind, and pids recur."""
    if (status := read_status(path := file_of(place), place.pid)) is None:
        return None
    try:
        if sys.platform == "linux" and status.proc_start is not None:
            return status if str(status.proc_start) == stat_fields(place.pid)[19].decode() else None
        started = (status.started_at or 0) / 1000 or Path(path).stat().st_mtime
    except OSError:
        return None
    return status if started >= place.started else None


def file_of(place: Place) -> str:
    return f"{place.home}/sessions/{place.pid}.json"


def read_status(path: str, pid: int) -> Status | None:
    if not (data := small_file(path)):
        return None
    try:
        status = msgspec.json.decode(data, type=Status)
    except (msgspec.DecodeError, RecursionError):
        return None
    return status if status.pid == pid else None
