"""Runs a channel in a process of its own, which can be ended when it does not answer."""

import os
import signal
import subprocess
from collections.abc import Mapping
from contextlib import suppress

from monitor.notify.channel import ChannelError


def run(command: list[str], given: str, timeout: float, more: Mapping[str, str] = {}) -> int:
    """The exit code. What it prints is dropped, for that may hold a token."""
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={**os.environ, **more},
        start_new_session=True,
    ) as process:
        try:
            process.communicate(given.encode(errors="replace"), timeout)
        except subprocess.TimeoutExpired:
            with suppress(OSError):  # it has just ended, which macOS reports as EPERM
                os.killpg(process.pid, signal.SIGKILL)
            raise ChannelError(f"no answer in {timeout:.0f} s") from None
    return process.returncode
