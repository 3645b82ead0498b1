"""Hermes Agent's conversations, which share `state.db`. A location is `PATH#ID`."""

from functools import partial
from pathlib import Path

from monitor.observe.sources.conversation import Conversation, Place
from monitor.observe.sources.database import rows
from monitor.observe.sources.reread import Reread

_SESSIONS = """
SELECT coalesce((SELECT max(timestamp) FROM messages WHERE session_id = sessions.id), 0), id
FROM sessions WHERE cwd = ? ORDER BY started_at DESC LIMIT 200
"""
_MESSAGES = """
SELECT role, content FROM messages WHERE session_id = ? AND role != 'tool' ORDER BY id DESC LIMIT 60
"""


def listed(place: Place) -> list[tuple[float, str]]:
    path = place.home / "state.db"
    return [(when, f"{path}#{id_}") for when, id_ in rows(path, _SESSIONS, str(place.folder))]


def follow(location: str, reach: int) -> Reread:
    path = location.rpartition("#")[0]
    return Reread((path, f"{path}-wal"), partial(_read, location))


def _read(location: str) -> Conversation:
    """It does not record how a turn ended."""
    path, _, id_ = location.rpartition("#")
    state = Conversation(location, id_)
    for role, content in reversed(rows(Path(path), _MESSAGES, id_)):
        state.asked(content or "") if role == "user" else state.replied(content or "")
    state.turn = None
    return state
