"""Finds every process of a wrapped command."""

import os
from contextlib import suppress

import psutil

from monitor.support.process_table import members_of
from monitor.wrapper import sessions


class Members:
    def __init__(self, leader: int, session_id: str, *, own_session: bool) -> None:
        self._leader, self._id, self._own_session = leader, session_id, own_session
        self._known: set[psutil.Process] = set()  # a child is an orphan once its parent has ended

    def signal(self, number: int) -> bool:
        """Returns whether there was any."""
        found = False
        for process in self._find():
            with suppress(psutil.Error):
                if process.status() != psutil.STATUS_ZOMBIE:
                    process.send_signal(number)
                    found = True
        return found

    def _find(self) -> set[psutil.Process]:
        if not self._own_session:
            with suppress(psutil.Error):
                self._known.update(psutil.Process(self._leader).children(recursive=True))
        ours = {self._leader, os.getpid()}
        for pid in set(members_of(self._leader if self._own_session else os.getsid(0))) - ours:
            with suppress(psutil.Error, OSError):
                if self._own_session or self._is_marked(psutil.Process(pid)):
                    self._known.add(psutil.Process(pid))
        return self._known

    def _is_marked(self, process: psutil.Process) -> bool:
        """The caller may have set the variable too, as a default for `-s`."""
        same_group = os.getpgid(process.pid) == os.getpgrp()
        marked = process.environ().get(sessions.VARIABLE) == self._id
        return same_group and marked and os.environ.get(sessions.VARIABLE) != self._id
