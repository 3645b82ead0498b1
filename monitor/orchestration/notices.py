"""Calls a person for a pending breakpoint or a failed run."""

import shlex
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import click

from monitor.errors import BabysitError
from monitor.orchestration import views
from monitor.orchestration.questions import question_of
from monitor.orchestration.store.ledger import BREAKPOINT
from monitor.orchestration.store.run import Run
from monitor.support.files import escaped, write_private
from monitor.support.programs import own_command

if TYPE_CHECKING:
    from monitor.notify.channel import Channel
    from monitor.notify.outbox import Outboxes


class Notices:
    def __init__(
        self,
        run: Run,
        channels: Callable[[], "Mapping[str, Channel]"],
        warn: Callable[[str], None],
        *,
        echo: bool,
    ) -> None:
        """With `echo`, what an earlier command has raised is printed too."""
        self._run, self._channels, self._warn, self._echo = run, channels, warn, echo
        self._seen: set[str] = set()
        self._outboxes: Outboxes | None = None

    def step(self) -> None:
        run, folder = self._run, shlex.quote(str(self._run.folder))
        command = partial(own_command, "babysitter")
        error, retried = views.failure(run), run.ledger.retried
        key = f"failed-{retried.seq}" if retried else "failed"
        if error and not run.ledger.cancelled and key not in self._seen:
            why = f"{str(error.get('message'))[:200].rstrip('.')}."
            how = f"{command()} run:retry {folder}"
            self._raise(key, "FAILED", why, "Mend the cause, then", how)
        for effect in () if run.ledger.ending else run.ledger.pending.values():
            if effect.kind == BREAKPOINT and effect.id not in self._seen:
                post = f"{command()} task:post {folder} {shlex.quote(effect.id)} --status ok"
                how = f"""{post} --value-inline '{{"approved": true}}'"""
                asked = question_of(run, effect).line[:200]
                self._raise(effect.id, "BREAKPOINT", asked, "Answer true or false", how)
        if self._outboxes:
            self._outboxes.retry()

    def close(self) -> None:
        if self._outboxes:
            self._outboxes.finish()

    def _raise(self, key: str, state: str, text: str, purpose: str, command: str) -> None:
        from monitor.notify.alert import Alert, Suggestion

        self._seen.add(key)
        mark = self._run.folder / "state/notified" / escaped(key)
        new = not mark.exists()
        notice = Alert(time.time(), self._run.id, state, text, (Suggestion(purpose, command),))
        with suppress(OSError):
            if new or self._echo:
                click.echo(f"[NOTIFY] {notice.line}", err=True)
        if new:
            try:
                self._opened().add(notice)  # first: a crash here repeats an alert, and loses none
                write_private(mark, b"")
            except (BabysitError, OSError) as error:
                self._warn(str(error))

    def _opened(self) -> "Outboxes":
        from monitor.notify.outbox import Outboxes

        if self._outboxes is None:
            self._outboxes = Outboxes(self._channels(), self._warn)
        return self._outboxes
