"""Hears of output on panes' terminals, through Linux's inotify. It is a hint, and can miss some."""

import sys
from contextlib import suppress

from monitor.tmux.panes import Pane

AVAILABLE = sys.platform == "linux"
_TERMINALS = "/dev/pts"


class Waker:
    """Each pane wakes it once, until `listen` is called again, so a flood costs nothing."""

    def __init__(self) -> None:
        """Raises OSError on another system, or if the kernel has no instance left."""
        if not AVAILABLE:
            raise OSError("waking needs inotify")
        from inotify_simple import INotify, flags

        self._inotify, self._once = INotify(), flags.MODIFY | flags.ONESHOT
        self._keys: dict[int, str] = {}  # by watch
        self._new_terminals = None
        with suppress(OSError):
            self._new_terminals = self._inotify.add_watch(_TERMINALS, flags.CREATE)

    def fileno(self) -> int:
        return int(self._inotify.fileno())

    def close(self) -> None:
        self._inotify.close()

    def listen(self, pane: Pane) -> bool:
        """False if a live pane cannot be heard, as when the kernel has no watch left."""
        if not pane.dead:  # its terminal may be another's by now
            try:
                self._keys[self._inotify.add_watch(pane.tty, self._once)] = pane.key
            except OSError as error:
                return isinstance(error, FileNotFoundError)
        return True

    def read(self) -> tuple[list[str], bool]:
        """The keys of panes that wrote or closed, and whether a terminal was made anywhere."""
        watches = [event.wd for event in self._inotify.read(timeout=0)]
        keys = [self._keys.pop(watch) for watch in watches if watch in self._keys]
        return keys, self._new_terminals in watches
