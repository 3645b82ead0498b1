"""`babysit driver`."""

from pathlib import Path
from typing import IO, Any

import click

from monitor.ci import advice
from monitor.ci.logs.failures import located
from monitor.ci.logs.scan import find_failure
from monitor.ci.poll import files_of
from monitor.cli.context import chosen_config, named
from monitor.cli.options import complete_names
from monitor.cli.watch import WatchOptions, start, watch_options
from monitor.errors import BabysitError
from monitor.observe.repository import top_folder


@click.command()
@click.argument("names", shell_complete=complete_names, nargs=-1, metavar="NAME...")
@click.option("--log", type=click.File("rb"), metavar="FILE", help="Only print this log's message.")
@click.option("--check", metavar="NAME", help="The check that the log is from.")
@watch_options
def driver(
    names: tuple[str, ...], log: IO[bytes] | None, check: str | None, **options: Any
) -> None:
    """Watch workers, and tell them what to fix when CI fails.

    With --log, print the message for a saved `gh run view --log-failed`, or exit 1 if the log
    names no file and line.
    """
    if bool(names) == bool(log) or bool(log) != bool(check):
        raise click.UsageError("Give either NAME, or --log FILE and --check NAME.")
    config = chosen_config()
    if log is None or check is None:
        start(named(names), config, WatchOptions(**options | {"driver": True}))
        return
    files = files_of(here) if (here := top_folder(str(Path.cwd()))) else set()
    failure = find_failure(log, check, files)
    if failure is None:
        raise BabysitError("The log names no file and line to fix, so there is no message.")
    failure = located(failure, files) or failure
    click.echo(advice.message(check, failure, config.driver.verify))
