"""Moves bytes between the command's PTY, the log, and our own standard input and output."""

import errno
import os
import stat
import sys
import termios
import tty
from contextlib import suppress

from monitor.errors import BabysitError
from monitor.wrapper import terminal
from monitor.wrapper.log import CHUNK, LogWriter
from monitor.wrapper.mirror import Mirror

MAX_WAITING = 1 << 20
_LONGEST_LINE = 4095 if sys.platform == "linux" else 1023  # a terminal drops the rest
_READS_A_TURN = 64  # also more than a PTY can hold
_ENDS = 16  # each ends the input for one reader, and a script may read several times


class _Feed:
    """Input on its way from `source` to the command. `source` is None once it has ended."""

    def __init__(self, source: int | None, sink: int) -> None:
        os.set_blocking(sink, False)
        self.source, self.sink = source, sink
        self.waiting = bytearray()

    def move(self, readable: list[int], writable: list[int]) -> None:
        if self.sink in writable:
            with suppress(BlockingIOError):
                del self.waiting[: os.write(self.sink, self.waiting[:CHUNK])]
        if self.source is not None and self.source in readable:
            try:
                data = os.read(self.source, CHUNK)
            except BlockingIOError:
                return
            except OSError:
                data = b""
            self.waiting += data
            self.source = self.source if data else None


class PtyRelay:
    def __init__(self, log: LogWriter, *, attached: bool) -> None:
        self.log = log
        self.mirror = Mirror() if attached else None
        self.terminal = ours = terminal.Terminal()
        self.master, self.slave = os.openpty()
        self._keys = _Feed(ours.descriptor, self.master)
        # Piped input stays a pipe: a terminal would echo it, cut long lines and act on bytes in it.
        self._pipe, self.command_input = None, self.slave
        self._no_input = attached and not ours.exists and stat.S_ISCHR(os.fstat(0).st_mode)
        if attached and ours.descriptor != 0 and not self._no_input:
            self.command_input, inlet = os.pipe()
            self._pipe = _Feed(0, inlet)
        self._mode = ours.mode() or termios.tcgetattr(self.slave)
        if attached and not os.isatty(1):
            self._mode[tty.OFLAG] &= ~termios.ONLCR  # a pipe or a file wants plain line ends
        self.reset()

    def reset(self) -> None:
        """Give the next run of the command a terminal as new."""
        with suppress(termios.error):
            termios.tcsetattr(self.slave, termios.TCSANOW, self._mode)
            termios.tcflush(self.slave, termios.TCIFLUSH)
        self.resize(terminal.size())
        if self._no_input:
            self._keys.waiting += self._mode[tty.CC][termios.VEOF] * _ENDS

    def resize(self, size: tuple[int, int]) -> None:
        with suppress(termios.error):
            termios.tcsetwinsize(self.master, size)

    def interests(self, *, held: bool) -> tuple[list[int], list[int]]:
        """What to wait on, for reading and for writing. While `held`, output is not read."""
        feeds = [self._keys, *filter(None, [self._pipe])]
        hungry = (feed for feed in feeds[not self.terminal.taken :] if len(feed.waiting) < CHUNK)
        readers = [feed.source for feed in hungry] + [None if held else self.master]
        writers = [feed.sink for feed in feeds if feed.waiting]
        writers += [self.mirror.descriptor] if self.mirror and self.mirror.backlog else []
        return [fd for fd in readers if fd is not None], writers

    def move(self, readable: list[int], writable: list[int]) -> None:
        if self.master in readable:
            self.read_output()
        if self.mirror and self.mirror.descriptor in writable and self.mirror.backlog:
            self.mirror.catch_up()
        self._keys.move(readable, writable)
        if pipe := self._pipe:
            pipe.move(readable, writable)
            if pipe.source is None and not pipe.waiting:
                os.close(pipe.sink)
                self._pipe = None

    def type(self, data: bytes, *, line: bool) -> None:
        """A `line` goes to the command's standard input, and keys to its terminal."""
        feed = self._pipe if line and self._pipe else self._keys
        if len(feed.waiting) + len(data) > MAX_WAITING:
            raise BabysitError("The command has not read what it was sent, or this is over 1 MiB.")
        by_line = feed is self._keys and termios.tcgetattr(self.slave)[tty.LFLAG] & termios.ICANON
        if by_line and max(map(len, data.split(b"\n"))) > _LONGEST_LINE:
            raise BabysitError(f"A terminal would cut this line: it takes {_LONGEST_LINE} bytes.")
        feed.waiting += data

    def read_output(self, *, drain: bool = False) -> None:
        master, log, mirror = self.master, self.log, self.mirror
        for _ in range(_READS_A_TURN * (16 if drain else 1)):
            try:
                data = os.read(master, CHUNK)
            except OSError as error:
                if error.errno in (errno.EAGAIN, errno.EIO):
                    return
                raise
            kept = log.write(data)
            if mirror:
                mirror.add(data, log.file if kept else None, log.size)
                if mirror.backlog and not drain:
                    return
