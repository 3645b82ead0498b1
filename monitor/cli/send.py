"""`babysit send`."""

import sys

import click
import msgspec

from classifiers import State
from monitor import waiting
from monitor.cli.context import chosen_config, one_worker, open_fleet
from monitor.cli.wait import wait_and_exit, wait_options
from monitor.errors import BabysitError, NotSentError
from monitor.remediation import messages
from monitor.selection import Selection


@click.command()
@click.option("-s", "--session", "name", required=True, metavar="NAME", help="The worker.")
@click.argument("words", nargs=-1, metavar="[TEXT]")
@click.option("--wait", "then_wait", is_flag=True, help="Then wait for the turn that this starts.")
@wait_options
def send(
    name: str,
    words: tuple[str, ...],
    then_wait: bool,
    until: set[State],
    timeout: float | None,
    as_json: bool,
) -> None:
    """Give a worker a message, and see that it goes in.

    With no TEXT, the message is standard input. Nothing is typed at a dialog, a shell or a draft.
    Exits 0 only when the screen shows the message submitted or queued.
    """
    if (until or timeout is not None) and not then_wait:
        raise click.UsageError("--until and --timeout go with --wait.")
    text = _text(words)
    fleet = open_fleet(Selection((name,), own_pane=False), chosen_config())
    worker, before = one_worker(fleet, name)
    try:
        delivery = messages.send(fleet, before.pane, text)
    except NotSentError as error:
        typed = (
            "It may be in the pane: look before you send it again"
            if error.typed
            else "Nothing was typed"
        )
        raise BabysitError(f"Not sent to {worker.name}: {error}. {typed}.") from error
    if not as_json:
        click.echo(f"{worker.name}: {delivery}")
    if then_wait:
        condition = waiting.after_turn(fleet, before, waiting.reached(fleet, until))
        wait_and_exit(fleet, condition, until, timeout, as_json, delivery=delivery)
    elif as_json:
        fields = {"delivery": delivery, "session": before.pane.session, "pane": worker.pane}
        click.echo(msgspec.json.encode(fields))


def _text(words: tuple[str, ...]) -> str:
    if words and words != ("-",):
        text = " ".join(words)
    elif sys.stdin.isatty() and not words:
        raise click.UsageError("Give the message as TEXT, or on standard input.")
    else:
        text = sys.stdin.buffer.read(4 * messages.MAX_LENGTH + 4).decode("utf-8-sig", "replace")
    if len(text) > messages.MAX_LENGTH:
        raise BabysitError(
            f"The message is over {messages.MAX_LENGTH:,} characters. Name a file in it instead."
        )
    if not messages.cleaned(text):
        raise click.UsageError("The message is empty.")
    return text
