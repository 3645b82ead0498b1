"""`babysit send`, when its name is a tmux worker's."""

from contextlib import suppress
from math import inf

import click
import msgspec

from classifiers import State
from monitor.cli.context import look_at, note_in_history
from monitor.cli.target import as_worker
from monitor.cli.wait import wait_and_exit
from monitor.errors import BabysitError, NotSentError, TmuxError
from monitor.remediation import messages
from monitor.remote import heartbeat
from monitor.workers import waiting
from monitor.workers.fleet import Cue


def send_to_worker(
    name: str, text: str, then_wait: bool, until: set[State], timeout: float | None, as_json: bool
) -> None:
    if not messages.cleaned(text):
        raise click.UsageError("The message is empty.")
    with as_worker(name):
        fleet, worker, seen = look_at(name, own_pane=False, to_type=True)
    deadline = fleet.clock.now().awake + (inf if timeout is None else timeout)

    def left() -> float:
        return max(deadline - fleet.clock.now().awake, 0)

    def on_wait(why: str) -> None:
        click.echo(f"babysit: waiting to send to {worker.name}: {why}.", err=True)

    if heartbeat.asked():
        heartbeat.end_with_reader()
    try:
        delivery, before = messages.send(fleet, seen, text, patience=left(), on_wait=on_wait)
    except NotSentError as error:
        typed = (
            "It may be in the pane: look before you send it again"
            if error.typed
            else "Nothing was typed"
        )
        raise BabysitError(f"Not sent to {worker.name}: {error}. {typed}.") from error
    with suppress(TmuxError):  # so that the next cron pass knows of the turn, should it crash
        fleet.advance(Cue(keys=[worker.key]))
    said = f"{delivery}: {len(text):,} characters, by babysit send"
    note_in_history(fleet, "sent", worker.name, worker.state, said)
    if not as_json:
        click.echo(f"{worker.name}: {delivery}")
    if then_wait:
        condition = waiting.after_turn(fleet, before, waiting.reached(fleet, until))
        wait_and_exit(fleet, condition, until, left(), as_json, reads=True, delivery=delivery)
    elif as_json:
        fields = {"name": worker.name, "session": before.pane.session, "pane": worker.pane}
        click.echo(msgspec.json.encode({"delivery": delivery} | fields))
