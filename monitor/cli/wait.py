"""`babysit wait`."""

from collections.abc import Collection

import click
import msgspec

from classifiers import State
from monitor.cli.context import chosen_config, named, open_fleet
from monitor.cli.hosts import plan
from monitor.cli.options import complete_names, host_option, wait_options
from monitor.errors import DIED, TIMED_OUT
from monitor.views.dialog import dialog_text
from monitor.views.report import state_line
from monitor.workers import waiting
from monitor.workers.fleet import Fleet
from monitor.workers.selection import SharedName
from monitor.workers.words import last_answer


@click.command()
@click.argument("names", shell_complete=complete_names, nargs=-1, required=True, metavar="NAME...")
@click.option("--any", "any_one", is_flag=True, help="Return for the first worker, not the last.")
@host_option
@wait_options
def wait(
    names: tuple[str, ...],
    hosts: tuple[str, ...],
    any_one: bool,
    until: set[State],
    timeout: float | None,
    as_json: bool,
) -> None:
    """Wait until workers finish or need a person.

    Prints the state of each. Exits 3 if one died, and 124 on a timeout.
    """
    config = chosen_config()
    if machines := plan(names, hosts, config):
        from monitor.cli import remote

        words = [f"--until={state}" for state in until] + ["--any"] * any_one
        raise SystemExit(remote.wait(machines, words, timeout, as_json))
    selection = named(names, own_pane=False, shared=SharedName.ALL_WITH_THE_FIRST)
    fleet = open_fleet(selection, config, saves_launches=True)
    wait_and_exit(fleet, waiting.reached(fleet, until), until, timeout, as_json, any_one=any_one)


def wait_and_exit(
    fleet: Fleet,
    condition: waiting.Condition,
    until: Collection[State],
    timeout: float | None,
    as_json: bool,
    *,
    any_one: bool = False,
    reads: bool = False,
    **more: object,
) -> None:
    """With `reads`, the turn's answer is printed too. `more` is added to the JSON."""
    met, rest = waiting.wait(fleet, condition, any_one=any_one, timeout=timeout)
    timed_out = not met or bool(rest and not any_one)
    shown = met + rest if timed_out else met
    answer = last_answer(fleet, met[0]) if reads and met and met[0].finished else None
    text = answer.text if answer and answer.current else None
    if reads:
        more |= {"answer": text, "answer_source": answer.source if answer and text else None}
    if as_json:
        workers = [worker.as_json() for worker in shown]
        click.echo(msgspec.json.encode({**more, "timed_out": timed_out, "workers": workers}))
    else:
        for worker in shown:
            click.echo(state_line(worker.name, worker.state, worker.activity))
            if reads and (dialog := worker.dialog):
                click.echo(dialog_text(dialog))
        if answer and text:
            click.echo(f"\n{text}")
            if answer.note:
                click.echo(f"babysit: {answer.note}.", err=True)
    if timed_out:
        click.echo("Timed out.", err=True)
        raise SystemExit(TIMED_OUT)
    if State.DEAD not in until and any(worker.died for worker in met):
        raise SystemExit(DIED)
