"""Moves the command's outputs to the log and to the caller's streams, and keys to the command."""

import errno
import os
import select
import termios
from contextlib import suppress

from monitor.wrapper import terminal
from monitor.wrapper.keyboard import Keyboard
from monitor.wrapper.log import CHUNK, LogWriter
from monitor.wrapper.mirror import STALLED_AFTER, Mirror
from monitor.wrapper.streams import Streams

# Just over one read of a PTY. With more, the command and the caller's terminal wait for each other.
_WORTH_A_WRITE = 4096
_READS_A_TURN = 32
_READS_TO_DRAIN = 64  # more than a PTY or a pipe can hold


class Relay:
    def __init__(self, log: LogWriter, streams: Streams) -> None:
        self.log, self._streams = log, streams
        self.keyboard = Keyboard(*streams.pty, streams.keyboard) if streams.pty else None
        self._mirrors = {
            source: Mirror(target) for source, target in streams.outputs if target is not None
        }
        self._open = [source for source, _ in streams.outputs]
        self._master = streams.pty[0] if streams.pty else None
        self.log_is_shared = False  # another process may add to it, so offsets cannot be trusted
        self.lost: OSError | None = None  # why some output did not reach the caller
        for source in self._open:
            os.set_blocking(source, False)

    @property
    def is_open(self) -> bool:
        """Whether any process can still write."""
        return bool(self._open)

    @property
    def is_behind(self) -> bool:
        return any(mirror.backlog for mirror in self._mirrors.values())

    def reset(self) -> None:
        self.resize(terminal.size())
        if self.keyboard:
            self.keyboard.reset()

    def resize(self, size: tuple[int, int]) -> None:
        for source in self._open:
            with suppress(termios.error):
                termios.tcsetwinsize(source, size)

    def turn(
        self,
        readers: list[int],
        writers: list[int],
        patience: float | None,
        *,
        reading: bool = True,
    ) -> tuple[list[int], list[int]]:
        """Wait for the caller's descriptors and our own, and serve ours. Returns the ready ones."""
        held = [source for source, mirror in self._mirrors.items() if mirror.holds_back()]
        keys, keys_to, glance = self.keyboard.interests() if self.keyboard else ([], [], None)
        sources = [source for source in self._open if reading and source not in held]
        behind = [mirror for mirror in self._mirrors.values() if mirror.backlog]
        limits = [patience, glance, STALLED_AFTER if held else None]
        readable, writable, _ = select.select(
            readers + keys + sources,
            writers + keys_to + [mirror.descriptor for mirror in behind],
            (),
            min((limit for limit in limits if limit is not None), default=None),
        )
        if self.keyboard:
            self.keyboard.adjust()  # first, so that echo is off before a prompt shows
        for mirror in behind:
            if mirror.descriptor in writable:
                mirror.catch_up()
        for source in sources:
            if source in readable:
                self._read(source, _READS_A_TURN)
        if self.keyboard:
            self.keyboard.move(readable, writable)
        self._drop_the_finished()
        return readable, writable

    def drain(self) -> None:
        for source in list(self._open):
            self._read(source, _READS_TO_DRAIN)
        self._drop_the_finished()

    def let_go(self) -> None:
        """Close our copies of the command's ends. An output then ends with its last writer."""
        streams = self._streams
        for descriptor in {*streams.command[1:], *(streams.pty or ())[1:]}:
            os.close(descriptor)

    def hang_up(self) -> None:
        if self._master is not None:
            os.close(self._master)

    def _read(self, source: int, most: int) -> None:
        log, mirror = self.log, self._mirrors.get(source)
        # Unless it is raw, the caller's terminal turns each line end into CRLF once more.
        cooked = source == self._master and self.keyboard and not self.keyboard.terminal.taken
        for _ in range(most):
            if not (data := _taken_from(source)):
                if data is not None:
                    self._end(source)
                return
            while len(data) < _WORTH_A_WRITE and (more := _taken_from(source)):
                data += more
            if cooked and data.endswith(b"\r"):  # it may be half of a line end
                data += _taken_from(source, 1) or b""
            in_log = log.write(data) and not (cooked or self.log_is_shared)
            if mirror:
                shown = data.replace(b"\r\n", b"\n") if cooked else data
                mirror.add(shown, log.file if in_log else None, log.size)
                if mirror.broken or (mirror.backlog and most == _READS_A_TURN):
                    return

    def _end(self, source: int) -> None:
        self._open.remove(source)
        if source != self._master:  # that would hang the terminal up
            os.close(source)

    def _drop_the_finished(self) -> None:
        for source, mirror in list(self._mirrors.items()):
            if mirror.broken and not mirror.is_terminal:
                self.lost = self.lost or mirror.broken
                if source in self._open:
                    self._end(source)  # the command's next write fails, as its own would have
            if mirror.broken or not (source in self._open or mirror.backlog):
                self._mirrors.pop(source).close()


def _taken_from(source: int, size: int = CHUNK) -> bytes | None:
    """None if there is nothing yet, and empty at the end."""
    try:
        return os.read(source, size)
    except BlockingIOError:
        return None
    except OSError as error:
        if error.errno != errno.EIO:  # which is how Linux ends a PTY
            raise
        return b""
