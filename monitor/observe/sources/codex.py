"""Codex's transcripts: `sessions/YYYY/MM/DD/rollout-TIME-ID.jsonl`."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from monitor.observe.sources.conversation import Conversation, Place, Turn, text_of
from monitor.observe.sources.database import rows
from monitor.observe.sources.jsonl import Transcript, first_record, transcripts_in

_THREADS = """
SELECT updated_at + 1, rollout_path FROM threads WHERE cwd = ? AND source NOT LIKE '%subagent%'
ORDER BY updated_at DESC LIMIT 200
"""


def listed(place: Place) -> list[tuple[float, str]]:
    if indexes := sorted(place.home.glob("state_*.sqlite")):
        return [(when, path) for when, path in rows(indexes[-1], _THREADS, str(place.folder))]
    latest = sorted(transcripts_in(place.home.glob("sessions/*/*/*")))[-200:]
    return [(when, path) for when, path in latest if _folder_of(path) == str(place.folder)]


def follow(location: str, reach: int) -> Transcript:
    return Transcript(location, lambda: _take, Path(location).stem[-36:], reach)


@lru_cache(1024)
def _folder_of(path: str) -> object:
    about = first_record(path).get("payload")
    is_main = isinstance(about, dict) and not isinstance(about.get("source"), dict)
    return about.get("cwd") if is_main and about else None


def _take(state: Conversation, record: dict[str, Any]) -> None:
    event = record.get("payload") or {}
    match record.get("type"), event.get("type"):
        case "session_meta", _:
            state.version = event.get("cli_version", "")
        case "turn_context", _:
            state.mode = (event.get("sandbox_policy") or {}).get("type")
        case "event_msg", "task_started":
            state.goes_on()
        case "event_msg", "user_message":
            state.asked(event["message"], record.get("timestamp"))
        case "event_msg", "item_completed" if event["item"].get("type") == "UserMessage":
            state.asked(text_of(event["item"]["content"]), record.get("timestamp"))
        case "event_msg", "item_completed" if event["item"].get("type") == "SubAgentActivity":
            helper, kind = {str(event["item"]["agent_path"])}, event["item"]["kind"]
            if kind != "interacted":
                state.helpers = (
                    state.helpers | helper if kind == "started" else state.helpers - helper
                )
        case "response_item", "message" if event.get("role") == "assistant":
            state.speaking = False  # what came before was commentary
            state.said(text_of(event["content"]))
        case "response_item", "function_call" | "custom_tool_call":
            state.called(event["call_id"], _arguments(event.get("arguments") or event["input"]))
        case "response_item", "function_call_output" | "custom_tool_call_output":
            if event.get("call_id") == state.call:
                state.goes_on()
        case "event_msg", "turn_aborted":
            state.ended(Turn.INTERRUPTED)
        case "event_msg", "task_complete":
            if not state.answered:
                state.said(event.get("last_agent_message") or "")
            error = (event.get("error") or {}).get("message", "")
            state.ended(Turn.FAILED if error else Turn.FINISHED, error)


def _arguments(source: str) -> dict[str, str]:
    """From JSON, or from a script that makes one call."""
    commands = re.findall(r"""\b(?:cmd|command)"?: ?("(?:[^"\\]|\\.)*+")""", source)
    with suppress(ValueError):
        (command,) = commands
        return {"command": msgspec.json.decode(command)}
    return {}
