"""Which conversation Mistral Vibe is in. What was said there is not read."""

from functools import partial

from monitor.observe.process_facts import family
from monitor.observe.sources.conversation import Conversation, Named, Place
from monitor.observe.sources.pid_files import latest_of
from monitor.observe.sources.reread import Reread, document
from monitor.support.files import json_in


def named(place: Place) -> Named | None:
    pids, sessions = set(family(place.pid)), place.home / "logs/session"
    marks = [m for m in sessions.glob("active/*.lock.json") if json_in(m).get("process_id") in pids]
    id_ = max(marks, key=lambda mark: mark.stat().st_mtime).name.partition(".")[0] if marks else ""
    return latest_of(marks, place, f"../unified/{id_}/meta.json")


def follow(location: str, reach: int) -> Reread:
    return Reread((location,), partial(_read, location, reach))


def _read(location: str, reach: int) -> Conversation:
    about = document(location, reach)
    return Conversation(location, about["session_id"], title=str(about.get("title") or "Untitled"))
