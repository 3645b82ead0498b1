"""`babysit snapshot`."""

import time
from collections.abc import Sequence
from typing import Any

import click
import msgspec

from monitor.cli.context import chosen_config, everyone, named, open_fleet
from monitor.cli.hosts import Plan, plan, this_machine
from monitor.cli.options import complete_names, host_option, json_option, place_options
from monitor.config import Config
from monitor.errors import BabysitError, TmuxDownError, TmuxError
from monitor.remote import heartbeat
from monitor.views import rows
from monitor.views.report import terminal_width
from monitor.views.status_bar import status_bar
from monitor.views.table import table
from monitor.workers.worker import Worker


@click.command()
@click.argument("names", shell_complete=complete_names, nargs=-1, metavar="[NAME]...")
@json_option('Print {"workers": [...]}.')
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "json", "tmux"]),
    default="table",
    help="tmux gives one line for the status bar.",
)
@host_option
@place_options
def snapshot(names: tuple[str, ...], as_json: bool, form: str, hosts: tuple[str, ...]) -> None:
    """Show what each worker is doing now.

    With no NAME, that is ao's workers, every agent pane and every running wrapped command.
    """
    config = chosen_config()
    if machines := plan(names, hosts, config):
        workers, remote, problems = _everywhere(machines, config)
    else:
        workers, remote, problems = _here(names, config, needs_server=not heartbeat.asked()), [], []
    listed = [*map(rows.of_worker, workers), *map(rows.of_json, remote)]
    if as_json or form == "json":
        every = [worker.as_json() for worker in workers] + remote
        click.echo(msgspec.json.encode({"workers": every}))
    elif form == "tmux":
        click.echo(
            status_bar(listed, time.time()) + f" {len(problems)} unreachable" * bool(problems)
        )
    else:
        click.echo(table(listed, terminal_width()))
        if not listed and not problems:
            click.echo(
                "No workers found. `babysit doctor` says how each pane was judged.", err=True
            )
    if problems:
        raise BabysitError(" ".join(problems))


def _here(names: Sequence[str], config: Config, *, needs_server: bool) -> list[Worker]:
    selection = named(names) if names else everyone(config, own_pane=True, commands=True)
    fleet = open_fleet(selection, config)
    try:
        return fleet.look(thorough=True)
    except TmuxError as error:
        down = isinstance(error, TmuxDownError)
        workers = [] if names else fleet.look(thorough=True, panes=[])
        if not workers and (names or needs_server or not down):
            raise
        if not down:
            click.echo(f"babysit: {error}", err=True)
        return workers


def _everywhere(
    machines: Plan, config: Config
) -> tuple[list[Worker], list[dict[str, Any]], list[str]]:
    from concurrent.futures import ThreadPoolExecutor

    names, remote, problems = machines.pop(this_machine(), None), [], []
    with ThreadPoolExecutor(len(machines)) as pool:
        answers = [pool.submit(host.workers, theirs) for host, theirs in machines.items()]
        workers = [] if names is None else _here(names, config, needs_server=False)
        for answer in answers:
            try:
                remote += answer.result()
            except BabysitError as error:
                problems.append(str(error))
    return workers, remote, problems
