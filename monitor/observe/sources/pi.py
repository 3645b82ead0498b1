"""The transcripts of Pi and Oh My Pi: `sessions/FOLDER/TIME_ID.jsonl`."""

import glob
from functools import lru_cache
from pathlib import Path
from typing import Any

from monitor.observe.sources.conversation import Conversation, Place, Turn, text_of
from monitor.observe.sources.jsonl import Transcript, first_record, transcripts_in

_ENDINGS = {"aborted": Turn.INTERRUPTED, "error": Turn.FAILED}


def listed(place: Place) -> list[tuple[float, str]]:
    """The two write a folder's name differently, but both end it in the folder's own."""
    names = place.home.glob(f"sessions/*{glob.escape(place.folder.name)}*")
    return [each for each in transcripts_in(names) if _folder_of(each[1]) == str(place.folder)]


def follow(location: str, reach: int) -> Transcript:
    return Transcript(location, lambda: _take, Path(location).stem.rpartition("_")[2], reach)


@lru_cache(1024)
def _folder_of(path: str) -> object:
    return first_record(path, having="cwd").get("cwd")


def _take(state: Conversation, record: dict[str, Any]) -> None:
    if record.get("type") in ("title", "title_change"):
        state.title = str(record["title"])
    message = record.get("message") or {}
    match message.get("role"):
        case "user":
            state.asked(text_of(message["content"]), record.get("timestamp"))
        case "toolResult":
            state.goes_on()
        case "assistant":
            state.replied(text_of(message.get("content")))
            for part in message.get("content") or ():
                if part["type"] == "toolCall":
                    state.called(part["id"], part.get("arguments"))
            if ending := _ENDINGS.get(message.get("stopReason", "")):
                state.ended(ending, message.get("errorMessage", "") * (ending is Turn.FAILED))
