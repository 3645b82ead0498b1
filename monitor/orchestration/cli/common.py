"""The options that every command takes, before or after its name, and how commands answer."""

import json
import os
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from monitor.cli.options import Command, chosen_address
from monitor.orchestration.errors import RunError
from monitor.orchestration.store import locate
from monitor.orchestration.store.run import Run
from monitor.orchestration.store.values import MAX_BYTES, Json, JsonObject, decode, decode_file
from monitor.support.text import one_line
from monitor.tmux.address import Address

if TYPE_CHECKING:
    from monitor.notify.channel import Channel
    from monitor.orchestration.hooks import Hooks
    from monitor.orchestration.notices import Notices


class Options:
    def __init__(self, as_json: bool = False) -> None:
        self.as_json, self.verbose, self.dry_run = as_json, False, False
        self.runs_dir: str | None = None
        self.command = "babysitter"
        self.interrupted = "Interrupted. The run can go on."
        self.failure: BaseException | None = None
        self._out = sys.stdout

    @property
    def folders(self) -> list[Path]:
        return locate.runs_folders(self.runs_dir)

    def open(self, name: str, *, whole: bool) -> Run:
        folder = locate.find(name, self.folders)
        self.detail(runDir=folder.absolute(), dryRun=self.dry_run, json=self.as_json)
        return Run(folder, whole=whole)

    def hooks(self, run: Run) -> "Hooks":
        from monitor.orchestration.hooks import Hooks

        return Hooks(run, self.warn)

    def notices(self, run: Run, *, echo: bool) -> "Notices":
        from monitor.orchestration.notices import Notices

        config = click.get_current_context().meta.get("babysit.config")
        channels = partial(_channels, config and config.absolute(), chosen_address())
        return Notices(run, channels, self.warn, echo=echo)

    def keep_stdout(self) -> None:
        """From here on, whatever else prints to standard output goes to stderr."""
        self._out = os.fdopen(os.dup(1), "w", errors="replace")
        os.dup2(2, 1)

    def answer(
        self, fields: JsonObject, heading: JsonObject | str, lines: list[str] | None = None
    ) -> None:
        """`fields` as JSON, or else a line that starts with the command's name, and any `lines`."""
        if self.as_json:
            text = json.dumps(fields)
        else:
            first = heading if isinstance(heading, str) else pairs(heading)
            text = "\n".join(map(one_line, [f"[{self.command}] {first}", *(lines or ())]))
        with suppress(BrokenPipeError):
            print(text, file=self._out, flush=True)

    def standing(self, fields: JsonObject) -> None:
        """Answer with where a run stands, and what it waits for."""
        shown = ("iteration", "status", "action", "count", "completionProof", "dryRun", "wouldEnd")
        line = {key: fields.get(key) for key in shown}
        line["reason"] = fields["reason"] if fields["status"] == "waiting" else None
        lines = [f"- {a['effectId']} [{a['kind']}] {a['label']}" for a in fields["nextActions"]]
        lines += [
            f"- would request [{a['kind']}] {a['label']}" for a in fields.get("wouldRequest", ())
        ]
        self.answer(
            fields, line, lines + failure_lines(fields) + [*filter(None, [fields.get("hint")])]
        )

    def fail(self, code: str, message: str, *, said: bool = False) -> None:
        self.failure = sys.exception()
        if not said:
            self.warn(message)
        if self.as_json:
            self.answer({"error": code, "message": message}, "")

    def warn(self, message: str) -> None:
        with suppress(OSError):
            click.echo(f"[{self.command}] {message}", err=True)

    def detail(self, **facts: object) -> None:
        if self.verbose:
            self.warn(f"verbose {pairs(facts)}")


pass_options = click.make_pass_decorator(Options)
session_option = click.option(
    "--session-id",
    envvar="BABYSITTER_SESSION_ID",
    metavar="ID",
    help="The Claude Code session. The plugin supplies it.",
)


def _channels(config: Path | None, server: Address) -> "dict[str, Channel]":
    from monitor.config import load_config
    from monitor.notify.channels import configured

    return configured(load_config(config), server, config)


def pairs(fields: JsonObject) -> str:
    words = {
        key: str(value).lower() if isinstance(value, bool) else value
        for key, value in fields.items()
    }
    return " ".join(f"{key}={value}" for key, value in words.items() if value is not None)


def failure_lines(fields: JsonObject) -> list[str]:
    error = fields.get("error")
    return [f"{error.get('name')}: {error.get('message')}"] if isinstance(error, dict) else []


def global_options(command: Command) -> Command:
    def keep(ctx: click.Context, parameter: click.Parameter, value: object) -> None:
        if value:
            setattr(ctx.ensure_object(Options), str(parameter.name), value)

    for names, flag, text in (
        (("--verbose",), True, "Say more on stderr."),
        (("--dry-run",), True, "Change nothing."),
        (("--json", "as_json"), True, "Print one JSON document."),
        (("--runs-dir",), False, "Where runs are kept (~/.a5c/runs)."),
    ):
        command = click.option(*names, is_flag=flag, help=text, expose_value=False, callback=keep)(
            command
        )
    return command


def given_file(name: str, *first: Path) -> Path:
    """A file that the user names: in one of the `first` folders, or else from the working one."""
    path = Path(name.replace("\\", "/"))
    places = [*(folder / path for folder in first), path]
    if found := next((place for place in places if place.exists() and not place.is_dir()), None):
        return found
    raise RunError(
        "FILE_NOT_FOUND", f"There is no file {' or '.join(dict.fromkeys(map(str, places)))}."
    )


def given_json(name: str, *first: Path) -> Json:
    if name == "-":
        return decode(sys.stdin.buffer.read(MAX_BYTES + 1), "Standard input")
    return decode_file(given_file(name, *first))
