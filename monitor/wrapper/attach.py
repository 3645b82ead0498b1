"""Joins a running session from another terminal."""

import os
import select
import signal
import sys
from contextlib import suppress

from monitor.errors import BabysitError
from monitor.wrapper import client, reading, terminal
from monitor.wrapper.log import LogReader
from monitor.wrapper.sessions import Session

LEAVE = b"\x1d"  # Ctrl-]


def attach(session: Session) -> None:
    """Until Ctrl-] or the command's end."""
    ours, size = terminal.Terminal(0), terminal.size()
    client.ask(session, "resize", size=size)
    with LogReader(session.folder) as log:
        offset = log.start_of_last(size[0], log.end - (1 << 20), log.end)
    for number in (signal.SIGTERM, signal.SIGHUP):  # unwind, so that the terminal is restored
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    early = ours.take()
    try:
        for data in reading.follow(session.folder, offset):
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
            keys, leaving = b"", False
            if early or select.select((0,), (), (), 0)[0]:
                typed, early = early or os.read(0, 1024), b""
                keys, leaving = typed.partition(LEAVE)[0], LEAVE in typed or not typed
            with suppress(BabysitError):  # it has just ended, which `follow` will notice
                if keys:
                    client.ask(
                        session, "send", text=keys.decode(errors="surrogateescape"), newline=False
                    )
                if size != (size := terminal.size()):
                    client.ask(session, "resize", size=size)
            if leaving:
                return
    finally:
        ours.give_back()
