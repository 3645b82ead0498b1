"""The user's own terminal, while a wrapped command has the use of it."""

import fcntl
import os
import select
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

DEFAULT_SIZE = (24, 80)
_MOST_WAITING = 4095


def size() -> tuple[int, int]:
    for descriptor in (1, 0, 2):
        with suppress(termios.error, OSError):
            if all(found := termios.tcgetwinsize(descriptor)):
                return found
    return DEFAULT_SIZE


def waiting_lines(descriptor: int) -> bytes:
    """Take the input that can be read now, as the keys that made it."""
    keys = b""
    with suppress(OSError, termios.error):
        mode = termios.tcgetattr(descriptor)
        while len(keys) < _MOST_WAITING and select.select((descriptor,), (), (), 0)[0]:
            keys += (line := os.read(descriptor, _MOST_WAITING))
            if mode[tty.LFLAG] & termios.ICANON and not line.endswith(b"\n"):
                keys += mode[tty.CC][termios.VEOF]
            elif not line:
                break
    return keys


@contextmanager
def without_echo(descriptor: int) -> Iterator[None]:
    mode = termios.tcgetattr(descriptor)
    quiet = [*mode[: tty.LFLAG], mode[tty.LFLAG] & ~termios.ECHO, *mode[tty.LFLAG + 1 :]]
    termios.tcsetattr(descriptor, termios.TCSANOW, quiet)
    try:
        yield
        select.select((descriptor,), (), (), 0)  # Linux takes in what was written at this call
    finally:
        termios.tcsetattr(descriptor, termios.TCSANOW, mode)


class Terminal:
    def __init__(self, descriptor: int | None) -> None:
        self.descriptor = descriptor
        self._saved: list[Any] | None = None

    @property
    def taken(self) -> bool:
        return self._saved is not None

    def mode(self) -> list[Any] | None:
        """None if there is no terminal, or we are a background job, which must leave it alone."""
        if self.descriptor is None:
            return None
        with suppress(OSError):  # not our controlling terminal, so no job control applies
            if os.tcgetpgrp(self.descriptor) != os.getpgrp():
                return None
        try:
            return termios.tcgetattr(self.descriptor)
        except termios.error:
            return None

    def take(self) -> bytes:
        """Pass every key on as a byte. Returns what had been typed, and so echoed, already."""
        if self.taken or self.descriptor is None or (saved := self.mode()) is None:
            return b""
        self._saved, typed = saved, waiting_lines(self.descriptor)
        with suppress(termios.error):
            tty.setraw(self.descriptor, termios.TCSANOW)
        return typed + waiting_lines(self.descriptor)

    def give_back(self, unread: bytes = b"") -> None:
        """With keys that are to be there for the next reader, where the system allows that."""
        saved, self._saved = self._saved, None
        if self.descriptor is None or self.mode() is None:
            return
        with suppress(termios.error, OSError):
            unread += waiting_lines(self.descriptor) if unread else b""
            if saved:
                termios.tcsetattr(self.descriptor, termios.TCSANOW, saved)
            with without_echo(self.descriptor) if unread else nullcontext():
                for key in unread[:_MOST_WAITING]:
                    fcntl.ioctl(self.descriptor, termios.TIOCSTI, bytes([key]))
