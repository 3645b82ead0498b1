"""Builds what a command needs from the options that it was given."""

import click

from monitor.clock import Clock
from monitor.config import Config, load_config
from monitor.fleet import Fleet
from monitor.observe.tmux import Tmux
from monitor.profiles import user_catalog
from monitor.selection import Selection


def chosen_config() -> Config:
    return load_config(click.get_current_context().meta.get("babysit.config"))


def chosen_tmux() -> Tmux:
    meta = click.get_current_context().meta
    return Tmux(meta.get("babysit.socket_name"), meta.get("babysit.socket_path"))


def open_fleet(
    selection: Selection, config: Config, *, saving: bool = False, resume: bool = False
) -> Fleet:
    fleet = Fleet(
        chosen_tmux(), selection, config, user_catalog(), Clock(), saving=saving, resume=resume
    )
    click.get_current_context().call_on_close(fleet.close)
    return fleet
