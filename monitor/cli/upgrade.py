"""`babysit upgrade`."""

import os
import shlex
import sys
from importlib import metadata
from pathlib import Path

import click

from monitor.cli.upgrade_source import upgrade_command


@click.command()
@click.option("--dry-run", is_flag=True, help="Only print the command.")
def upgrade(dry_run: bool) -> None:
    """Reinstall from the source that this copy came from."""
    command = upgrade_command(metadata.distribution("babysit"), Path(sys.prefix))
    click.echo(shlex.join(command))
    if not dry_run:
        os.execv(command[0], command)  # our own files are about to be replaced
