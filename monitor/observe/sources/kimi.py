"""Kimi Code's transcripts: `sessions/FOLDER/ID/agents/main/wire.jsonl`."""

from pathlib import Path
from typing import Any

from monitor.observe.sources.conversation import Conversation, Named, Place, Turn, text_of
from monitor.observe.sources.jsonl import Transcript
from monitor.observe.sources.pid_files import latest_of

_ENDINGS = {"completed": Turn.FINISHED, "failed": Turn.FAILED}


def named(place: Place) -> Named | None:
    marks = place.home.glob(f"sessions/*/*/presence/{place.pid}-*.json")
    return latest_of(marks, place, "../agents/main/wire.jsonl")


def follow(location: str, reach: int) -> Transcript:
    return Transcript(location, lambda: _take, Path(location).parents[2].name, reach)


def _take(state: Conversation, record: dict[str, Any]) -> None:
    event = record.get("event") or {}
    match record.get("type"), event.get("type"):
        case "turn.prompt", _:
            state.asked(text_of(record["input"]), record["time"] / 1000)
        case _, "content.part":
            state.said(text_of([event["part"]]))
        case _, "tool.call":
            state.called(event["toolCallId"], event.get("args"))
        case _, "tool.result":
            state.goes_on()
        case "turn.ended", _:
            error = (record.get("error") or {}).get("message", "")
            state.ended(_ENDINGS.get(record["reason"], Turn.INTERRUPTED), error)
