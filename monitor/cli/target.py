"""The `-s` option, which names a wrapped command or a tmux worker."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from monitor.cli.name_kinds import COMMAND, TMUX, target, worker_names
from monitor.cli.options import chosen_address, complete_names
from monitor.errors import TmuxError, UnknownNameError
from monitor.wrapper import sessions

if TYPE_CHECKING:
    from monitor.cli.hosts import FarWorker

session_option = click.option(
    "-s",
    "--session",
    "name",
    metavar="NAME",
    shell_complete=complete_names,
    help=f"An id, a worker, or `latest`. By default ${sessions.VARIABLE}, or else `latest`.",
)


def chosen_target(name: str | None) -> sessions.Session | str:
    return chosen_session(None) if name is None else target(name, chosen_address())


def chosen_session(name: str | None) -> sessions.Session:
    if name is None:
        name = os.environ.get(sessions.VARIABLE) or sessions.LATEST
    if name.startswith(TMUX):
        raise UnknownNameError("This is for wrapped commands alone.")
    return sessions.require(name.removeprefix(COMMAND))


def elsewhere(name: str | None, hosts: tuple[str, ...]) -> "FarWorker | None":
    """The worker, if it is on another machine."""
    if hosts and not name:
        raise click.UsageError("--host needs the worker's name.")
    if not name or not (hosts or ":" in name):
        return None
    from monitor.cli.hosts import far_worker

    return far_worker(name, hosts)


@contextmanager
def as_worker(name: str) -> Iterator[None]:
    """Says, when tmux has no such worker to offer, that it is no wrapped command either."""
    try:
        yield
    except (UnknownNameError, TmuxError) as error:
        if name not in worker_names(chosen_address()):
            error.args = (f"{error} No wrapped session is named {name!r}.",)
        raise
