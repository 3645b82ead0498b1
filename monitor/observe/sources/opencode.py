"""OpenCode's conversations, which share one SQLite file. A location is `PATH#ID`."""

from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from monitor.observe.sources.conversation import DAMAGE, Conversation, Place, Turn
from monitor.observe.sources.database import rows
from monitor.observe.sources.reread import Reread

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


def listed(place: Place) -> list[tuple[float, str]]:
    return [
        (written / 1000, f"{path}#{id_}")
        for path in place.home.glob(f"{place.home.name}*.db")
        for written, id_ in rows(path, _SESSIONS, str(place.folder))
    ]


def follow(location: str, reach: int) -> Reread:
    path = location.rpartition("#")[0]
    return Reread((path, f"{path}-wal"), partial(_read, location, reach // _BYTES_A_MESSAGE))


def _read(location: str, most: int) -> Conversation | None:
    state = _latest(location, 4)
    return _latest(location, most) if state and not (state.prompt and state.answer) else state


def _latest(location: str, count: int) -> Conversation | None:
    (path, _, id_), state = location.rpartition("#"), None
    for title, version, message, parts in rows(Path(path), _MESSAGES, id_, count):
        state = state or Conversation(location, id_, version=version)
        state.title = "" if title.startswith("New session - ") else title
        try:
            _take(state, msgspec.json.decode(message), msgspec.json.decode(parts))
        except DAMAGE:
            state.damaged = True
    return state


def _take(state: Conversation, message: dict[str, Any], parts: list[dict[str, Any]]) -> None:
    texts = [part["text"] for part in parts if part["type"] == "text" and not part.get("synthetic")]
    if message["role"] == "user":
        state.asked("\n".join(texts) or state.prompt, message["time"]["created"] / 1000)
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
