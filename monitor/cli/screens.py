"""Reads a saved screen for the commands that take one."""

from collections.abc import Callable
from typing import IO

import click

from classifiers import Catalog, ProfileError, Reading, Screen, classify
from monitor.cli.options import Command
from monitor.errors import BabysitError

MAX_BYTES = 16 << 20


def screen_options(command: Command) -> Command:
    options: tuple[Callable[[Command], Command], ...] = (
        click.option("--title", default="", metavar="TEXT", help="The title that its pane had."),
        click.option("--agent", metavar="NAME", help="Use this profile, and do not guess."),
    )
    for option in options:
        command = option(command)
    return command


def read_saved(
    file: IO[bytes], catalog: Catalog, agent: str | None, title: str
) -> tuple[Screen, Reading]:
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise BabysitError(f"{file.name} is larger than {MAX_BYTES >> 20} MiB, so not a screen.")
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise BabysitError(f"{file.name} is UTF-16. Save it as UTF-8.")
    screen = Screen("\n".join(data.decode("utf-8-sig", "replace").splitlines()), title)
    try:
        return screen, classify(screen, catalog, agent)
    except ProfileError as error:
        raise click.BadParameter(str(error), param_hint="--agent") from error
