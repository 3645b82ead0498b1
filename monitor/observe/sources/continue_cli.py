"""Continue's conversations: `sessions/ID.json`."""

from functools import partial
from pathlib import Path

from monitor.observe.sources.conversation import Conversation, Place, text_of
from monitor.observe.sources.jsonl import transcripts_in
from monitor.observe.sources.reread import Reread, document


def listed(place: Place) -> list[tuple[float, str]]:
    index = document(place.home / "sessions/sessions.json", 1 << 24)
    own = {each["sessionId"] for each in index if each["workspaceDirectory"] == str(place.folder)}
    return [
        each
        for each in transcripts_in([place.home / "sessions"], ".json")
        if Path(each[1]).stem in own
    ]


def follow(location: str, reach: int) -> Reread:
    return Reread((location,), partial(_read, location, reach))


def _read(location: str, reach: int) -> Conversation:
    """It does not record how a turn ended."""
    saved = document(location, reach)
    state = Conversation(location, Path(location).stem)
    for message in (entry["message"] for entry in saved["history"]):
        if message["role"] == "user":
            state.asked(text_of(message["content"]))
        elif message["role"] == "assistant":
            state.replied(text_of(message["content"]))
    state.turn = None
    return state
