"""The owner's end of the control socket. It never waits, so no caller can hold the command up."""

import json
import select
import socket
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from monitor.wrapper.client import NAME, TIMEOUT, reach

MAX_REQUEST = 2 << 20
AT_ONCE = 32  # more callers wait to be accepted
_LAST_WORD = 0.05


class Caller:
    """It is heard until its line has come, then waits for its reply, and then is sent that."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setblocking(False)
        self.connection, self.deadline = connection, time.monotonic() + TIMEOUT
        self.heard: bytearray | None = bytearray()
        self.unsent = b""

    def answer(self, data: object) -> None:
        self._reply({"ok": True, "data": data})

    def refuse(self, why: str) -> None:
        self._reply({"ok": False, "error": why, "data": None})

    def hear(self) -> dict[str, Any] | None:
        """The request, once it is whole."""
        assert self.heard is not None
        self.heard += (data := self.connection.recv(1 << 16))
        if data and b"\n" not in data and len(self.heard) < MAX_REQUEST:
            return None
        line, self.heard = self.heard.partition(b"\n")[0], None
        if self._has_left():  # perhaps while we were suspended, and was told that we did nothing
            raise ConnectionError
        if len(line) >= MAX_REQUEST:
            self.refuse(f"The request is over {MAX_REQUEST >> 20} MiB.")
            return None
        with suppress(ValueError, RecursionError, MemoryError):
            if isinstance(request := json.loads(line), dict):
                return request
        self.refuse("The request is not a JSON object.")
        return None

    def _reply(self, reply: dict[str, object]) -> None:
        self.unsent, self.deadline = json.dumps(reply).encode() + b"\n", time.monotonic() + TIMEOUT

    def _has_left(self) -> bool:
        poller = select.poll()
        poller.register(self.connection, select.POLLOUT)
        return any(flags & select.POLLHUP for _, flags in poller.poll(0))


class ControlServer:
    """Only its owner can enter the session's folder, and so only its owner can connect."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / NAME
        self._path.unlink(missing_ok=True)
        self._socket = socket.socket(socket.AF_UNIX)
        reach(folder, self._socket.bind)
        self._path.chmod(0o600)
        self._socket.listen(128)
        self._socket.setblocking(False)
        self._callers: dict[int, Caller] = {}

    @property
    def busy(self) -> bool:
        return bool(self._callers)

    def interests(self) -> tuple[list[int], list[int]]:
        """What to wait on, for reading and for writing."""
        readers = [fd for fd, caller in self._callers.items() if caller.heard is not None]
        readers += [self._socket.fileno()] * (len(self._callers) < AT_ONCE)
        return readers, [fd for fd, caller in self._callers.items() if caller.unsent]

    def requests(
        self, readable: list[int], writable: list[int]
    ) -> Iterator[tuple[Caller, dict[str, Any]]]:
        for fd, caller in list(self._callers.items()):
            request, over = None, time.monotonic() > caller.deadline
            try:
                if fd in readable:
                    request = caller.hear()
                elif fd in writable:
                    caller.unsent = caller.unsent[caller.connection.send(caller.unsent) :]
                    over = over or not caller.unsent
            except OSError as error:
                over = over or not isinstance(error, BlockingIOError)
            if request is not None:
                yield caller, request
            elif over:
                self._callers.pop(fd).connection.close()
        if self._socket.fileno() in readable:
            with suppress(OSError):
                connection, _ = self._socket.accept()
                self._callers[connection.fileno()] = Caller(connection)

    def close(self) -> None:
        with suppress(OSError):
            self._path.unlink()
        self._socket.close()

    def finish_replies(self) -> None:
        for caller in self._callers.values():
            with caller.connection as connection, suppress(OSError):
                connection.settimeout(_LAST_WORD)
                connection.sendall(caller.unsent)
