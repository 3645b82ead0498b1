"""The folders in ~/.babysit/sessions: making one, finding one, and reading how it stands."""

import json
import os
import re
import shlex
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from monitor.errors import BabysitError, UnknownNameError
from monitor.support import locks
from monitor.support.files import private_folder, write_private

LATEST = "latest"
VARIABLE = "BABYSIT_SESSION_ID"
_ID = re.compile(r"(?!\.+$)[A-Za-z0-9_.-]{1,100}")
_UNFINISHED = ("starting", "running")


class Session(NamedTuple):
    id: str
    meta: dict[str, Any]
    status: dict[str, Any]
    alive: bool  # whether its owner is
    changed: float

    @property
    def folder(self) -> Path:
        return root() / self.id

    @property
    def command(self) -> str:
        return shlex.join(self.meta["cmd"])

    @property
    def unfinished(self) -> bool:
        return self.status["state"] in _UNFINISHED

    @property
    def running(self) -> bool:
        return self.unfinished and self.alive

    @property
    def label(self) -> str:
        state, code = self.status["state"], self.status.get("exit_code")
        if self.unfinished and not self.alive:
            return "dead"
        return f"exit:{code}" if state == "exited" and code is not None else str(state)


def root() -> Path:
    return Path.home() / ".babysit" / "sessions"


def stamp() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def load(id_: str) -> Session | None:
    """None if there is no such session, or its meta.json cannot be read."""
    folder = root() / id_
    meta = _read(folder / "meta.json") if _ID.fullmatch(id_) else {}
    command = meta.get("cmd")
    if not isinstance(command, list) or not all(isinstance(word, str) for word in command):
        return None
    alive = locks.is_held(folder)  # first, or a session that ends just now would look dead
    status = {"state": "starting", "child_pid": None, "exit_code": None, "last_change": None}
    try:
        changed = (folder / "status.json").stat().st_mtime
    except OSError:
        changed = 0
    return Session(id_, meta, status | _read(folder / "status.json"), alive, changed)


def every() -> list[Session]:
    """The latest change first."""
    try:
        ids = [path.name for path in root().iterdir()]
    except OSError:
        return []
    return sorted(filter(None, map(load, ids)), key=lambda session: -session.changed)


def find(name: str) -> Session | None:
    """By id, else as `latest`, else by the name that it was given."""
    return load(name) or next((s for s in every() if name in (LATEST, s.meta.get("name"))), None)


def require(name: str) -> Session:
    if session := find(name):
        return session
    if name == LATEST:
        raise UnknownNameError("There are no sessions. Start one with: babysit -- COMMAND")
    raise UnknownNameError(f"No session is named {name!r}. `babysit list` shows them.")


def create(id_: str | None, name: str | None, command: list[str], max_log: int) -> tuple[str, int]:
    """A new session, and the descriptor whose holder owns it."""
    if id_ is not None and (not _ID.fullmatch(id_) or id_ == LATEST or id_.startswith("-")):
        raise BabysitError(
            f"{id_!r} cannot be an id: use up to 100 letters, digits, -, _ and dots."
        )
    if name is not None and any(name in (s.id, s.meta.get("name")) for s in every()):
        raise BabysitError(f"Another session is named {name!r}.")
    try:
        for folder in (root().parent, root()):
            private_folder(folder)
        id_ = _reserve(id_)
        ownership = own(id_)
        meta = {"id": id_, "name": name, "cmd": command, "babysit_pid": os.getpid()}
        write_meta(id_, meta | {"started_at": stamp(), "cwd": str(Path.cwd()), "max_log": max_log})
    except OSError as error:
        raise BabysitError(f"Cannot make a session in {root()}: {error.strerror}.") from error
    return id_, ownership


def own(id_: str) -> int:
    """The kernel holds this lock until its last holder ends, so a reused pid cannot fake it."""
    try:
        return locks.take(root() / id_, 1)
    except TimeoutError:
        raise BabysitError(f"Session {id_} is in use.") from None


def write_meta(id_: str, meta: dict[str, Any]) -> None:
    write_private(root() / id_ / "meta.json", json.dumps(meta).encode())


def write_status(id_: str, status: dict[str, Any]) -> None:
    """Never fails, because a full disk must not end the command."""
    path, data = root() / id_ / "status.json", json.dumps(status).encode().ljust(255) + b"\n"
    try:
        write_private(path, data)
    except OSError:
        # There is no room for a second copy, but the first has the same length.
        with suppress(OSError), path.open("r+b", buffering=0) as file:
            file.write(data)


def _reserve(id_: str | None) -> str:
    for attempt in range(100):
        chosen = id_ or os.urandom(2 + attempt // 5).hex()
        with suppress(FileExistsError):
            (root() / chosen).mkdir(mode=0o700)
            return chosen
        if id_:
            break
    raise BabysitError(f"Session {id_} exists. Restart it, prune it, or choose another id.")


def _read(path: Path) -> dict[str, Any]:
    try:
        value = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
