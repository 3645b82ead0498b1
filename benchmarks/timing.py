"""Times whole commands side by side, and prints each result against its target."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.support.stage import Stage, eventually


@contextmanager
def private_stage() -> Iterator[Stage]:
    """A temporary home folder and tmux server, which this process's children then use."""
    with tempfile.TemporaryDirectory(prefix="bench", dir="/tmp") as home:
        for name in [
            name for name in os.environ if name.startswith(("XDG_", "TMUX", "DBUS_", "BABYSIT"))
        ]:
            del os.environ[name]
        os.environ.update(HOME=home, TMUX_TMPDIR=home, XDG_RUNTIME_DIR=home)
        stage = Stage(Path(home))
        try:
            yield stage
        finally:
            stage.close()


def medians(*commands, runs=15):
    """Milliseconds. The commands take turns, so that a busy machine slows them alike."""
    times = [[] for _ in commands]
    for _ in range(runs + 1):
        for command, taken in zip(commands, times, strict=True):
            began = time.perf_counter()
            subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                check=True,
            )
            taken.append(1000 * (time.perf_counter() - began))
    return [statistics.median(taken[1:]) for taken in times]


def seconds_until(condition):
    began = time.monotonic()
    eventually(condition, 60)
    return time.monotonic() - began


def report(what, figures, ratio, target, met):
    print(f"{what:<44} {figures:<22} {ratio:<14} target {target:<12} {'met' if met else 'MISSED'}")
