"""What an agent's own files say of one conversation, in the same terms for every agent."""

from contextlib import suppress
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

# What a record of the wrong shape raises.
DAMAGE = (ValueError, RecursionError, AttributeError, TypeError, LookupError)


class Turn(StrEnum):
    RUNNING = "running"
    FINISHED = "finished"
    INTERRUPTED = "interrupted"
    FAILED = "failed"


class Place(NamedTuple):
    """Where to look for the conversations of one process."""

    home: Path  # of the agent's files
    folder: Path
    pid: int
    started: float


class Status(Struct, frozen=True, rename="camel"):
    """What a process says of itself, as Claude Code has it."""

    pid: int
    status: str | None = None  # busy, waiting, idle, or shell when only a background shell runs
    waiting_for: str | None = None
    proc_start: str | int | None = None
    started_at: float | None = None
    prompted_at: float | None = None
    session_id: str | None = None
    cwd: str | None = None


class Named(NamedTuple):
    """The conversation that a process says it is in."""

    location: str
    current: bool = True  # it says so anew whenever that changes
    status: Status | None = None


class Conversation(Struct):
    """A reader builds one by telling it each event in turn, and hands out copies."""

    location: str
    id: str = ""
    title: str = ""
    named: bool = False  # a person chose the title
    prompt: str = ""
    answer: str = ""  # the latest, which may be an earlier turn's
    answered: bool = False  # whether it is this turn's
    turn: Turn | None = None
    asked_at: str | float | None = None  # ISO 8601, or epoch seconds
    records_every_end: bool = True
    helpers: frozenset[str] = frozenset()  # its subagents that are at work
    error: str = ""
    call: str = ""  # the id of the latest tool call, while one waits for its result
    command: str = ""  # that call's, if it has one
    mode: str | None = None
    version: str = ""
    damaged: bool = False  # something after the answer could not be read
    speaking: bool = False  # the latest event was a part of the answer

    def asked(self, prompt: str, at: str | float | None = None) -> None:
        self.asked_at = at
        self.prompt, self.answered, self.error, self.damaged = str(prompt), False, "", False
        self.goes_on()

    def was_asked_since(self, moment: float) -> bool:
        """True too if its files do not say when."""
        at = self.asked_at
        with suppress(ValueError, TypeError):
            return (
                datetime.fromisoformat(at).timestamp() if isinstance(at, str) else at or moment
            ) >= moment
        return True

    def said(self, text: str, apart: str = "\n\n") -> None:
        if text.strip():
            self.answer = f"{self.answer}{apart}{text}" if self.speaking else text
            self.answered, self.speaking, self.damaged = True, True, False

    def replied(self, text: str) -> None:
        """A whole message, which ends the turn unless a call follows."""
        self.speaking = False
        self.said(text)
        self.ended(Turn.FINISHED)

    def called(self, id_: str, arguments: Any) -> None:
        self.goes_on()
        self.call = str(id_)
        if isinstance(arguments, dict):
            command = arguments.get("command") or arguments.get("cmd") or ""
            self.command = command if isinstance(command, str) else ""

    def goes_on(self) -> None:
        self.turn, self.call, self.command, self.speaking = Turn.RUNNING, "", "", False

    def ended(self, turn: Turn, error: str = "") -> None:
        self.goes_on()
        self.turn, self.error = turn, str(error)


def text_of(parts: Any) -> str:
    """Of content as most APIs have it: a string, or a list of parts, some of which have text."""
    if isinstance(parts, str):
        return parts
    return "".join(part.get("text") or "" for part in parts or () if not part.get("thought"))
