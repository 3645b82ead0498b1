"""Calls a person for a pending breakpoint or a failed run."""

import shlex
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import click

from monitor.errors import BabysitError
from monitor.orchestration import approvals, views
from monitor.orchestration.store.ledger import BREAKPOINT, Effect
from monitor.orchestration.store.run import Run
from monitor.support.files import escaped, write_private
from monitor.support.programs import own_command
from monitor.support.text import one_line

if TYPE_CHECKING:
    from monitor.notify.channel import Channel
    from monitor.notify.outbox import Outboxes


def question(run: Run, effect: Effect) -> str:
    task = run.definition(effect)
    payload = approvals.routing(task).get("payload") or task.get(BREAKPOINT)
    asked = payload.get("question") if isinstance(payload, dict) else payload
    return one_line(str(asked or task.get("title") or effect.label))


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
        if run.ledger.state == "failed" and "failed" not in self._seen:
            why = str((views.failure(run) or {}).get("message"))[:200]
            self._raise("failed", "FAILED", f"{why}.", "See", f"{command()} run:events {folder}")
        for effect in () if run.ledger.ending else run.ledger.pending.values():
            if effect.kind == BREAKPOINT and effect.id not in self._seen:
                post = f"{command()} task:post {folder} {shlex.quote(effect.id)} --status ok"
                how = f"""{post} --value-inline '{{"approved": true}}'"""
                asked = question(run, effect)[:200]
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
