"""`babysit pr`."""

from contextlib import closing
from typing import Any

import click

from monitor.ci.lookup import worker_for
from monitor.cli.context import chosen_config, everyone, open_fleet
from monitor.cli.watch import WatchOptions, start, watch_options
from monitor.views.report import Reporter
from monitor.workers.selection import Selection


@click.command()
@click.argument("query", metavar="NUMBER|URL|BRANCH")
@watch_options
def pr(query: str, **options: Any) -> None:
    """Watch the worker that has a pull request or branch."""
    config, chosen = chosen_config(), WatchOptions(**options)
    fleet = open_fleet(everyone(config), config)
    workers = fleet.look(thorough=True)
    worker = worker_for(query.strip(), workers)
    if not chosen.once and not chosen.detach:
        found = f"Resolved {query} → {worker.description}, in {worker.folder}"
        with closing(Reporter(as_json=chosen.as_json)) as report:
            report.say("start", found)
    start(Selection((worker.name,)), config, chosen)
