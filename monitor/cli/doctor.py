"""`babysit doctor`."""

import click

from monitor.cli.context import chosen_tmux
from monitor.cli.options import place_options
from monitor.doctor import examine
from monitor.oneline import one_line

_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}


@click.command()
@place_options
@click.pass_context
def doctor(ctx: click.Context) -> None:
    """Check the set-up, and say which panes are workers.

    Exits 1 if something stops babysit from working.
    """
    failed = False
    for finding in examine(chosen_tmux, ctx.meta.get("babysit.config")):
        failed |= finding.level == "fail"
        level = click.style(f"{finding.level:<5}", fg=_COLOURS[finding.level])
        click.echo(f"{level} {finding.topic:<10} {one_line(finding.text)}")
        if finding.remedy:
            click.echo(f"{'':16} → {finding.remedy}")
    ctx.exit(int(failed))
