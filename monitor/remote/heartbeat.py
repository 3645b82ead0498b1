"""Ties a long command to the babysit that started it, however that or the network ends."""

import os
import select
import signal
import threading
from functools import cache

ASKED = "BABYSIT_ASKED"  # set for a babysit that another has started, so that it asks no host
FOLLOWING = "following"  # as its value: it ends when its input does
BEAT = 10.0


@cache
def asked() -> str | None:
    """It is taken out of the environment, for a channel's command may run babysit too."""
    return os.environ.pop(ASKED, None)


def hold() -> None:
    """End this process when its input ends, or falls silent."""

    def listen() -> None:
        while select.select([0], [], [], 4.5 * BEAT)[0] and os.read(0, 4096):
            pass
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=listen, daemon=True).start()


def end_with_reader() -> None:
    """End this process when nobody reads its output any more. For one whose input is its text."""

    def listen() -> None:
        output = select.poll()
        output.register(1, select.POLLHUP)
        output.poll()
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=listen, daemon=True).start()
