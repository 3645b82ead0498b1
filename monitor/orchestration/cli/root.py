"""Which commands there are, the two kinds of help, and how a failure becomes an exit code."""

import signal
import sys
from importlib import import_module

import click

from monitor.errors import BabysitError, described
from monitor.orchestration.cli.common import Options, global_options

_RULES = ("approve-rule", "remove-rule", "list-rules", "should-auto-approve", "history")
_COMMANDS = {
    "runs": [f"run:{name}" for name in ("create", "assign-process", "iterate", "rebuild-state")],
    "reports": ["run:status", "run:events", "run:list"],
    "drive": ["run:drive"],
    "recovery": ["run:retry", "run:cancel"],
    "tasks": ["task:list", "task:show", "task:post"],
    "library": [f"process-library:{name}" for name in ("active", "list", "use", "clone", "update")],
    "harness": ["harness:install-plugin", "session:bind", "hook:run"],
    "breakpoints": [f"breakpoint:{name}" for name in _RULES],
}
_MODULES = {name: module for module, names in _COMMANDS.items() for name in names}
_FOR_PEOPLE = (
    "run:drive",
    "run:retry",
    "run:cancel",
    "run:list",
    "run:status",
    "run:events",
    "task:list",
    "task:post",
    *_COMMANDS["breakpoints"],
    *_COMMANDS["library"],
    "harness:install-plugin",
)
_FOR_PEOPLE_ALONE = (
    "harness:install-plugin",
    "run:list",
    "breakpoint:approve-rule",
    "breakpoint:remove-rule",
)


class RunCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        for_people = ctx.meta.get("babysitter.human")
        return (
            list(_FOR_PEOPLE)
            if for_people
            else [name for name in _MODULES if name not in _FOR_PEOPLE_ALONE]
        )

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            from difflib import get_close_matches

            near = "".join(
                f" Did you mean {name}?" for name in get_close_matches(cmd_name, _MODULES, 1)
            )
            ctx.fail(f"No such command {cmd_name!r}.{near}")
        ctx.ensure_object(Options).command = cmd_name
        module = import_module(f"monitor.orchestration.cli.{_MODULES[cmd_name]}")
        return next(
            c for c in vars(module).values() if isinstance(c, click.Command) and c.name == cmd_name
        )


def _help_for_people(ctx: click.Context, parameter: click.Parameter, wanted: bool) -> None:
    if wanted:
        ctx.meta["babysitter.human"] = True
        click.echo(ctx.get_help())
        ctx.exit()


@click.group(cls=RunCommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(None, "-v", "--version", package_name="babysit", message="%(version)s")
@click.option(
    "--help-human",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_help_for_people,
    help="List the commands for people, not agents.",
)
@global_options
def babysitter() -> None:
    """Run journaled workflows that survive a crash."""


def run_command(words: list[str]) -> int:
    options = Options(as_json="--json" in words)
    for number in (signal.SIGTERM, signal.SIGHUP):  # unwind, so that running tasks are ended
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    try:
        return int(
            babysitter(words, prog_name="babysitter", standalone_mode=False, obj=options) or 0
        )
    except click.ClickException as error:
        error.show()
        options.fail("INVALID_ARGUMENTS", error.format_message(), said=True)
    except click.Abort:
        options.fail("INTERRUPTED", options.interrupted)
        return 130
    except BabysitError as error:
        options.fail(getattr(error, "code", "ERROR"), str(error))
    except OSError as error:
        options.fail("IO_ERROR", f"{described(error)}. All that was acknowledged is kept.")
    except Exception as error:
        options.fail("INTERNAL_ERROR", f"Internal error: {error!r}. --verbose shows where.")
        return 2
    finally:
        if options.verbose and options.failure:
            import traceback

            traceback.print_exception(options.failure, file=sys.stderr)
    return 1
