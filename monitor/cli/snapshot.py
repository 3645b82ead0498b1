"""`babysit snapshot`."""

import click
import msgspec

from monitor.cli.context import chosen_config, named, open_fleet
from monitor.cli.options import complete_names, json_option, place_options
from monitor.errors import TmuxDownError, TmuxError
from monitor.selection import Selection
from monitor.views.report import terminal_width
from monitor.views.table import table


@click.command()
@click.argument("names", shell_complete=complete_names, nargs=-1, metavar="[NAME]...")
@json_option('Print {"workers": [...]}.')
@place_options
def snapshot(names: tuple[str, ...], as_json: bool) -> None:
    """Show what each worker is doing now.

    With no NAME, that is ao's workers, every agent pane and every running wrapped command.
    """
    config = chosen_config()
    selection = (
        named(names)
        if names
        else Selection(globs=config.workers, agents=True, running_commands=True)
    )
    fleet = open_fleet(selection, config)
    try:
        workers = fleet.look(thorough=True)
    except TmuxError as error:
        if names or not (workers := fleet.look(thorough=True, panes=[])):
            raise
        if not isinstance(error, TmuxDownError):
            click.echo(f"babysit: {error}", err=True)
    if as_json:
        click.echo(msgspec.json.encode({"workers": [worker.as_json() for worker in workers]}))
        return
    click.echo(table(workers, terminal_width()))
    if not workers:
        click.echo("No workers found. `babysit doctor` says how each pane was judged.", err=True)
