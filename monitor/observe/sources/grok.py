"""Grok Build's transcripts: `sessions/FOLDER/ID/updates.jsonl`."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from monitor.observe.process_facts import family
from monitor.observe.sources.conversation import DAMAGE, Conversation, Named, Place, Turn, text_of
from monitor.observe.sources.jsonl import Transcript
from monitor.observe.sources.reread import document

_ENDINGS = {"cancelled": Turn.INTERRUPTED, "error": Turn.FAILED}


def named(place: Place) -> Named | None:
    pids = set(family(place.pid))
    with suppress(*DAMAGE, OSError):
        (own,) = (
            s for s in document(place.home / "active_sessions.json", 1 << 20) if s["pid"] in pids
        )
        if datetime.fromisoformat(own["opened_at"]).timestamp() >= place.started:
            folder = place.home / "sessions" / quote(own["cwd"], safe="")
            return Named(str(folder / Path(own["session_id"]).name / "updates.jsonl"))
    return None


def follow(location: str, reach: int) -> Transcript:
    return Transcript(location, lambda: _take, Path(location).parent.name, reach)


def _take(state: Conversation, record: dict[str, Any]) -> None:
    update = record["params"].get("update") or {}
    match update.get("sessionUpdate"):
        case "user_message_chunk":
            state.asked(text_of([update["content"]]), record["timestamp"] + 1)
        case "agent_message_chunk":
            state.said(text_of([update["content"]]), apart="")
        case "tool_call":
            state.called(update["toolCallId"], update.get("rawInput"))
        case "tool_call_update" if update.get("status") in ("completed", "failed"):
            state.goes_on()
        case "retry_state":
            state.error = str(update.get("message", ""))
        case "turn_completed":
            ending = _ENDINGS.get(update["stop_reason"], Turn.FINISHED)
            state.ended(ending, state.error * (ending is Turn.FAILED))
