"""Copilot CLI's transcripts: `session-state/ID/events.jsonl`, beside `inuse.PID.lock`."""

from pathlib import Path
from typing import Any

from monitor.observe.process_facts import family
from monitor.observe.sources.conversation import Conversation, Named, Place, Turn
from monitor.observe.sources.jsonl import Transcript
from monitor.observe.sources.pid_files import latest_of


def named(place: Place) -> Named | None:
    locks = (place.home.glob(f"session-state/*/inuse.{pid}.lock") for pid in family(place.pid))
    return latest_of((lock for each in locks for lock in each), place, "events.jsonl")


def follow(location: str, reach: int) -> Transcript:
    return Transcript(location, lambda: _take, Path(location).parent.name, reach)


def _take(state: Conversation, record: dict[str, Any]) -> None:
    data = record.get("data") or {}
    if record.get("agentId") or data.get("parentToolCallId"):  # a subagent's
        return
    match record.get("type"):
        case "user.message":
            state.asked(data["content"], record.get("timestamp"))
        case "assistant.turn_start" | "tool.execution_complete":
            state.goes_on()
        case "assistant.message":
            state.replied(data.get("content") or "")
            for call in data.get("toolRequests") or ():
                state.called(call["toolCallId"], call.get("arguments"))
        case "abort":
            state.ended(Turn.INTERRUPTED)
        case "session.error":
            state.ended(Turn.FAILED, data["message"])
