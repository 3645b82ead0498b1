"""Time as the monitor counts it, and as people read it."""

import time
from datetime import datetime
from typing import NamedTuple


class Now(NamedTuple):
    awake: float  # for timers: all processes share it, it stands still in sleep and never jumps
    wall: float  # for people, and for sentinels


class Clock:
    def now(self) -> Now:
        return Now(time.monotonic(), time.time())

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


def span(seconds: float) -> str:
    """`45s`, `12m` or `3h 5m`."""
    minutes = int(max(seconds, 0) // 60)
    if minutes == 0:
        return f"{max(seconds, 0):.0f}s"
    if minutes < 60:
        return f"{minutes}m"
    return f"{minutes // 60}h {minutes % 60}m".removesuffix(" 0m")


def iso(wall: float | None) -> str | None:
    if wall is None:
        return None
    return datetime.fromtimestamp(wall).astimezone().isoformat(timespec="seconds")
