"""The user's own terminal, while a wrapped command has the use of it."""

import os
import termios
import tty
from contextlib import suppress
from typing import Any

DEFAULT_SIZE = (24, 80)


def size() -> tuple[int, int]:
    for descriptor in (1, 0, 2):
        with suppress(termios.error, OSError):
            if all(found := termios.tcgetwinsize(descriptor)):
                return found
    return DEFAULT_SIZE


class Terminal:
    """Standard input if it is a terminal. With piped input, that of standard output: a pager or a
    password prompt reads keys from there.
    """

    def __init__(self) -> None:
        self.descriptor = 0 if os.isatty(0) else None
        if self.descriptor is None and os.isatty(1):
            with suppress(OSError):
                self.descriptor = os.open("/dev/tty", os.O_RDWR)
        self._saved: list[Any] | None = None

    @property
    def exists(self) -> bool:
        return self.descriptor is not None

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

    def take(self) -> None:
        """Pass every key on as a byte."""
        if self.taken or self.descriptor is None or (saved := self.mode()) is None:
            return
        self._saved = saved
        with suppress(termios.error):
            tty.setraw(self.descriptor, termios.TCSANOW)
            if not os.isatty(1):  # the rest of the pipeline still prints lines here
                mode = termios.tcgetattr(self.descriptor)
                mode[tty.OFLAG] = saved[tty.OFLAG]
                termios.tcsetattr(self.descriptor, termios.TCSANOW, mode)

    def give_back(self) -> None:
        saved, self._saved = self._saved, None
        if saved and self.descriptor is not None and self.mode():
            with suppress(termios.error):
                termios.tcsetattr(self.descriptor, termios.TCSANOW, saved)
