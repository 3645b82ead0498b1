"""Reads the file in which Claude Code says whether it is busy: `sessions/<pid>.json`."""

import sys
from pathlib import Path

import msgspec
import psutil

from monitor.observe.processes import stat_fields
from monitor.support.files import small_file

_SLACK = 2.0  # a process's start time is known only to about a second


class Status(msgspec.Struct, frozen=True, rename="camel"):
    pid: int
    status: str  # busy, waiting, idle, or shell when only a background shell runs
    waiting_for: str | None = None
    proc_start: str | int | None = None
    started_at: float | None = None


def status_of(pid: int) -> Status | None:
    """None unless this very process wrote the file: kill -9 leaves one behind, and pids recur."""
    path = file_of(pid)
    status = _read(path, pid) if path else None
    if path is None or status is None:
        return None
    try:
        if sys.platform == "linux" and status.proc_start is not None:
            return status if str(status.proc_start) == stat_fields(pid)[19].decode() else None
        started = path.stat().st_mtime if status.started_at is None else status.started_at / 1000
        return status if started >= psutil.Process(pid).create_time() - _SLACK else None
    except (psutil.Error, OSError):
        return None


def file_of(pid: int) -> Path | None:
    """Where a live process keeps it."""
    try:
        environment = psutil.Process(pid).environ()
    except (psutil.Error, OSError):
        return None
    default = Path(environment.get("HOME") or Path.home(), ".claude")
    return Path(environment.get("CLAUDE_CONFIG_DIR") or default, "sessions", f"{pid}.json")


def was_in_a_turn(path: Path, pid: int) -> bool:
    """Whether a process that has gone left word that a turn was running."""
    status = _read(path, pid)
    return status is not None and status.status in ("busy", "waiting")


def _read(path: Path, pid: int) -> Status | None:
    try:
        status = msgspec.json.decode(small_file(path) or b"", type=Status)
    except (msgspec.DecodeError, RecursionError):
        return None
    return status if status.pid == pid else None
