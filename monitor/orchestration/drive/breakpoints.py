"""Asks the person at the terminal about each breakpoint."""

import os
import select
import sys
import termios
from collections.abc import Sequence

import click

from monitor.orchestration import questions
from monitor.orchestration.store.ledger import BREAKPOINT, Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.tasks import results


class Asker:
    kinds: Sequence[str] = (BREAKPOINT,)

    def __init__(self, run: Run) -> None:
        self._run = run
        self._asked: Effect | None = None
        self._options: list[str] = []

    def step(self, effects: list[Effect], room: int) -> int:
        if self._asked not in effects:
            self._asked = None
        if not effects or not _in_foreground():
            return 0
        if self._asked is None:
            self._asked = effects[0]
            question = questions.question_of(self._run, self._asked)
            self._options = question.options
            termios.tcflush(0, termios.TCIFLUSH)  # what was typed earlier answers nothing
            lines = ["", *questions.shown(question), f"{questions.how_to_answer(self._options)}: "]
            click.echo("\n".join(lines), nl=False, err=True)
        elif select.select([0], [], [], 0)[0] and (line := os.read(0, 4096)):
            answer = questions.answer(line.decode(errors="replace"), self._options)
            if isinstance(answer, str):
                click.echo(f"{answer.removesuffix('.')}: ", nl=False, err=True)
            else:
                results.settle(self._run, self._asked, results.Result("ok", answer))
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
