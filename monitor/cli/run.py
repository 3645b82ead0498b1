"""`babysit run`, which `babysit -- COMMAND` is short for."""

import os
import re
import shlex
import sys
from contextlib import suppress

import click

from monitor.wrapper import launch, sessions
from monitor.wrapper.log import DEFAULT_LIMIT


def _size(ctx: click.Context, parameter: click.Parameter, text: str | None) -> int:
    found = re.fullmatch(r"([1-9]\d{0,11}) ?([KMG]?)I?B?", (text or str(DEFAULT_LIMIT)).upper())
    if found is None:
        raise click.BadParameter(f"{text!r} is not a size such as 500M.")
    return int(found[1]) << {"": 0, "K": 10, "M": 20, "G": 30}[found[2]]


@click.command(context_settings={"allow_interspersed_args": False})
@click.option("-d", "--detach", is_flag=True, help="Run it in the background.")
@click.option("-q", "--quiet", is_flag=True, help="Do not print its id.")
@click.option("--id", "id_", metavar="ID", help="Its id: letters, digits, -, _ and dots.")
@click.option("--name", help="A second name for it.")
@click.option("--max-log", metavar="SIZE", callback=_size, help="Rotate its log at this size (4G).")
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def run(
    command: tuple[str, ...],
    detach: bool,
    quiet: bool,
    id_: str | None,
    name: str | None,
    max_log: int,
) -> None:
    """Run a command as usual, with a log. Also: -- COMMAND."""
    id_, ownership = sessions.create(id_, name, list(command), max_log)
    shown = click.style(id_, fg="cyan", bold=True)
    hints = f"  babysit log -s {id_} --tail 200\n  babysit status -s {id_}"
    if not quiet:
        _say(f"babysit session {shown}: {shlex.join(command)}\n{hints}")
    exit_with((launch.run_detached if detach else launch.run_attached)(id_, ownership))


def exit_with(outcome: launch.Outcome) -> None:
    code, failure = outcome
    if failure:
        _say(f"babysit: {failure}")
    if code:
        raise SystemExit(code)


def _say(text: str) -> None:
    """Unbuffered, for a stderr that cannot be written must not change the exit code."""
    with suppress(OSError):
        os.write(2, os.fsencode(f"{text if sys.stderr.isatty() else click.unstyle(text)}\n"))
