"""The commands that tie runs to Claude Code."""

import json
import shlex
import sys

import click

from monitor.claude import binding
from monitor.orchestration.cli.common import Options, global_options, pass_options, session_option
from monitor.orchestration.store.values import MAX_BYTES, present

_CLAUDE = click.Choice(["claude-code"])


@click.command("harness:install-plugin")
@click.argument("harness", type=_CLAUDE)
@global_options
@pass_options
def install_plugin(options: Options, harness: str) -> None:
    """Install the plugin into Claude Code."""
    from monitor.claude import marketplace

    command = " && ".join(map(shlex.join, marketplace.commands()))
    summary = f"Would run: {command}" if options.dry_run else "Installed. Restart Claude Code."
    done = {"dryRun": True} if options.dry_run else {"output": marketplace.install()}
    options.answer({"harness": harness, "summary": summary, "command": command, **done}, summary)


@click.command("session:bind")
@click.argument("name", metavar="[RUN]", required=False)
@session_option
@global_options
@pass_options
def bind(options: Options, name: str | None, session_id: str | None) -> None:
    """Have this Claude Code session carry a run, or none."""
    folder = options.open(name, whole=False).folder if name else None
    if options.dry_run:
        binding.path(session_id)
    elif folder:
        binding.bind(session_id, folder)
    else:
        binding.save(session_id, None)
    fields = present(sessionId=session_id, runDir=folder and str(folder))
    options.answer(fields, fields)


@click.command("hook:run")
@click.option("--hook-type", type=click.Choice(["session-start", "stop"]), required=True)
@click.option("--harness", type=_CLAUDE, expose_value=False)
@global_options
@pass_options
def run_hook(options: Options, hook_type: str) -> None:
    """Answer one of Claude Code's hooks."""
    from monitor.claude import hooks

    try:
        given = json.loads(sys.stdin.buffer.read(MAX_BYTES))
        answer = hooks.stop(given) if hook_type == "stop" else hooks.session_start(given)
    except Exception as error:  # whatever it is, it must not hold Claude up
        options.warn(f"ignored: {error!r}")
        answer = {}
    click.echo(json.dumps(answer))
