"""Builds what a command needs from the options that it was given."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING

import click

from monitor.cli.name_kinds import TMUX, target
from monitor.cli.options import chosen_address
from monitor.config import Config, load_config
from monitor.errors import BabysitError
from monitor.observe.observer import Observation
from monitor.observe.profiles import user_catalog
from monitor.support.clock import Clock
from monitor.tmux.client import Tmux
from monitor.views.report import Reporter
from monitor.workers.fleet import Fleet
from monitor.workers.selection import Selection, SharedName
from monitor.workers.worker import Worker

if TYPE_CHECKING:
    from monitor.notify.channel import Channel


def chosen_config() -> Config:
    return load_config(click.get_current_context().meta.get("babysit.config"))


def chosen_channels(config: Config) -> "dict[str, Channel]":
    from monitor.notify.channels import configured

    path = click.get_current_context().meta.get("babysit.config")
    return configured(config, chosen_address(), path)


def reporter(*, as_json: bool) -> Reporter:
    """The command ends only when its lines are written."""
    report = Reporter(as_json=as_json)
    click.get_current_context().call_on_close(report.close)
    return report


def chosen_tmux() -> Tmux:
    return Tmux(chosen_address())


def named(
    names: Sequence[str], *, own_pane: bool = True, shared: SharedName = SharedName.ALL
) -> Selection:
    """The workers and wrapped commands that have these names."""
    targets = [target(name, chosen_address()) for name in names]
    workers = tuple(found for found in targets if isinstance(found, str))
    commands = tuple(found.id for found in targets if not isinstance(found, str))
    return Selection(workers, own_pane=own_pane, commands=commands, shared=shared)


def everyone(config: Config, *, own_pane: bool = False, commands: bool = False) -> Selection:
    """The workers of `watch-all`, every other agent, and with `commands` all that are running."""
    return Selection(
        globs=config.workers, agents=True, own_pane=own_pane, running_commands=commands
    )


def look_at(
    name: str, *, own_pane: bool = True, to_type: bool = False, asks_git: bool = True
) -> tuple[Fleet, Worker, Observation]:
    """The one tmux worker that `name` stands for. One that is `to_type` into needs no git facts."""
    selection = Selection((name.removeprefix(TMUX),), own_pane=own_pane, shared=SharedName.REFUSED)
    fleet = open_fleet(
        selection, chosen_config(), saving=to_type, asks_git=asks_git and not to_type
    )
    workers = [(worker, worker.seen) for worker in fleet.look(thorough=True) if worker.seen]
    if not workers:
        raise BabysitError(f"{name!r} has just gone.")
    return fleet, *workers[0]


def note_in_history(fleet: Fleet, kind: str, name: str, state: str, text: str) -> None:
    from monitor.history.recorder import HistoryRecorder

    with closing(HistoryRecorder(fleet, partial(click.echo, err=True))) as recorder:
        recorder.note(kind, name, state, text)


def open_fleet(selection: Selection, config: Config, **options: bool) -> Fleet:
    """`options` are those of `Fleet`."""
    fleet = Fleet(chosen_tmux(), selection, config, user_catalog(), Clock(), **options)
    click.get_current_context().call_on_close(fleet.close)
    return fleet
