"""`babysit send`."""

import sys
from contextlib import closing
from functools import partial

import click
import msgspec

from classifiers import State
from monitor import waiting
from monitor.cli.context import chosen_config, look_at, open_fleet
from monitor.cli.hosts import host_option, plan
from monitor.cli.target import as_worker, chosen_target, session_option
from monitor.cli.wait import wait_and_exit, wait_options
from monitor.errors import BabysitError, NotSentError
from monitor.logbook.keeper import Keeper
from monitor.remediation import messages
from monitor.selection import Selection
from monitor.wrapper import control
from monitor.wrapper.keys import key_text


@click.command()
@session_option
@click.argument("words", nargs=-1, metavar="[TEXT]")
@click.option("--wait", "then_wait", is_flag=True, help="Then wait for the turn that this starts.")
@click.option("--no-newline", is_flag=True, help="For a wrapped command: add no newline.")
@click.option("--key", "keys", multiple=True, metavar="KEY", help="For one too: C-c, Up, Enter...")
@host_option
@wait_options
def send(
    hosts: tuple[str, ...],
    name: str | None,
    words: tuple[str, ...],
    then_wait: bool,
    no_newline: bool,
    keys: tuple[str, ...],
    until: set[State],
    timeout: float | None,
    as_json: bool,
) -> None:
    """Give a worker a message, or a wrapped command a line.

    With no TEXT, it is standard input. A worker gets nothing at a dialog, a shell or a draft, and
    the exit code is 0 only when its screen shows the message submitted or queued.
    """
    if (until or timeout is not None) and not then_wait:
        raise click.UsageError("--until and --timeout go with --wait.")
    if hosts and not name:
        raise click.UsageError("--host needs -s NAME.")
    if name and (hosts or ":" in name) and (machines := plan([name], hosts, chosen_config())):
        from monitor.cli import remote

        flags = [f"--until={state}" for state in until] + [f"--key={key}" for key in keys]
        flags += ["--wait"] * then_wait + ["--no-newline"] * no_newline
        flags += [f"--timeout={timeout}"] * (timeout is not None)
        text = _text(words) if words or not keys else ""
        raise SystemExit(remote.send(machines, [*flags, "-"], f"{text}\n", as_json))
    chosen = chosen_target(name)
    if isinstance(chosen, str):
        if keys or no_newline:
            raise click.UsageError("--key and --no-newline are for wrapped commands.")
        _to_worker(chosen, _text(words), then_wait, until, timeout, as_json)
        return
    text = (_text(words) if words or not keys else "") + "".join(map(key_text, keys))
    sent = control.ask(chosen, "send", text=text, newline=not (no_newline or keys))
    if then_wait:
        fleet = open_fleet(Selection(commands=(chosen.id,)), chosen_config())
        wait_and_exit(fleet, waiting.reached(fleet, until), until, timeout, as_json, **sent)
    elif as_json:
        click.echo(msgspec.json.encode({"session": chosen.id} | sent))


def _to_worker(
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


def _text(words: tuple[str, ...]) -> str:
    if words and words != ("-",):
        text = " ".join(words)
    elif sys.stdin.isatty() and not words:
        raise click.UsageError("Give the message as TEXT, or on standard input.")
    else:
        text = sys.stdin.buffer.read(4 * messages.MAX_LENGTH + 4).decode("utf-8-sig", "replace")
        text = text.removesuffix("\n")
    if len(text) > messages.MAX_LENGTH:
        raise BabysitError(
            f"The message is over {messages.MAX_LENGTH:,} characters. Name a file in it instead."
        )
    return text
