"""The control socket: one JSON line each way for each connection."""

import json
import os
import select
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import chdir, nullcontext, suppress
from pathlib import Path
from typing import Any

from monitor.errors import BabysitError
from monitor.wrapper.sessions import Session

NAME = "control.sock"
MAX_REQUEST = 2 << 20
TIMEOUT = 10.0
_AT_ONCE = 32
_LONGEST_PATH = 100

Handler = Callable[[dict[str, Any]], Any]


def _reach(folder: Path, action: Callable[[str], None]) -> None:
    """A socket's path may have about a hundred bytes, so a longer one is reached from inside."""
    path = str(folder / NAME)
    too_long = len(os.fsencode(path)) > _LONGEST_PATH
    with chdir(folder) if too_long else nullcontext():
        action(NAME if too_long else path)


class Server:
    """Only its owner can enter the session's folder, and so only its owner can connect."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / NAME
        self._path.unlink(missing_ok=True)
        self.socket = socket.socket(socket.AF_UNIX)
        _reach(folder, self.socket.bind)
        self._path.chmod(0o600)
        self.socket.listen(128)
        self._threads: list[threading.Thread] = []

    def accept(self, handler: Handler) -> None:
        """Serve one caller on a thread, so that a slow one holds nothing up."""
        with suppress(OSError):
            connection, _ = self.socket.accept()
            self._threads = [thread for thread in self._threads if thread.is_alive()]
            if len(self._threads) >= _AT_ONCE:
                connection.close()
                return
            thread = threading.Thread(target=_serve, args=(connection, handler), daemon=True)
            self._threads.append(thread)
            thread.start()

    def close(self) -> None:
        with suppress(OSError):
            self._path.unlink()
        self.socket.close()

    def finish_replies(self) -> None:
        for thread in self._threads:
            thread.join(0.05)


def _serve(connection: socket.socket, handler: Handler) -> None:
    with connection, suppress(OSError):
        connection.settimeout(TIMEOUT)
        with connection.makefile("rb") as stream:
            line = stream.readline(MAX_REQUEST)
        poller = select.poll()
        poller.register(connection, select.POLLOUT)
        if any(flags & select.POLLHUP for _, flags in poller.poll(0)):
            return  # it gave up, perhaps while we were suspended, and was told that we did nothing
        try:
            if len(line) >= MAX_REQUEST:
                raise BabysitError(f"The request is over {MAX_REQUEST >> 20} MiB.")
            reply = {"ok": True, "data": handler(_parsed(line))}
        except BabysitError as error:
            reply = {"ok": False, "error": str(error), "data": None}
        connection.sendall(json.dumps(reply).encode() + b"\n")


def _parsed(line: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(request := json.loads(line), dict):
            return request
    raise BabysitError("The request is not a JSON object.")


def answers(session: Session) -> bool:
    with socket.socket(socket.AF_UNIX) as connection, suppress(OSError):
        connection.settimeout(1)
        _reach(session.folder, connection.connect)
        return True
    return False


def ask(session: Session, op: str, **fields: object) -> Any:
    if not session.running:
        raise BabysitError(f"Session {session.id} is not running: its state is {session.label}.")
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(TIMEOUT)
            _reach(session.folder, connection.connect)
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
