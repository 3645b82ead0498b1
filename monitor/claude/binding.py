"""Which run a Claude Code conversation is carrying. Its id is the only key, never a folder."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from monitor.errors import BabysitError
from monitor.support.files import write_private

VARIABLE = "BABYSITTER_SESSION_ID"


class Binding(NamedTuple):
    run: str  # its absolute path
    head: int = 0  # the journal's length at the last stop
    stalls: int = 0  # stops in a row at that length
    format: int = 1


def path(session: str | None) -> Path:
    if not session:
        raise BabysitError(
            "This Claude Code session's id is not known. Install the plugin "
            "(babysitter harness:install-plugin claude-code) and restart it, or give --session-id."
        )
    if not re.fullmatch(r"\w[\w-]{0,127}", session):
        raise BabysitError(f"{session!r} is not a session id.")
    folder = os.environ.get("BABYSITTER_STATE_DIR") or Path.home() / ".a5c/state"
    return Path(folder, f"{session}.bound")


def load(session: str) -> Binding | None:
    try:
        return Binding(**json.loads(path(session).read_bytes()))
    except FileNotFoundError:
        return None


def save(session: str | None, binding: Binding | None) -> None:
    if binding:
        write_private(path(session), json.dumps(binding._asdict()).encode())
    else:
        path(session).unlink(missing_ok=True)


def bind(session: str | None, run: Path) -> None:
    """A run has one conversation, so any other that had it lets go."""
    for other in path(session).parent.glob("*.bound"):
        with suppress(FileNotFoundError):  # its conversation has just let go
            if json.dumps(str(run)).encode() in other.read_bytes():
                other.unlink()
    save(session, Binding(str(run)))
