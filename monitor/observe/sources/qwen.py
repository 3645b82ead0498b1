"""Qwen Code's transcripts: `projects/FOLDER/chats/ID.jsonl`."""

from pathlib import Path
from typing import Any

from msgspec.structs import replace

from monitor.observe.process_facts import family
from monitor.observe.sources.conversation import Conversation, Named, Place, Turn, text_of
from monitor.observe.sources.jsonl import Transcript, dashed, transcripts_in
from monitor.support.files import json_in

_TELEMETRY_REACH = 1 << 17


def named(place: Place) -> Named | None:
    """Recent versions keep `sessions/PID.json`. One that is older than the process is another's."""
    if not (place.home / "sessions").is_dir():
        return None
    for pid in family(place.pid):
        about = json_in(place.home / "sessions" / f"{pid}.json")
        id_, started = about.get("sessionId"), about.get("startedAt")
        if isinstance(id_, str) and isinstance(started, int) and started / 1000 >= place.started:
            return Named(str(_chats(place) / f"{Path(id_).name}.jsonl"))
    return None


def listed(place: Place) -> list[tuple[float, str]]:
    return transcripts_in([_chats(place)])


class _Chat:
    """Recent versions record a failed request only in `ID.telemetry.json`."""

    def __init__(self, location: str, reach: int) -> None:
        path = Path(location)
        self._said = Transcript(location, lambda: _take, path.stem, reach)
        beside = str(path.with_suffix(".telemetry.json"))
        self._requests = Transcript(beside, lambda: _take_request, path.stem, _TELEMETRY_REACH)

    def read(self) -> Conversation | None:
        said = self._said.read()
        latest = self._requests.read() if said and said.turn is Turn.RUNNING else None
        if not (said and latest and latest.turn is Turn.FAILED):
            return said
        is_this_turns = str(latest.asked_at) >= str(said.asked_at)
        return replace(said, turn=Turn.FAILED, error=latest.error) if is_this_turns else said


def follow(location: str, reach: int) -> _Chat:
    return _Chat(location, reach)


def _chats(place: Place) -> Path:
    return place.home / "projects" / dashed(place.folder) / "chats"


def _take(state: Conversation, record: dict[str, Any]) -> None:
    if record.get("isSidechain"):
        return
    parts, details = (record.get("message") or {}).get("parts"), record.get("systemPayload") or {}
    state.version = record.get("version", state.version)
    state.mode = (record.get("executionContext") or {}).get("approvalMode", state.mode)
    match record.get("type"), record.get("subtype"):
        case "user", None:
            state.asked(text_of(parts), record.get("timestamp"))
            state.records_every_end = False
        case "assistant", _:
            state.replied(text_of(parts))
            for call in (part["functionCall"] for part in parts or () if "functionCall" in part):
                state.called(call.get("id") or record["uuid"], call.get("args"))
        case "tool_result", _:
            cancelled = (record.get("toolCallResult") or {}).get("status") == "cancelled"
            state.ended(Turn.INTERRUPTED if cancelled else Turn.RUNNING)
        case "system", "custom_title":
            state.title = str(details.get("customTitle") or "")
        case "system", "ui_telemetry":
            _take_request(state, record)


def _take_request(state: Conversation, record: dict[str, Any]) -> None:
    event = (record.get("systemPayload") or {}).get("uiEvent") or {}
    prompt = event.get("prompt_id", event.get("promptId", ""))
    if "########" not in prompt or "subagent_name" in event:  # not a request of the turn itself
        return
    if event.get("phase") == "started":
        state.goes_on()
    elif event.get("event.name") == "qwen-code.api_error":
        state.ended(Turn.FAILED, event.get("error_message", ""))
        state.asked_at = event.get("event.timestamp", state.asked_at)
