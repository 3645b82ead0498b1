"""Decides what the command gets for each of its three streams.

An output always passes through us, to be logged: through a PTY if the caller's is a terminal, and
otherwise through a pipe. Input that is not a terminal is the caller's own, so we read none of it.
"""

import os
import stat
import termios
import tty
from contextlib import suppress
from typing import NamedTuple

from monitor.wrapper import terminal


class Output(NamedTuple):
    source: int  # our end
    target: int | None  # where the caller wants it


class Streams(NamedTuple):
    command: tuple[int, ...]  # its standard input, output and error
    outputs: list[Output]
    # Both ends of its controlling terminal, whose output is the first. Without one, it shares the
    # caller's session and keyboard, as the other commands of a pipeline do.
    pty: tuple[int, int] | None = None
    keyboard: int | None = None  # the caller's terminal, which the PTY stands for


def detached() -> Streams:
    master, slave = os.openpty()
    return Streams((slave,) * 3, [Output(master, None)], (master, slave))


def attached() -> Streams:
    keyboard, pty, outputs = _keyboard(), None, []
    given: dict[tuple[int, int], int] = {}  # outputs that are one stay one, and so in order
    if keyboard is not None:
        pty = master, slave = os.openpty()
        outputs.append(Output(master, keyboard))
        given[_identity(keyboard)] = slave
    for descriptor in (1, 2):
        if _identity(descriptor) not in given:
            ours, given[_identity(descriptor)] = (
                _plain_pty() if os.isatty(descriptor) else os.pipe()
            )
            outputs.append(Output(ours, descriptor))
    command = pty[1] if pty and keyboard == 0 else 0, given[_identity(1)], given[_identity(2)]
    return Streams(command, outputs, pty, keyboard)


def _keyboard() -> int | None:
    """None if the command cannot be given a terminal of its own, for a pager may follow it."""
    if os.isatty(1):
        return 0 if os.isatty(0) else 1
    return 0 if os.isatty(0) and not (_is_piped(1) or _is_piped(2)) else None


def _is_piped(descriptor: int) -> bool:
    kind = os.fstat(descriptor).st_mode
    return stat.S_ISFIFO(kind) or stat.S_ISSOCK(kind)


def _identity(descriptor: int) -> tuple[int, int]:
    status = os.fstat(descriptor)
    return status.st_dev, status.st_ino


def _plain_pty() -> tuple[int, int]:
    """It changes no byte, for the caller's terminal will."""
    master, slave = os.openpty()
    with suppress(termios.error):
        mode = termios.tcgetattr(slave)
        mode[tty.OFLAG] &= ~termios.OPOST
        termios.tcsetattr(slave, termios.TCSANOW, mode)
        termios.tcsetwinsize(master, terminal.size())
    return master, slave
