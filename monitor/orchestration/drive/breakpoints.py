"""Asks the person at the terminal about each breakpoint."""

import os
import select
import sys
import termios
from collections.abc import Sequence

import click

from monitor.orchestration.notices import question
from monitor.orchestration.store.ledger import BREAKPOINT, Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.store.values import JsonObject
from monitor.orchestration.tasks import results

_WORDS = {"approve": True, "reject": False}
_PROMPT = "Type approve or reject, then any feedback: "


def parse(line: str) -> JsonObject | None:
    word, _, feedback = line.strip().partition(" ")
    if word.lower() not in _WORDS:
        return None
    said = {"feedback": feedback.strip(), "response": feedback.strip()} if feedback else {}
    return {"approved": _WORDS[word.lower()], **said}


class Asker:
    kinds: Sequence[str] = (BREAKPOINT,)

    def __init__(self, run: Run) -> None:
        self._run = run
        self._asked: Effect | None = None

    def step(self, effects: list[Effect], room: int) -> int:
        if self._asked not in effects:
            self._asked = None
        if not effects or not _in_foreground():
            return 0
        if self._asked is None:
            self._asked = effects[0]
            termios.tcflush(0, termios.TCIFLUSH)  # what was typed earlier answers nothing
            click.echo(f"\n{question(self._run, self._asked)}\n{_PROMPT}", nl=False, err=True)
        elif select.select([0], [], [], 0)[0] and (line := os.read(0, 4096)):
            if answer := parse(line.decode(errors="replace")):
                results.settle(self._run, self._asked, results.Result("ok", answer))
            else:
                click.echo(_PROMPT, nl=False, err=True)
        return 0

    def close(self) -> None:
        if self._asked and self._asked.id in self._run.ledger.pending:
            print(file=sys.stderr)


def _in_foreground() -> bool:
    """A background job that reads its terminal is stopped."""
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False
