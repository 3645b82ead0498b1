"""What an agent's own files say of one conversation, in the same terms for every agent."""

from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct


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
    command_line: str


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
    error: str = ""
    call: str = ""  # the id of the latest tool call, while one waits for its result
    command: str = ""  # that call's, if it has one
    mode: str | None = None
    version: str = ""
    damaged: bool = False  # something after the answer could not be read
    speaking: bool = False  # the latest event was a part of the answer

    def asked(self, prompt: str) -> None:
        self.prompt, self.answered, self.error, self.damaged = str(prompt), False, "", False
        self.goes_on()

    def said(self, text: str) -> None:
        if text.strip():
            self.answer = f"{self.answer}\n\n{text}" if self.speaking else text
            self.answered, self.speaking, self.damaged = True, True, False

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
