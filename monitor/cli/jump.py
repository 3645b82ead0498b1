"""`babysit jump`."""

import os

import click

from monitor import rows
from monitor.cli.context import chosen_config, everyone, open_fleet
from monitor.cli.options import chosen_address, place_options


@click.command()
@place_options
def jump() -> None:
    """Go to the worker that has waited longest.

    From that worker, go to the next.
    """
    config, server = chosen_config(), chosen_address()
    fleet = open_fleet(everyone(config), config)
    listed = rows.by_need(map(rows.of_worker, fleet.look(thorough=True)))
    panes = [row.target for row in listed if row.needs_person and row.screen is not None]
    if not panes:
        click.echo("No worker is waiting.", err=True)
    elif server.inside:
        here = fleet.tmux.run("display", "-p", "#{pane_id}")
        after = panes.index(here) + 1 if here in panes else 0
        fleet.tmux.run("switch-client", "-t", panes[after % len(panes)])
    else:
        os.execv(fleet.tmux.program, ["tmux", *server.options, "attach", "-t", panes[0]])
