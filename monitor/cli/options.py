"""The options that say which server and config to use. They go before or after the command."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from monitor.observe.server import Address

Command = TypeVar("Command", bound=Callable[..., object])


def _keep(ctx: click.Context, parameter: click.Parameter, value: object) -> None:
    if value is not None:
        ctx.meta[f"babysit.{parameter.name}"] = value


def place_options(command: Command) -> Command:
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


def chosen_address(ctx: click.Context | None = None) -> Address:
    meta = (ctx or click.get_current_context()).meta
    return Address(meta.get("babysit.socket_name"), meta.get("babysit.socket_path"))


def complete_names(ctx: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    from monitor.wrapper import sessions

    names = {sessions.LATEST, *(session.id for session in sessions.every())}
    if ctx.command.name not in ("kill", "restart", "attach"):
        names |= chosen_address(ctx).names()
    return sorted(name for name in names if name.startswith(start))
