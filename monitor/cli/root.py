"""The top-level group: which commands there are, and how an error reaches the user."""

import gc
from importlib import import_module
from typing import Any

import click

from monitor.cli.options import place_options
from monitor.errors import BabysitError

# Section of --help, then command, then the module that defines it.
SECTIONS = {
    "Look": {
        "snapshot": "snapshot",
        "explain": "explain",
        "classify": "classify",
        "record": "record",
    },
    "Watch": {"watch": "watch", "watch-all": "watch", "pr": "pr", "driver": "driver"},
    "Steer": {"send": "send", "wait": "wait"},
    "Set up": {"demo": "demo", "doctor": "doctor", "install-skill": "install_skill"},
}
_MODULES = {name: module for section in SECTIONS.values() for name, module in section.items()}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.lower()
        if name not in _MODULES:
            from difflib import get_close_matches

            near = get_close_matches(name, _MODULES, 2)
            hint = f" Did you mean {' or '.join(near)}?" if near else ""
            ctx.fail(f"No such command {cmd_name!r}.{hint}")
        module = import_module(f"monitor.cli.{_MODULES[name]}")
        gc.freeze()
        gc.enable()
        command: click.Command = getattr(module, name.replace("-", "_"))
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            commands = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(title):
                formatter.write_dl([(name, c.get_short_help_str(62)) for name, c in commands if c])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BabysitError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(error.exit_code)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="babysit", message="babysit %(version)s")
@place_options
def babysit() -> None:
    """Watch AI coding agents in tmux."""
