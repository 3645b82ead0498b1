"""Facts about one process.

Those that a look needs of every agent come straight from /proc on Linux, which is quicker.
"""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil

GONE = (psutil.Error, OSError)
_AT_ONCE = 1 << 15
_LISTS_CHILDREN = Path("/proc/thread-self/children").exists()
_HALTS = {b"Z": psutil.STATUS_ZOMBIE, b"T": psutil.STATUS_STOPPED, b"t": psutil.STATUS_STOPPED}


def stat_fields(pid: int) -> list[bytes]:
    """Linux's facts about a process, from its state on."""
    return _proc(pid, "stat").rpartition(b")")[2].split()


def status_of(pid: int) -> str:
    if sys.platform != "linux":
        return psutil.Process(pid).status()
    return _HALTS.get(stat_fields(pid)[0], psutil.STATUS_RUNNING)


def is_running(pid: int) -> bool:
    """Alive, and not stopped."""
    try:
        return status_of(pid) not in _HALTS.values()
    except GONE:
        return False


def command_line(pid: int) -> list[str]:
    if sys.platform == "linux":
        *words, rest = os.fsdecode(_proc(pid, "cmdline")).split("\0")
        if words and not rest and " " not in words[0]:
            return words
    return psutil.Process(pid).cmdline()  # it knows how a program that renames itself writes one


def variables(pid: int) -> Callable[[str], str | None]:
    """Gives the value of one of its variables, by name."""
    if sys.platform != "linux":
        return psutil.Process(pid).environ().get
    every = b"\0" + _proc(pid, "environ")
    return lambda name: os.fsdecode(
        every.partition(os.fsencode(f"\0{name}="))[2].partition(b"\0")[0]
    )


def started(pid: int) -> float:
    try:
        if sys.platform != "linux":
            return psutil.Process(pid).create_time()
        ticks = int(stat_fields(pid)[19])
    except GONE:
        return float("inf")
    return time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) + ticks / os.sysconf("SC_CLK_TCK")


def family(pid: int) -> Iterator[int]:
    """A process, and then its children, for some agents start themselves again as one."""
    yield pid
    with suppress(*GONE):
        if not _LISTS_CHILDREN:  # psutil reads every process to find them
            yield from (child.pid for child in psutil.Process(pid).children())
            return
        for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
            with suppress(OSError):
                yield from map(int, _proc(pid, f"task/{thread}/children").split())


def exists(pid: int, since: float) -> bool:
    """Whether the process that started at that time still runs, or is stopped."""
    with suppress(*GONE):
        process = psutil.Process(pid)
        return abs(process.create_time() - since) < 2 and process.status() != psutil.STATUS_ZOMBIE
    return False


def working_folder(pid: int, flags: str | None) -> Path | None:
    """The folder that an agent works in, and so asks to trust. One of `flags` may name it."""
    try:
        is_linux = sys.platform == "linux"
        folder = Path(os.readlink(f"/proc/{pid}/cwd") if is_linux else psutil.Process(pid).cwd())  # noqa: PTH115
        arguments = "\0".join(command_line(pid)) if flags else ""
    except GONE:
        return None
    chosen = re.search(rf"\0(?:{flags})[=\0]?([^\0]+)", arguments) if flags else None
    return (folder / chosen[1]).resolve() if chosen else folder


def _proc(pid: int, name: str) -> bytes:
    descriptor = os.open(f"/proc/{pid}/{name}", os.O_RDONLY)
    try:
        data = os.read(descriptor, _AT_ONCE)
        while len(data) % _AT_ONCE == 0 and (more := os.read(descriptor, _AT_ONCE)):
            data += more
        return data
    finally:
        os.close(descriptor)
