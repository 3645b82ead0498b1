"""Gemini CLI's transcripts: `tmp/PROJECT/chats/session-TIME-ID.jsonl`."""

from collections import deque
from typing import Any

from monitor.observe.sources.conversation import Conversation, Place, Turn, text_of
from monitor.observe.sources.jsonl import Transcript, first_record, transcripts_in
from monitor.support.files import json_in

_NOT_TYPED = ("<session_context>", "User has manually exited Plan Mode", "System: ", "/")
_OVER = ("success", "error", "cancelled")


def listed(place: Place) -> list[tuple[float, str]]:
    projects = json_in(place.home / "projects.json").get("projects")
    name = projects.get(str(place.folder)) if isinstance(projects, dict) else None
    return transcripts_in([place.home / "tmp" / name / "chats"]) if isinstance(name, str) else []


def follow(location: str, reach: int) -> Transcript:
    return Transcript(location, _Reader, str(first_record(location).get("sessionId", "")), reach)


class _Reader:
    """A record can amend the message that has its id, or take back all since an earlier one."""

    def __init__(self) -> None:
        self._answers: deque[tuple[str, str]] = deque(maxlen=64)  # before each message

    def __call__(self, state: Conversation, record: dict[str, Any]) -> None:
        if "$set" in record:
            state.title = str(record["$set"].get("summary") or state.title)
            for message in record["$set"].get("messages", ()):
                self(state, message)
        elif "$rewindTo" in record:
            state.answer = dict(self._answers).get(record["$rewindTo"], "")
            state.answered = False
            state.ended(Turn.INTERRUPTED)
        elif "type" in record:
            known = [id_ for id_, _ in self._answers]
            if record["id"] not in known:
                self._answers.append((record["id"], state.answer))
            if record["id"] not in known[:-1]:
                _message(state, record)


def _message(state: Conversation, message: dict[str, Any]) -> None:
    text = text_of(message.get("content"))
    match message["type"]:
        case "user" if text and not text.startswith(_NOT_TYPED):
            state.asked(text, message.get("timestamp"))
        case "gemini":
            state.replied(text)
            for call in message.get("toolCalls") or ():
                if call.get("status") not in _OVER:
                    state.called(call["id"], call.get("args"))
                    break
                state.goes_on()
        case "error":
            state.ended(Turn.FAILED, text)
        case "info" if text.startswith("Request cancelled"):
            state.ended(Turn.INTERRUPTED)
