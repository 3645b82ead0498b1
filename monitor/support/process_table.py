"""Finds the processes of one session. psutil is imported late, for most commands never ask."""

import os
from contextlib import suppress

START_SLACK = 2.0  # a process's start time is known only to about a second


def members_of(session: int) -> list[int]:
    import psutil

    members = []
    for pid in psutil.pids():
        with suppress(OSError):
            if os.getsid(pid) == session:
                members.append(pid)
    return members
