"""Claude Code's transcripts: `projects/FOLDER/ID.jsonl`."""

from pathlib import Path
from typing import Any

from monitor.observe.sources.claude_status import file_of, status_of
from monitor.observe.sources.conversation import Conversation, Named, Place, Turn, text_of
from monitor.observe.sources.jsonl import Transcript, dashed, transcripts_in

NAMES_CHEAPLY = True
status_file = file_of
_NOT_TYPED = ("<command-", "<local-command", "<bash-", "<task-notification", "<system-reminder")


def named(place: Place) -> Named | None:
    """Versions that write no status do not rewrite the id after /clear."""
    status = status_of(place)
    if status is None:
        return None
    name, projects = f"{Path(status.session_id or '').name}.jsonl", place.home / "projects"
    path = projects / dashed(Path(status.cwd or place.folder)) / name
    if status.prompted_at and not path.exists():  # a long name is shortened, and /resume moves
        path = next(projects.glob(f"*/{name}"), path)
    return Named(str(path), status.status is not None, status if status.status else None)


def listed(place: Place) -> list[tuple[float, str]]:
    found = transcripts_in([f"{place.home}/projects/{dashed(place.folder)}"])
    return [(written, path) for written, path in found if "/agent-" not in path[-60:]]


def follow(location: str, reach: int) -> Transcript:
    return Transcript(location, lambda: _take, Path(location).stem, reach)


def _take(state: Conversation, record: dict[str, Any]) -> None:
    if record.get("isSidechain") or record.get("isMeta") or record.get("isCompactSummary"):
        return
    state.mode = record.get("permissionMode", state.mode)
    state.version = record.get("version", state.version)
    match record.get("type"):
        case "user":
            _user(state, record["message"]["content"], record.get("timestamp"))
        case "assistant":
            _assistant(state, record["message"], record.get("isApiErrorMessage"))
        case "ai-title":
            state.title = state.title if state.named else str(record["aiTitle"])
        case "custom-title":
            state.title, state.named = str(record["customTitle"]), True
        case "last-prompt":
            state.prompt = state.prompt or str(record.get("lastPrompt") or "")


def _user(state: Conversation, content: Any, at: str | None) -> None:
    if isinstance(content, list) and any(part.get("type") == "tool_result" for part in content):
        if any(part.get("tool_use_id") == state.call for part in content):
            state.goes_on()
    elif (text := text_of(content)).startswith("[Request interrupted by user"):
        state.ended(Turn.INTERRUPTED)
    elif text.startswith(_NOT_TYPED):
        state.speaking = False
    else:
        state.asked(text, at)
        state.records_every_end = False


def _assistant(state: Conversation, message: dict[str, Any], failed: object) -> None:
    content = message["content"]
    if failed:
        state.ended(Turn.FAILED, text_of(content))
        return
    if message.get("model") == "<synthetic>" and text_of(content) == "No response requested.":
        return
    state.said(text_of(content))
    for part in content if isinstance(content, list) else ():
        if part.get("type") == "tool_use":
            state.called(part["id"], part.get("input"))
    # Each block of a message is a record, and they all bear its reason to stop.
    reason = message.get("stop_reason")
    if state.speaking and reason in (None, "end_turn", "stop_sequence", "refusal"):
        state.turn = Turn.FINISHED if reason else None  # early versions give none
    else:
        state.turn = Turn.RUNNING
