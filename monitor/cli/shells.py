"""`babysit config`, and the hidden command that its completion scripts call."""

from pathlib import Path

import click
from click.shell_completion import ShellComplete

from monitor.cli import RUN_OPTIONS

_SCRIPTS = Path(__file__).with_name("completions")


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
def config(shell: str) -> None:
    """Print completions for a shell.

    For bash or zsh: eval "$(babysit config zsh)". For fish: babysit config fish | source
    """
    click.echo((_SCRIPTS / f"babysit.{shell}").read_text(encoding="utf-8"), nl=False)


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("words", nargs=-1, type=click.UNPROCESSED)
@click.pass_context
def complete(ctx: click.Context, words: tuple[str, ...]) -> None:
    """Given the words after `babysit`, print the candidates for the last, one a line.

    `:files` asks for the shell's file names, and `:command N` for its completion of the command
    that starts at word N.
    """
    *before, incomplete = words or ("",)
    if (start := _wrapped_command(before, incomplete)) is not None:
        click.echo(f":command {start + 1}")
        return
    items = ShellComplete(ctx.find_root().command, {}, "babysit", "").get_completions(
        before, incomplete
    )
    for item in items:
        click.echo(item.value if item.type == "plain" else ":files")


def _wrapped_command(before: list[str], incomplete: str) -> int | None:
    if not before or before[0] not in ("run", *RUN_OPTIONS):
        return None
    at = int(before[0] == "run")
    while at < len(before) and before[at].startswith("-"):
        if before[at] == "--":
            return at + 1
        at += 2 if RUN_OPTIONS.get(before[at]) else 1
    return (
        at if at < len(before) or (at == len(before) and not incomplete.startswith("-")) else None
    )
