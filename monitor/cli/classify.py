"""`babysit classify`."""

from datetime import datetime
from typing import BinaryIO

import click
import msgspec

from classifiers.resets import reset_time
from monitor.cli.options import json_option
from monitor.cli.screens import read_saved, screen_options
from monitor.observe.profiles import user_catalog
from monitor.support.clock import iso


@click.command()
@click.argument("file", type=click.File("rb"), default="-")
@screen_options
@json_option("Print the reason, activity and rule too.")
def classify(file: BinaryIO, agent: str | None, title: str, as_json: bool) -> None:
    """Print the state of a saved screen.

    FILE, or standard input, holds plain or coloured text from `tmux capture-pane -p`.
    """
    _, reading = read_saved(file, user_catalog(), agent, title)
    if not as_json:
        click.echo(reading.frame_state)
        return
    resets, menu = reset_time(reading.notice, datetime.now()), reading.menu
    fields = {
        "agent": reading.agent,
        "state": reading.frame_state,
        "reason": reading.reason,
        "activity": reading.activity,
        "rule": reading.hits[-1].rule.id if reading.hits else None,
        "selected": menu.highlighted.label if menu and menu.highlighted else None,
        "resets_at": iso(resets.timestamp()) if resets else None,
    }
    click.echo(msgspec.json.encode(fields))
