"""What a worker said last: from its own files if they are known to be its, or else its screen."""

from typing import Literal

from msgspec import Struct

from classifiers import Screen, read
from classifiers.endings import last_words, shows_crash
from classifiers.screen import plain
from classifiers.states import BUSY
from monitor.observe.observer import Observation
from monitor.observe.sources.conversation import Conversation, Turn
from monitor.workers.fleet import Fleet
from monitor.workers.worker import Worker

_FLUSH, _GLANCE = 1.5, 0.03  # a file lags behind the screen
_SCROLLBACK = 2000
_LAST_WORDS = 240


class LastAnswer(Struct, frozen=True):
    text: str | None
    source: Literal["transcript", "screen"]
    note: str | None = None  # what the reader should know about it
    current: bool = True  # it belongs to the latest turn


def last_answer(fleet: Fleet, worker: Worker) -> LastAnswer:
    seen, busy = worker.seen, worker.record.state in BUSY
    deadline = fleet.clock.now().awake + _FLUSH
    while (
        seen and seen.program.agent and _lags(seen, worker) and fleet.clock.now().awake < deadline
    ):
        fleet.clock.sleep(_GLANCE)
        seen = fleet.look_now(seen.pane)
    talk = _conversation(fleet, worker, seen)
    if talk and not talk.damaged and (talk.answer or talk.prompt):
        note = "its turn has not ended" if busy else None
        if not talk.answered:
            note = "its latest turn has no answer" + ", so this is an earlier one's" * bool(
                talk.answer
            )
        return LastAnswer(plain(talk.answer) or None, "transcript", note, talk.answered)
    why = "no transcript can be tied to it"
    if talk:
        why = (
            "its transcript is damaged or half written"
            if talk.damaged
            else "its transcript is empty"
        )
    text = _on_screen(fleet, seen) if seen else None
    return LastAnswer(text, "screen", f"{why}, so this is what its screen has")


def dying_words(fleet: Fleet, worker: Worker) -> str:
    """What a crash printed, or else the end of its last answer, or of its screen."""
    screen = Screen(worker.seen.text if worker.seen else "")
    talk = _conversation(fleet, worker, None)
    said = " ".join(plain(talk.answer[-2000:]).split()) if talk and talk.answered else ""
    said = f"…{said[-_LAST_WORDS:].partition(' ')[2]}" if said[_LAST_WORDS:] else said
    shown = last_words(screen) if shows_crash(screen) or not said else ""
    return " · ".join(filter(None, ["" if said in shown else said, shown]))


def _lags(seen: Observation, worker: Worker) -> bool:
    """Whether its files may be about to catch up with its screen."""
    talk = seen.conversation
    if talk is None:
        return worker.finished and worker.age < _FLUSH
    return talk.damaged or (worker.finished and talk.turn is Turn.RUNNING)


def _conversation(fleet: Fleet, worker: Worker, seen: Observation | None) -> Conversation | None:
    if seen and seen.program.agent:
        talk = seen.conversation
        return talk if talk is None or talk.answer else fleet.conversations.whole(seen.program.pid)
    launch = fleet.launches.of(worker.key, worker.seen.pane if worker.seen else None)
    is_its = launch is not None and worker.record.process in (0, launch.invocation.pid)
    return fleet.launches.conversation_of(launch) if launch and is_its else None


def _on_screen(fleet: Fleet, seen: Observation) -> str | None:
    """The latest turn without its prompt, as far back as the pane's history goes."""
    reach = "0" if seen.pane.alternate else f"-{_SCROLLBACK}"
    screen = Screen(fleet.tmux.run("capture-pane", "-p", "-S", reach, "-t", seen.pane.id))
    reading = read(screen, fleet.catalog.named(seen.reading.agent))
    rows = reading.regions["turn"][bool(reading.prompt) :]
    return "\n".join(screen.rows[rows[0] : rows[-1] + 1]) if rows else None
