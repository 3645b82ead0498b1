"""Carries keys to the command's own terminal, from the caller's and from `babysit send`."""

import os
import select
import sys
import termios
import time
import tty
from contextlib import suppress

from monitor.errors import BabysitError
from monitor.wrapper.log import CHUNK
from monitor.wrapper.terminal import Terminal, waiting_lines, without_echo

MAX_WAITING = 1 << 20
_LONGEST_LINE = 4095 if sys.platform == "linux" else 1023  # a terminal drops the rest
_LEFT_TO_OTHERS = 0.1  # seconds in which another command of the pipeline would have read a line
_GLANCE, _LONG_GLANCE = 0.05, 0.5


class Keyboard:
    """If the command's input is not the terminal, an earlier command such as `sudo` may need that.

    So it is then taken only while the command has changed the modes of its own, as a pager or a
    password prompt does. Otherwise the command gets just the lines that nobody else reads.
    """

    def __init__(self, master: int, slave: int, callers: int | None) -> None:
        os.set_blocking(master, False)
        self._master, self._slave, self._is_input = master, slave, callers == 0
        if callers:
            with suppress(OSError):  # standard output need not be open for reading
                callers = os.open(os.ttyname(callers), os.O_RDWR | os.O_NOCTTY)
        self.terminal = Terminal(callers)
        self._source = callers  # None once it has ended
        self._mode = self.terminal.mode() or termios.tcgetattr(slave)
        self._waiting = bytearray()
        self._line_since: float | None = None
        self._only_typed = True  # nothing has come from `send`

    def reset(self) -> None:
        """Give the next run of the command a terminal as new."""
        with suppress(termios.error):
            termios.tcsetattr(self._slave, termios.TCSANOW, self._mode)
            termios.tcflush(self._slave, termios.TCIFLUSH)
        self.adjust()

    def adjust(self) -> None:
        """Take the caller's terminal, or give it back, as the command's needs have changed."""
        if self._source is None or (self._is_input and self.terminal.taken):
            return
        if self._is_input or termios.tcgetattr(self._slave)[tty.LFLAG] != self._mode[tty.LFLAG]:
            self._pass_on_unechoed(self.terminal.take())
        elif self.terminal.taken:
            self.terminal.give_back()

    def interests(self) -> tuple[list[int], list[int], float | None]:
        """What to wait on, for reading and for writing, and for how long at most."""
        source, writers = self._source, [self._master] * bool(self._waiting)
        if source is None or len(self._waiting) >= CHUNK:
            return [], writers, None
        if self.terminal.taken and self._is_input:
            return [source], writers, None
        if self.terminal.mode() is None:  # nothing tells a job that it is brought to the front
            return [], writers, _LONG_GLANCE
        return ([], writers, _GLANCE) if self._line_since else ([source], writers, _LONG_GLANCE)

    def move(self, readable: list[int], writable: list[int]) -> None:
        if self._master in writable:
            with suppress(BlockingIOError):
                del self._waiting[: os.write(self._master, self._waiting[:CHUNK])]
        if (source := self._source) is None:
            return
        if self.terminal.taken:
            self._line_since = None
            if source in readable and select.select((source,), (), (), 0)[0]:
                self._read(source)
        elif self._line_since is None:
            self._line_since = time.monotonic() if source in readable else None
        elif time.monotonic() > self._line_since + _LEFT_TO_OTHERS:
            self._line_since, mode = None, self.terminal.mode()
            if mode and mode[tty.LFLAG] == self._mode[tty.LFLAG]:
                self._pass_on_unechoed(waiting_lines(source))

    def send(self, data: bytes) -> None:
        if len(self._waiting) + len(data) > MAX_WAITING:
            raise BabysitError("The command has not read what it was sent, or this is over 1 MiB.")
        by_line = termios.tcgetattr(self._slave)[tty.LFLAG] & termios.ICANON
        if by_line and max(map(len, data.split(b"\n"))) > _LONGEST_LINE:
            raise BabysitError(f"A terminal would cut this line: it takes {_LONGEST_LINE} bytes.")
        self._waiting += data
        self._only_typed = False

    def unread(self) -> bytes:
        """What the person typed and the command left. What was sent must never reach a shell."""
        keys = waiting_lines(self._slave)
        with suppress(termios.error):
            mode = termios.tcgetattr(self._slave)
            mode[tty.LFLAG] &= ~termios.ICANON  # for a line that is not finished
            mode[tty.CC][termios.VMIN] = 1
            termios.tcsetattr(self._slave, termios.TCSANOW, mode)
        keys += waiting_lines(self._slave) + self._waiting
        self._waiting.clear()
        self._source = None
        return keys if self._only_typed else b""

    def _read(self, source: int) -> None:
        try:
            data = os.read(source, CHUNK)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        self._waiting += data
        self._source = source if data else None

    def _pass_on_unechoed(self, keys: bytes) -> None:
        if keys and not self._waiting:
            with suppress(OSError, termios.error), without_echo(self._slave):
                keys = keys[os.write(self._master, keys) :]
        self._waiting += keys
