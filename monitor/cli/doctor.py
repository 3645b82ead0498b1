"""`babysit doctor`."""

import click

from monitor.cli.context import chosen_config, chosen_tmux
from monitor.cli.doctor_checks import examine, try_channels
from monitor.cli.options import chosen_address, place_options
from monitor.support.text import one_line

_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}


@click.command()
@click.option("--notify", is_flag=True, help="Instead, send a test to every channel.")
@place_options
@click.pass_context
def doctor(ctx: click.Context, notify: bool) -> None:
    """Check the set-up, and say which panes are workers.

    Exits 1 if something stops babysit from working.
    """
    failed = False
    if notify:
        findings = try_channels(chosen_config(), chosen_address())
    else:
        findings = examine(chosen_tmux, ctx.meta.get("babysit.config"))
    for finding in findings:
        failed |= finding.level == "fail"
        level = click.style(f"{finding.level:<5}", fg=_COLOURS[finding.level])
        click.echo(f"{level} {finding.topic:<10} {one_line(finding.text)}")
        if finding.remedy:
            click.echo(f"{'':16} → {finding.remedy}")
    ctx.exit(int(failed))
