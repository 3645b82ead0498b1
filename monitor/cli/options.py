"""The options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from monitor.tmux.address import Address

if TYPE_CHECKING:
    from classifiers import State

Command = TypeVar("Command", bound=Callable[..., object])


host_option = click.option(
    "--host",
    "hosts",
    multiple=True,
    metavar="NAME",
    help="A machine to reach over ssh. It can be repeated.",
)


def _keep(ctx: click.Context, parameter: click.Parameter, value: object) -> None:
    if value is not None:
        ctx.meta[f"babysit.{parameter.name}"] = value


def place_options(command: Command) -> Command:
    """Which server and config to use. These go before or after the command."""
    path = click.Path(path_type=Path)
    for names, kind, metavar, text in (
        (("--config", "config"), path, "FILE", "Use this config file."),
        (("-S", "socket_path"), path, "PATH", "The tmux server's socket, as in tmux."),
        (("-L", "socket_name"), click.STRING, "NAME", "The tmux server's name, as in tmux."),
    ):
        command = click.option(
            *names, type=kind, metavar=metavar, help=text, expose_value=False, callback=_keep
        )(command)
    return command


def json_option(text: str) -> Callable[[Command], Command]:
    return click.option("--json", "as_json", is_flag=True, help=text)


def not_nan(ctx: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
    """click lets nan through any range."""
    if value != value:
        raise click.BadParameter("nan is not a number.")
    return value


def _states(ctx: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> "set[State]":
    if not texts:
        return set()
    from classifiers import State

    words = (word.strip().upper() for text in texts for word in text.split(","))
    try:
        return {State(word.replace("_", "-").replace("-CMP", "-COMPLETED")) for word in words}
    except ValueError as error:
        raise click.BadParameter(f"{error}. The states are {', '.join(State)}.") from error


def wait_options(command: Command) -> Command:
    until = click.option(
        "--until",
        multiple=True,
        callback=_states,
        metavar="STATE,...",
        help="Wait for one of these.",
    )
    timeout = click.option(
        "--timeout",
        type=click.FloatRange(0),
        callback=not_nan,
        metavar="SECONDS",
        help="Give up after this long.",
    )
    return until(timeout(json_option("Print JSON.")(place_options(command))))


def chosen_address(ctx: click.Context | None = None) -> Address:
    meta = (ctx or click.get_current_context()).meta
    return Address(meta.get("babysit.socket_name"), meta.get("babysit.socket_path"))


def complete_names(ctx: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    from monitor.cli.name_kinds import window_names, worker_names
    from monitor.wrapper import sessions

    names = {sessions.LATEST, *(session.id for session in sessions.every())}
    if ctx.command.name not in ("kill", "attach"):
        names |= worker_names(chosen_address(ctx))
        names.update(window_names(chosen_address(ctx)) if ":" in start else ())
    return sorted(name for name in names if name.startswith(start))
