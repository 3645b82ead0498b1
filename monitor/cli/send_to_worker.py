"""`babysit send`, when its name is a tmux worker's."""

from contextlib import closing
from functools import partial

import click
import msgspec

from classifiers import State
from monitor import waiting
from monitor.cli.context import look_at
from monitor.cli.target import as_worker
from monitor.cli.wait import wait_and_exit
from monitor.errors import BabysitError, NotSentError
from monitor.logbook.keeper import Keeper
from monitor.remediation import messages


def send_to_worker(
    name: str, text: str, then_wait: bool, until: set[State], timeout: float | None, as_json: bool
) -> None:
    if not messages.cleaned(text):
        raise click.UsageError("The message is empty.")
    with as_worker(name):
        fleet, worker, before = look_at(name, own_pane=False)
    try:
        delivery = messages.send(fleet, before.pane, text)
    except NotSentError as error:
        typed = (
            "It may be in the pane: look before you send it again"
            if error.typed
            else "Nothing was typed"
        )
        raise BabysitError(f"Not sent to {worker.name}: {error}. {typed}.") from error
    with closing(Keeper(fleet, partial(click.echo, err=True))) as logbook:
        said = f"{delivery}: {len(text):,} characters, by babysit send"
        logbook.note("sent", worker.name, worker.state, said)
    if not as_json:
        click.echo(f"{worker.name}: {delivery}")
    if then_wait:
        condition = waiting.after_turn(fleet, before, waiting.reached(fleet, until))
        wait_and_exit(fleet, condition, until, timeout, as_json, delivery=delivery)
    elif as_json:
        fields = {"delivery": delivery, "session": before.pane.session, "pane": worker.pane}
        click.echo(msgspec.json.encode(fields))
