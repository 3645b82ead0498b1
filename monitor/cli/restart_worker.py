"""`babysit restart`, when its name is a tmux worker's."""

import shlex
from contextlib import suppress

import click
import msgspec

from classifiers import State
from monitor.cli.context import chosen_config, note_in_history, open_fleet
from monitor.errors import (
    BabysitError,
    NotRestartedError,
    NotSentError,
    TmuxDownError,
    UnknownNameError,
)
from monitor.observe import ao
from monitor.remediation.relaunch import is_alive
from monitor.remediation.restarts import Dead, restart
from monitor.support.text import one_line
from monitor.tmux.panes import pane_of
from monitor.workers import naming
from monitor.workers.fleet import Fleet
from monitor.workers.launches import Launch
from monitor.workers.selection import Selection, SharedName


def restart_worker(name: str, as_json: bool) -> None:
    fleet = _fleet(name)
    dead = _find(fleet, name)
    try:
        pane, seen, plan = restart(fleet, dead)
    except (NotRestartedError, NotSentError) as error:
        raise BabysitError(f"{dead.name} was not restarted: {error}.") from error
    note_in_history(fleet, "sent", dead.name, State.DEAD, "restarted, by babysit restart")
    now = None
    with suppress(UnknownNameError, TmuxDownError):  # this also notes the new launch
        now = next(iter(_fleet(pane or dead.name).look()), None)
    fields = {
        "name": now.name if now else dead.name,
        "session": now.record.session if now else dead.name,
        "restart": "done" if plan else "by ao",
        "command": plan.words if plan else None,
        "conversation": plan.conversation if plan else None,
        "workers": [now.as_json()] if now else [],
    }
    if as_json:
        click.echo(msgspec.json.encode(fields))
        return
    how = f"in {plan.folder}: {shlex.join(plan.words)}" if plan else "by ao"
    click.echo(one_line(f"{fields['name']}: restarted {how}"))
    if plan and seen is None:
        click.echo("babysit: it is running, but has yet to show its prompt.", err=True)


def _fleet(name: str) -> Fleet:
    selection = Selection((name,), shared=SharedName.REFUSED)
    return open_fleet(selection, chosen_config(), saving=True, asks_git=False)


def _find(fleet: Fleet, name: str) -> Dead:
    """The worker that has this name now, or else the last that had it."""
    try:
        worker, *_ = fleet.look()
    except (UnknownNameError, TmuxDownError) as error:
        return _departed(fleet, name, error)
    launch = fleet.launches.of(worker.key, worker.seen.pane if worker.seen else None)
    own = None if worker.identity.shares_session else worker.identity.ao
    # After a reboot, pane ids begin again, and sessions may be restored with shells in them.
    if not own and (launch is None or "%" in name) and (earlier := _earlier(fleet, name)):
        if launch is None and not (worker.seen and worker.seen.agent):
            return Dead(name, earlier.key, worker.seen.pane if worker.seen else None)
        if earlier.key.rpartition("-")[0] != fleet.server and "%" in name:
            return Dead(name, earlier.key, None)
    return Dead(worker.name, worker.key, worker.seen.pane if worker.seen else None, own)


def _departed(fleet: Fleet, name: str, error: BabysitError) -> Dead:
    for worker in ao.read_workers().values():
        if name in (worker.id, worker.session):
            return Dead(name, f"ao-{worker.session}".replace("/", "-"), None, worker)
    if launch := _earlier(fleet, name):
        return Dead(launch.name, launch.key, None)
    dead = (each.name for each in fleet.launches.every() if not is_alive(each))
    if within := [*dict.fromkeys(other for other in dead if naming.answers_to(other, name))]:
        raise naming.ambiguous(name, within) from error
    raise error


def _earlier(fleet: Fleet, name: str) -> Launch | None:
    def names(launch: Launch) -> tuple[str, ...]:
        by_window = (f"{launch.session}:{label}" for label in (launch.window, launch.index))
        return naming.pane_name(launch.session, pane_of(launch.key)), *by_window

    every = fleet.launches.every()
    exact = (launch for launch in every if launch.name == name)
    return next(exact, None) or next((launch for launch in every if name in names(launch)), None)
