"""Pure: whether a message may be typed into a pane, and submitted with which key."""

from classifiers import Profile, State
from classifiers.states import BUSY, STARTING
from monitor.observe.observer import Observation
from monitor.observe.processes import Kind
from monitor.support.clock import Now
from monitor.tmux.keys import Key
from monitor.workers.record import Record
from monitor.workers.tracking import STREAM_PAUSE

DIALOG = "a dialog is open"
NO_BOX = "it shows no input box that takes a message"
SUBAGENT = "it shows a subagent, which would get the message"
TURN = "its turn has not ended"
_BETWEEN_TURNS = 0.5  # before a queued turn, an agent is at its prompt for a moment


def refusal(seen: Observation) -> str | None:
    """Why no text may be typed into this pane, or None if it may."""
    program, reading = seen.program, seen.reading
    if program.kind is not Kind.AGENT:
        holders = {Kind.SHELL: "a shell", Kind.NONE: "nothing"}
        return f"{holders.get(program.kind, program.name)} is in its foreground, not a known agent"
    if program.stopped:
        return "its agent is stopped"
    if shows_dialog(seen):
        return DIALOG
    if reading.subagent_view:
        return SUBAGENT
    if reading.box_rows is None or reading.reason == STARTING:
        return NO_BOX
    if reading.draft:
        return "its input box holds a draft"
    return None


def shows_dialog(seen: Observation) -> bool:
    waiting = seen.status is not None and seen.status.status == "waiting"
    return seen.reading.state is State.TUI_BLOCKED or "menu" in seen.reading.regions or waiting


def key_during_turn(profile: Profile, text: str) -> Key | None:
    """The key that submits this text and that no dialog takes, if the agent has one."""
    key = {"tab": Key.TAB, "enter": Key.ENTER}.get(profile.submit_during_turn)
    # On a command, Tab only completes.
    return None if key is Key.TAB and text.startswith(("/", "!")) else key


def is_at_rest(seen: Observation, record: Record, now: Now) -> bool:
    """Whether no turn runs or is about to, so that no dialog can open under a key."""
    if record.state in BUSY or record.doubted:
        return False
    if seen.status:
        return True
    return now.awake - record.since >= (STREAM_PAUSE if seen.reading.unsure else _BETWEEN_TURNS)
