"""Reads the file in which Claude Code says whether it is busy: `sessions/<pid>.json`."""

import sys
from pathlib import Path

import msgspec
import psutil

from monitor.observe.processes import stat_fields

_MAX_BYTES = 1 << 20
_SLACK = 2.0  # a process's start time is known only to about a second


class Status(msgspec.Struct, frozen=True, rename="camel"):
    pid: int
    status: str  # busy, waiting, idle, or shell when only a background shell runs
    waiting_for: str | None = None
    proc_start: str | int | None = None
    started_at: float | None = None


def status_of(pid: int) -> Status | None:
    """None unless this very process wrote the file: kill -9 leaves one behind, and pids recur."""
    try:
        process = psutil.Process(pid)
        environment, born = process.environ(), process.create_time() - _SLACK
        default = Path(environment.get("HOME") or Path.home(), ".claude")
        path = Path(environment.get("CLAUDE_CONFIG_DIR") or default, "sessions", f"{pid}.json")
        if not path.is_file() or path.stat().st_size > _MAX_BYTES:
            return None
        status = msgspec.json.decode(path.read_bytes(), type=Status)
        if status.pid != pid:
            return None
        if sys.platform == "linux" and status.proc_start is not None:
            return status if str(status.proc_start) == stat_fields(pid)[19].decode() else None
        started = path.stat().st_mtime if status.started_at is None else status.started_at / 1000
    except (psutil.Error, OSError, msgspec.DecodeError, RecursionError):
        return None
    return status if started >= born else None
