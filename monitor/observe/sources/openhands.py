"""OpenHands' conversations: `conversations/ID/events/`, with a file for each event."""

from functools import lru_cache, partial
from pathlib import Path

from monitor.observe.sources.conversation import Conversation, Place, Turn, text_of
from monitor.observe.sources.reread import Reread, document

_EVENTS = 60


def listed(place: Place) -> list[tuple[float, str]]:
    folders = (path.parent for path in place.home.glob("conversations/*/base_state.json"))
    latest = sorted((folder.stat().st_mtime, folder) for folder in folders)[-200:]
    return [
        (when, str(folder)) for when, folder in latest if _folder_of(folder) == str(place.folder)
    ]


def follow(location: str, reach: int) -> Reread:
    return Reread((location, f"{location}/events"), partial(_read, location, reach))


@lru_cache(1024)
def _folder_of(conversation: Path) -> object:
    return document(conversation / "base_state.json", 1 << 24)["workspace"]["working_dir"]


def _read(location: str, reach: int) -> Conversation:
    state = Conversation(location, Path(location).name, records_every_end=False)
    for path in sorted(Path(location).glob("events/event-*.json"))[-_EVENTS:]:
        match event := document(path, reach):
            case {"kind": "MessageEvent", "source": "user"}:
                state.asked(text_of(event["llm_message"]["content"]), event.get("timestamp"))
            case {"kind": "MessageEvent"}:
                state.replied(text_of(event["llm_message"]["content"]))
            case {"kind": "ActionEvent", "tool_name": "finish"}:
                state.replied(event["action"]["message"])
            case {"kind": "ActionEvent"}:
                state.called(event["tool_call_id"], event.get("action"))
            case {"kind": "ObservationEvent" | "UserRejectObservation"} if state.call:
                state.goes_on()
            case {"kind": "ConversationErrorEvent"}:
                state.ended(Turn.FAILED, f"{event.get('code')}: {event.get('detail')}")
            case {"kind": "PauseEvent"}:
                state.ended(Turn.INTERRUPTED)
    return state
