"""Pure: the one place where an agent's own files are weighed against its screen.

The screen says what is open and what may be typed. The files say whether a turn is running, and
how the last one ended, whatever the screen has come to look like.
"""

from typing import NamedTuple

from classifiers import Profile, Reading, State
from classifiers.activity import clipped
from classifiers.rules import read_error
from classifiers.states import BACKGROUND_SHELL, BUSY, INTERRUPTED, RESTING
from monitor.observe.sources.conversation import Conversation, Status, Turn
from monitor.support.text import one_line

STILL = 2.0  # a working agent draws something more often than this


class Files(NamedTuple):
    """What one process's files say."""

    status: Status | None = None
    conversation: Conversation | None = None
    shown: bool = False  # the process names that conversation, or the screen shows it now
    began_here: bool = False  # its latest turn is this process's, and was not resumed


class Verdict(NamedTuple):
    state: State
    reason: str | None = None
    activity: str = ""


def weigh(reading: Reading, files: Files, profile: Profile, still_for: float) -> Verdict | None:
    """None if the screen's word stands. `still_for` is how long nothing has been drawn."""
    if reading.state in (*BUSY, State.TUI_BLOCKED, State.DEAD) or reading.dialog:
        return None
    status, talk = files.status, files.conversation
    if status and status.status == "waiting":
        cause = "permission" if status.waiting_for == "permission prompt" else "question"
        return Verdict(State.TUI_BLOCKED, cause)
    blind = reading.state is State.UNKNOWN or reading.obscured
    silent = blind or (reading.state, reading.reason) == (State.IDLE, None)
    if status and status.status == "busy":
        return _working(talk) if blind or reading.state in RESTING else None
    if talk and files.began_here and not status and _runs(reading, talk, blind, silent, still_for):
        return _working(talk)
    if talk and talk.helpers and files.began_here and (blind or reading.state in RESTING):
        return Verdict(State.WORKING, "background-agent")
    shell = BACKGROUND_SHELL if status and status.status == "shell" else None
    if talk is None or talk.turn is None:
        if reading.state is State.COMPLETED and shell and not reading.reason:
            return Verdict(State.COMPLETED, shell)
        return None
    if talk.turn is Turn.INTERRUPTED and files.shown and reading.state is State.COMPLETED:
        return Verdict(State.IDLE, INTERRUPTED) if files.began_here else None
    # A new turn shows on the screen before it does in a transcript.
    settled = status is not None or (still_for >= STILL and (files.shown or reading.obscured))
    if silent and settled and (blind or files.began_here):
        return _ending(talk, profile, shell) if talk.turn is not Turn.RUNNING or status else None
    if reading.state is State.COMPLETED and not blind:
        return Verdict(State.COMPLETED, shell) if shell and not reading.reason else None
    return None


def is_unsettled(reading: Reading, files: Files, verdict: Verdict | None, still_for: float) -> bool:
    """Whether the verdict may change soon, though nothing is drawn."""
    if verdict:
        return verdict.state is State.WORKING
    is_open = reading.obscured or reading.state in (State.UNKNOWN, State.IDLE)
    return is_open and files.conversation is not None and still_for < STILL


def _runs(
    reading: Reading, talk: Conversation, blind: bool, silent: bool, still_for: float
) -> bool:
    if talk.turn is not Turn.RUNNING:
        return False
    # Some agents write nothing when a turn is cancelled before its first token.
    believed = talk.records_every_end or talk.answered or bool(talk.call)
    if blind or ((silent or reading.unsure) and believed):
        return True
    return (silent or reading.state is State.COMPLETED) and still_for < STILL and not reading.draft


def _working(talk: Conversation | None) -> Verdict:
    in_a_tool = talk is not None and bool(talk.call)
    return Verdict(State.WORKING, "tool" if in_a_tool else None)


def _ending(talk: Conversation, profile: Profile, shell: str | None) -> Verdict:
    if talk.turn is Turn.FINISHED:
        return Verdict(State.COMPLETED, shell, _line(talk.answer.rstrip().rpartition("\n")[2]))
    if talk.turn is Turn.FAILED:
        state, reason = read_error(talk.error[:2000], profile)
        return Verdict(state, reason, _line(talk.error))
    return Verdict(State.IDLE, INTERRUPTED)


def _line(text: str) -> str:
    return clipped(" ".join(one_line(text[:1000]).split()))
