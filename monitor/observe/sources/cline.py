"""Cline's conversations: `data/sessions/ID/ID.json`, and `ID.messages.json` beside it."""

import re
from functools import partial
from pathlib import Path

from monitor.observe.sources.conversation import Conversation, Named, Place, Turn, text_of
from monitor.observe.sources.pid_files import latest_of
from monitor.observe.sources.reread import Reread, document
from monitor.support.files import json_in

_RECENT = 200


def named(place: Place) -> Named | None:
    folders = sorted(place.home.glob("data/sessions/*/"), reverse=True)[:_RECENT]
    files = (folder / f"{folder.name}.json" for folder in folders)
    own = [path for path in files if json_in(path).get("pid") == place.pid]
    return (
        latest_of(own, place, max(own, key=lambda path: path.stat().st_mtime).name) if own else None
    )


def follow(location: str, reach: int) -> Reread:
    messages = location.removesuffix(".json") + ".messages.json"
    return Reread((location, messages), partial(_read, location, messages, reach))


def _read(location: str, messages: str, reach: int) -> Conversation:
    state = Conversation(location, Path(location).stem)
    for message in document(messages, reach)["messages"] if Path(messages).exists() else ():
        text = text_of(message["content"])
        if (message.get("metadata") or {}).get("displayRole") == "error":
            state.ended(Turn.FAILED, text)
        elif message["role"] == "assistant":
            state.replied(text)
        elif text:
            state.asked(re.sub("</?user_input[^>]*>", "", text))
    if document(location, reach)["status"] == "running":
        state.goes_on()
    elif state.turn is Turn.RUNNING:
        state.ended(Turn.INTERRUPTED)
    return state
