"""The top-level group: which commands there are, and how an error reaches the user."""

import gc
from importlib import import_module
from typing import Any

import click
from click.shell_completion import CompletionItem

from monitor.cli.options import place_options
from monitor.errors import BabysitError

# Section of --help, then command, then the module that defines it.
SECTIONS = {
    "Look": {
        "snapshot": "snapshot",
        "top": "top",
        "jump": "jump",
        "history": "history",
        "explain": "explain",
        "classify": "classify",
        "record": "record",
    },
    "Watch": {
        "watch": "watch",
        "watch-all": "watch",
        "pr": "pr",
        "driver": "driver",
        "alerts": "alerts",
        "mute": "mute",
        "unmute": "mute",
    },
    "Steer": {
        "status": "status",
        "log": "log",
        "send": "send",
        "wait": "wait",
        "answer": "answer",
        "read": "read",
        "restart": "restart",
    },
    "Wrap": {"run": "run"} | dict.fromkeys(("list", "attach", "kill", "prune"), "sessions"),
    "Set up": {
        "demo": "demo",
        "doctor": "doctor",
        "install-skill": "install_skill",
        "config": "shells",
        "upgrade": "upgrade",
    },
}
ALIASES = {
    "ls": "list",
    "st": "status",
    "info": "status",
    "logs": "log",
    "r": "restart",
    "stop": "kill",
    "type": "send",
}
_LISTED = {name: module for section in SECTIONS.values() for name, module in section.items()} | {
    "help": "root"
}
_MODULES = _LISTED | {"complete": "shells"}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_LISTED, *ALIASES]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = ALIASES.get(cmd_name.lower(), cmd_name.lower())
        if name not in _MODULES:
            from difflib import get_close_matches

            near = get_close_matches(name, _LISTED, 2)
            hint = (
                f"Did you mean {' or '.join(near)}?"
                if near
                else f"To wrap it: babysit -- {cmd_name}"
            )
            ctx.fail(f"No such command {cmd_name!r}. {hint}")
        module = import_module(f"monitor.cli.{_MODULES[name]}")
        gc.freeze()
        gc.enable()
        return next(
            c for c in vars(module).values() if isinstance(c, click.Command) and c.name == name
        )

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        names = (name for name in self.list_commands(ctx) if name.startswith(incomplete))
        return [*map(CompletionItem, names), *click.Command.shell_complete(self, ctx, incomplete)]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands (babysit help COMMAND says more)"):
            formatter.write_dl([(title, ", ".join(names)) for title, names in SECTIONS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BabysitError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(error.exit_code)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(
    None, "-V", "--version", package_name="babysit", message="babysit %(version)s"
)
@place_options
def babysit() -> None:
    """Watch AI coding agents in tmux, and give any command an API.

    \b
      babysit snapshot             what each worker is doing now
      babysit top                  who needs you, live
      babysit watch-all --agents   call you when one does
      babysit -- make ci           wrap a command
    """


@click.command("help")
@click.argument("name", required=False)
@click.pass_context
def help_(ctx: click.Context, name: str | None) -> None:
    """Print the help of babysit, or of one command."""
    root = ctx.find_root()
    command = babysit.get_command(root, name) if name else None
    about = click.Context(command, root, command.name) if command else root
    click.echo(about.get_help())
    if aliases := [alias for alias, full in ALIASES.items() if command and full == command.name]:
        click.echo(f"\nAliases: {', '.join(aliases)}")
