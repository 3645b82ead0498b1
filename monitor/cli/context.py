"""Builds what a command needs from the options that it was given."""

import click

from monitor.clock import Clock
from monitor.config import Config, load_config
from monitor.errors import BabysitError
from monitor.fleet import Fleet
from monitor.observe.observer import Observation
from monitor.observe.tmux import Tmux
from monitor.profiles import user_catalog
from monitor.selection import Selection
from monitor.worker import Worker


def chosen_config() -> Config:
    return load_config(click.get_current_context().meta.get("babysit.config"))


def chosen_tmux() -> Tmux:
    meta = click.get_current_context().meta
    return Tmux(meta.get("babysit.socket_name"), meta.get("babysit.socket_path"))


def one_worker(fleet: Fleet, name: str) -> tuple[Worker, Observation]:
    """The worker that `name`, the fleet's only name, stands for."""
    workers = [(worker, worker.seen) for worker in fleet.look(thorough=True) if worker.seen]
    if len(workers) > 1:
        panes = ", ".join(worker.pane for worker, _ in workers)
        raise BabysitError(f"{name!r} has several agents. Give one of their panes: {panes}.")
    if not workers:
        raise BabysitError(f"{name!r} has just gone.")
    return workers[0]


def open_fleet(
    selection: Selection, config: Config, *, saving: bool = False, resume: bool = False
) -> Fleet:
    fleet = Fleet(
        chosen_tmux(), selection, config, user_catalog(), Clock(), saving=saving, resume=resume
    )
    click.get_current_context().call_on_close(fleet.close)
    return fleet
