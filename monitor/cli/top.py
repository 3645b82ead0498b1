"""`babysit top`."""

import os
import sys
from functools import partial

import click

from monitor.cli.context import chosen_config, everyone, open_fleet
from monitor.cli.hosts import plan, this_machine
from monitor.cli.options import chosen_address, host_option, place_options
from monitor.errors import BabysitError


@click.command()
@host_option
@place_options
def top(hosts: tuple[str, ...]) -> None:
    """Show who needs you, live.

    It only looks, until you ask it to send or answer. Alerts come from `babysit watch-all`.
    """
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise BabysitError("babysit top needs a terminal. Use babysit snapshot.")
    for name in ("COLUMNS", "LINES"):  # Textual would believe them, in a popup of another size
        os.environ.pop(name, None)
    from monitor.views.top import sources
    from monitor.views.top.actions import Actions
    from monitor.views.top.app import Source, Top

    config = chosen_config()
    fleet = open_fleet(everyone(config, commands=True), config, saves_launches=True)
    every: dict[str, Source] = {
        "workers": (sources.LocalWorkers(fleet), 0.1),
        "runs": (sources.WaitingRuns(), 2),
    }
    for host in plan((), hosts, config):
        if host.name:
            every[f"{host.name}:"] = partial(sources.remote, host), 2
    Top(every, Actions(this_machine(), chosen_address())).run()
