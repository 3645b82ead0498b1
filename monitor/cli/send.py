"""`babysit send`. A line for a wrapped command imports nothing of the monitor."""

import json
import sys
from typing import TYPE_CHECKING, Any

import click

from monitor.cli.options import host_option, wait_options
from monitor.cli.target import chosen_target, elsewhere, session_option
from monitor.errors import BabysitError
from monitor.remediation import MAX_MESSAGE
from monitor.wrapper import client
from monitor.wrapper.keys import key_text

if TYPE_CHECKING:
    from classifiers import State


@click.command()
@session_option
@click.argument("words", nargs=-1, metavar="[TEXT]")
@click.option(
    "--wait", "then_wait", is_flag=True, help="Then wait for the turn, and print its answer."
)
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
    until: "set[State]",
    timeout: float | None,
    as_json: bool,
) -> None:
    """Give a worker a message, or a wrapped command a line.

    With no TEXT, it is standard input. A worker gets nothing at a dialog, a shell or a draft, and
    a busy one gets it when its turn ends. The exit code is 0 only when its screen shows the
    message submitted or queued.
    """
    if until and not then_wait:
        raise click.UsageError("--until goes with --wait.")
    if far := elsewhere(name, hosts):
        from monitor.cli import remote

        flags = [f"--until={state}" for state in until] + [f"--key={key}" for key in keys]
        flags += ["--wait"] * then_wait + ["--no-newline"] * no_newline
        flags += [f"--timeout={timeout}"] * (timeout is not None)
        text = _text(words) if words or not keys else ""
        raise SystemExit(remote.send(far, [*flags, "-"], f"{text}\n", as_json))
    chosen = chosen_target(name)
    if isinstance(chosen, str):
        if keys or no_newline:
            raise click.UsageError("--key and --no-newline are for wrapped commands.")
        from monitor.cli.send_to_worker import send_to_worker

        send_to_worker(chosen, _text(words), then_wait, until, timeout, as_json)
        return
    text = (_text(words) if words or not keys else "") + "".join(map(key_text, keys))
    sent = client.ask(chosen, "send", text=text, newline=not (no_newline or keys))
    if then_wait:
        _wait_for_command(chosen.id, until, timeout, as_json, sent)
    elif as_json:
        click.echo(json.dumps({"session": chosen.id} | sent))


def _wait_for_command(
    id_: str, until: "set[State]", timeout: float | None, as_json: bool, sent: dict[str, Any]
) -> None:
    from monitor.cli.context import chosen_config, open_fleet
    from monitor.cli.wait import wait_and_exit
    from monitor.workers import waiting
    from monitor.workers.selection import Selection

    fleet = open_fleet(Selection(commands=(id_,)), chosen_config())
    wait_and_exit(fleet, waiting.reached(fleet, until), until, timeout, as_json, **sent)


def _text(words: tuple[str, ...]) -> str:
    if words and words != ("-",):
        text = " ".join(words)
    elif sys.stdin.isatty() and not words:
        raise click.UsageError("Give the message as TEXT, or on standard input.")
    else:
        text = sys.stdin.buffer.read(4 * MAX_MESSAGE + 4).decode("utf-8-sig", "replace")
        text = text.removesuffix("\n")
    if len(text) > MAX_MESSAGE:
        raise BabysitError(
            f"The message is over {MAX_MESSAGE:,} characters. Name a file in it instead."
        )
    return text
