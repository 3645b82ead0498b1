"""`babysit snapshot`."""

import click
import msgspec

from monitor.cli.context import chosen_config, open_fleet
from monitor.cli.options import json_option, place_options
from monitor.selection import Selection
from monitor.views.report import terminal_width
from monitor.views.table import table


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@json_option('Print {"workers": [...]}.')
@place_options
def snapshot(names: tuple[str, ...], as_json: bool) -> None:
    """Show what each worker is doing now.

    With no NAME, that is ao's workers and every pane that runs an agent.
    """
    config = chosen_config()
    selection = Selection(names, config.workers, agents=not names)
    workers = open_fleet(selection, config).look(thorough=True)
    if as_json:
        click.echo(msgspec.json.encode({"workers": [worker.as_json() for worker in workers]}))
        return
    click.echo(table(workers, terminal_width()))
    if not workers:
        click.echo("No workers found. `babysit doctor` says how each pane was judged.", err=True)
