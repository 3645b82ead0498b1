"""OpenCode's conversations, which share one SQLite file. A location is `PATH#ID`."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from monitor.observe.sources.conversation import Conversation, Place, Turn
from monitor.observe.sources.database import rows

_SESSIONS = """
SELECT max(time_updated, coalesce(
    (SELECT max(time_created) FROM message WHERE session_id = session.id), 0)), id
FROM session WHERE directory = ? AND parent_id IS NULL ORDER BY time_updated DESC LIMIT 200
"""
# Of a part, not a tool's output, which can be large.
_MESSAGES = """
SELECT session.title, session.version, latest.data, (
    SELECT json_group_array(json(json_remove(data, '$.state.output', '$.state.metadata')))
    FROM (SELECT data FROM part WHERE message_id = latest.id ORDER BY id))
FROM session, (
    SELECT id, time_created, data FROM message WHERE session_id = ?1
    ORDER BY time_created DESC, id DESC LIMIT ?2) AS latest
WHERE session.id = ?1
    AND (session.revert IS NULL OR latest.id < json_extract(session.revert, '$.messageID'))
ORDER BY latest.time_created, latest.id
"""
_BYTES_A_MESSAGE = 1 << 15


def named(place: Place) -> None:
    """No file names a process."""


def listed(place: Place) -> list[tuple[float, str]]:
    return [
        (written / 1000, f"{path}#{id_}")
        for path in place.home.glob(f"{place.home.name}*.db")
        for written, id_ in rows(path, _SESSIONS, str(place.folder))
    ]


def follow(location: str, reach: int) -> "_Session":
    return _Session(location, reach)


class _Session:
    def __init__(self, location: str, reach: int) -> None:
        self._location, self._most = location, reach // _BYTES_A_MESSAGE
        self._path, _, self._id = location.rpartition("#")
        self._stamp: list[tuple[int, int]] | None = None
        self._state: Conversation | None = None

    def read(self) -> Conversation | None:
        stamp = []
        for suffix in ("", "-wal"):
            with suppress(OSError):
                status = os.stat(self._path + suffix)  # noqa: PTH116
                stamp.append((status.st_size, status.st_mtime_ns))
        if stamp != self._stamp or self._state is None:
            self._stamp, self._state = stamp, self._latest(4)
            if self._state and not (self._state.prompt and self._state.answer):
                self._state = self._latest(self._most)
        return self._state

    def _latest(self, count: int) -> Conversation | None:
        state = None
        for title, version, message, parts in rows(Path(self._path), _MESSAGES, self._id, count):
            state = state or Conversation(self._location, self._id, version=version)
            state.title = "" if title.startswith("New session - ") else title
            try:
                _take(state, msgspec.json.decode(message), msgspec.json.decode(parts))
            except (ValueError, AttributeError, TypeError, LookupError, RecursionError):
                state.damaged = True
        return state


def _take(state: Conversation, message: dict[str, Any], parts: list[dict[str, Any]]) -> None:
    texts = [part["text"] for part in parts if part["type"] == "text" and not part.get("synthetic")]
    if message["role"] == "user":
        state.asked("\n".join(texts) or state.prompt)
        return
    state.goes_on()
    if message.get("summary") is not True:
        state.said("\n\n".join(texts))
    calls = [part for part in parts if part["type"] == "tool"]
    waiting = [call for call in calls if call["state"]["status"] in ("pending", "running")]
    if error := message.get("error"):
        aborted = error["name"] == "MessageAbortedError"
        text = " ".join(str(error["data"].get(key, "")) for key in ("statusCode", "message"))
        state.ended(*((Turn.INTERRUPTED, "") if aborted else (Turn.FAILED, text.strip())))
    elif waiting:
        state.called(waiting[0]["callID"], waiting[0]["state"].get("input"))
    elif any(str(call["state"].get("error")).startswith("The user ") for call in calls):
        state.ended(Turn.INTERRUPTED)
    elif message["time"].get("completed") and message.get("finish") != "tool-calls":
        state.ended(Turn.FINISHED)
