"""`babysit explain`."""

from collections.abc import Iterator
from pathlib import Path

import click
from msgspec.structs import replace

from classifiers import State
from monitor.cli.context import look_at
from monitor.cli.options import complete_names, place_options
from monitor.cli.screens import read_saved, screen_options
from monitor.errors import BabysitError, TmuxError, UnknownNameError
from monitor.observe.profiles import user_catalog
from monitor.remediation.attempts import holding_back
from monitor.remediation.nudges import nudges
from monitor.remediation.policy import decide
from monitor.views import explanation


@click.command()
@click.argument("target", shell_complete=complete_names, metavar="NAME|FILE")
@screen_options
@place_options
def explain(target: str, agent: str | None, title: str) -> None:
    """Say why a worker or a saved screen has its state.

    Shows the screen's regions, the rule that decided, the process, the timers, and what a watch
    would do now. --agent and --title are for a FILE.
    """
    lines = None
    # tmux allows no dot in a session's name, so a worker's has one only in what follows.
    if not (target == "-" or "." in target.partition(":")[0].replace(".%", "") or agent or title):
        try:
            lines = list(_of_worker(target))
        except (UnknownNameError, TmuxError):
            if not Path(target).exists():
                raise
    click.echo("\n".join(lines or _of_file(target, agent, title)))


def _of_worker(name: str) -> Iterator[str]:
    fleet, worker, seen = look_at(name)
    now = fleet.clock.now()
    decision = decide(replace(worker, stale=False), fleet.config, now)
    if decision.answer_trust and (refusal := holding_back(fleet, worker, seen)):
        decision = replace(decision, answer_trust=False, refusal=refusal)
    yield from explanation.of_worker(worker, seen, decision, fleet.config, now)
    for nudge in (
        nudges(fleet.config) if worker.state in (State.RATE_LIMITED, State.ERRORED) else ()
    ):
        yield explanation.of_nudge(nudge.verb, nudge.holding_off(worker, now))


def _of_file(path: str, agent: str | None, title: str) -> Iterator[str]:
    try:
        with click.open_file(path, "rb") as file:
            return explanation.of_file(*read_saved(file, user_catalog(), agent, title))
    except OSError as error:
        raise BabysitError(f"Cannot read {path}: {error.strerror}.") from error
