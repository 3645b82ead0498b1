"""`babysit jump`."""

import os

import click

from monitor.cli.context import chosen_config, everyone, look_at, open_fleet
from monitor.cli.options import chosen_address, complete_names, place_options
from monitor.views import rows


@click.command()
@click.argument("name", shell_complete=complete_names, required=False)
@place_options
def jump(name: str | None) -> None:
    """Go to a worker, from inside tmux or outside it.

    With no NAME, go to the one that has waited longest, and from that to the next.
    """
    config, server = chosen_config(), chosen_address()
    if name:
        fleet, worker, _ = look_at(name)
        panes = [worker.pane]
    else:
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
