"""Asks a session through its control socket: one JSON line each way for each connection."""

import json
import os
import signal
import socket
from collections.abc import Callable
from contextlib import chdir, nullcontext, suppress
from pathlib import Path
from typing import Any

from monitor.errors import BabysitError
from monitor.wrapper.sessions import Session

NAME = "control.sock"
TIMEOUT = 10.0
_LONGEST_PATH = 100


def reach(folder: Path, action: Callable[[str], None]) -> None:
    """A socket's path may have about a hundred bytes, so a longer one is reached from inside."""
    path = str(folder / NAME)
    too_long = len(os.fsencode(path)) > _LONGEST_PATH
    with chdir(folder) if too_long else nullcontext():
        action(NAME if too_long else path)


def answers(session: Session) -> bool:
    with socket.socket(socket.AF_UNIX) as connection, suppress(OSError):
        connection.settimeout(1)
        reach(session.folder, connection.connect)
        return True
    return False


def ask(session: Session, op: str, **fields: object) -> Any:
    if not session.running:
        raise BabysitError(f"Session {session.id} is not running: its state is {session.label}.")
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(TIMEOUT)
            reach(session.folder, connection.connect)
            connection.sendall(json.dumps({"op": op, **fields}).encode() + b"\n")
            if op == "kill":  # it may be suspended by Ctrl-Z
                with suppress(OSError):
                    os.kill(session.meta["babysit_pid"], signal.SIGCONT)
            with connection.makefile("rb") as stream:
                reply = json.loads(stream.readline())
    except TimeoutError:
        raise BabysitError(f"Session {session.id} does not answer. Is it suspended?") from None
    except (OSError, ValueError) as error:
        raise BabysitError(
            f"Session {session.id} cannot be reached: it may have just ended."
        ) from error
    if not reply["ok"]:
        raise BabysitError(reply["error"])
    return reply["data"]
