"""`babysit record`."""

from pathlib import Path

import click

from classifiers import State
from classifiers.states import TIMED
from monitor.cli.context import look_at
from monitor.cli.options import complete_names, place_options
from monitor.cli.record_fixture import Label, save
from monitor.errors import BabysitError
from monitor.observe.processes import Kind


@click.command()
@click.argument("name", shell_complete=complete_names)
@click.option(
    "--state",
    type=click.Choice([state.value for state in State], case_sensitive=False),
    metavar="STATE",
    help="The right state, if babysit has it wrong.",
)
@click.option("--reason", help="The right reason, such as permission.")
@click.option("--scenario", default="recorded", help="A few words for the file's name.")
@click.option("--agent-version", default="", metavar="VERSION", help="For the index.")
@click.option(
    "-o",
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="babysit-screens",
    help="The folder (./babysit-screens).",
)
@place_options
def record(
    name: str, state: str | None, reason: str | None, scenario: str, agent_version: str, out: Path
) -> None:
    """Save a worker's screen for a bug report or a test."""
    _, worker, seen = look_at(name)
    reading, menu = seen.reading, seen.reading.menu
    # What the timers add is not on the screen, so by default it is not in the label.
    labelled = State(state) if state else worker.record.state
    by_process = seen.program.kind in (Kind.SHELL, Kind.NONE) or seen.program.stopped
    by_history = labelled in TIMED or (state is None and labelled is not reading.state)
    label = Label(
        agent=worker.record.agent or reading.agent,
        scenario=scenario,
        state=labelled,
        reason=reason or (reading.reason if labelled is reading.state else None),
        version=agent_version,
        needs="process" if by_process else "time" if by_history else "screen",
        selected=menu.highlighted.label if menu and menu.highlighted else None,
    )
    try:
        path = save(out, seen.pane, seen.text, label)
    except OSError as error:
        raise BabysitError(f"Cannot save in {out}: {error.strerror}.") from error
    click.echo(f"Saved {path}, labelled {labelled} in {out / 'index.jsonl'}.")
    if state is None:
        click.echo("If that state is wrong, correct it there, or record again with --state.")
    click.echo("A screen can hold secrets. Read it, and the index, before you share them.")
