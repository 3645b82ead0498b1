"""Runs one shell or node task, and makes a result of how it went."""

import json
import os
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from monitor.orchestration.errors import RunError
from monitor.orchestration.store import disk
from monitor.orchestration.store.ledger import Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.store.values import Json, JsonObject, decode_file, encode, stamp
from monitor.orchestration.tasks import orphans, settings
from monitor.orchestration.tasks.results import Result, objection, task_folder, wrong_exit
from monitor.orchestration.tasks.subprocesses import Subprocesses
from monitor.support import locks
from monitor.support.files import end_of, write_private

_MOST_IN_A_VALUE, _MOST_IN_AN_ERROR = 1 << 20, 2000  # bytes of a log


def execute(run: Run, effect: Effect, task: JsonObject, lock: int, group: Subprocesses) -> Result:
    """Any thread may call this. `lock` is the task's, which its process inherits."""
    own = task_folder(effect)
    refs = {
        "stdoutRef": f"{own}/stdout.log",
        "stderrRef": f"{own}/stderr.log",
        "startedAt": stamp(),
    }
    status, value = _attempt(run, effect, task, lock, group)
    if why := objection(task, Result(status, value)):
        status, value = "error", {"name": "SchemaError", "message": f"{effect.label}: {why}"}
    return Result(status, value, refs | {"finishedAt": stamp()})


def check(run: Run, task: JsonObject) -> None:
    """Raise ValueError or RunError unless the task can be run."""
    settings.check_runnable(task)
    for name in ("inputJsonPath", "outputJsonPath"):
        if ref := settings.io_ref(task, name):
            disk.inside(run.folder, ref)


def _attempt(
    run: Run, effect: Effect, task: JsonObject, lock: int, group: Subprocesses
) -> tuple[str, Json]:
    try:
        check(run, task)
    except (ValueError, RunError) as error:  # it was requested for a caller to do
        return _not_started(effect, error)
    own, given = task_folder(effect), partial(settings.setting, task)
    folder, cwd = run.folder / own, run.workspace / (given("cwd") or "")
    source = disk.inside(run.folder, settings.io_ref(task, "inputJsonPath") or f"{own}/input.json")
    named = settings.io_ref(task, "outputJsonPath")
    wanted = [named] if named else [f"{own}/output.json", f"{own}/result.json"]
    outputs = [disk.inside(run.folder, ref) for ref in wanted]
    # A task may take its own folder to be under the one that it works in.
    outputs += [cwd / ref for ref in wanted if ref.startswith(f"{own}/")]
    write_private(source, encode(task.get("inputs")))
    disk.make_folder(outputs[0].parent)
    for path in outputs:  # an attempt that was cut off may have left one
        with suppress(NotADirectoryError):
            path.unlink(missing_ok=True)
    environment = os.environ | orphans.marks(run, effect)
    environment |= {
        "BABYSITTER_RUN_ID": run.id,
        "BABYSITTER_INPUT_JSON": str(source),
        "BABYSITTER_OUTPUT_JSON": str(outputs[0]),
    }
    environment |= {
        name: _word(value) for name, value in (given("env") or {}).items() if value is not None
    }
    command = _command(task)
    with (
        _log(folder / "stdout.log") as out,
        _log(folder / "stderr.log") as err,
        _linked(cwd, folder, own in json.dumps([command, given("env")])),
        orphans.attended(run, effect) as on_start,
    ):
        try:
            code = group.run(
                command,
                settings.timeout(task),
                on_start,
                cwd=cwd,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                pass_fds=(lock,),
            )
        except (FileNotFoundError, NotADirectoryError, PermissionError, ValueError) as error:
            return _not_started(effect, error)
    if code not in (expected := settings.exit_codes(task) or [0]):
        data = {"exitCode": code} | _printed(folder, "stdout", _MOST_IN_AN_ERROR)
        data |= _printed(folder, "stderr", _MOST_IN_AN_ERROR)
        if code is not None:
            return "error", wrong_exit(effect, data, expected)
        message = f"{effect.label} timed out after {given('timeout', 'timeoutMs'):g} ms"
        return "error", {"name": "TimeoutError", "message": message, "data": data}
    for path in filter(Path.is_file, outputs):
        try:
            return "ok", decode_file(path)
        except RunError as error:
            return "error", {"name": "OutputError", "message": str(error)}
    return "ok", {"success": True, "exitCode": code} | _printed(folder, "stdout", _MOST_IN_A_VALUE)


def _not_started(effect: Effect, why: Exception) -> tuple[str, Json]:
    return "error", {"name": "StartError", "message": f"{effect.label} could not be started: {why}"}


def _command(task: JsonObject) -> list[str]:
    words = [_word(word) for word in settings.setting(task, "args") or ()]
    if task["kind"] == "node":
        return ["node", "--", settings.program(task), *words]
    return ["/bin/sh", "-c", " ".join([settings.program(task), *map(shlex.quote, words)])]


def _word(value: Json) -> str:
    return value if isinstance(value, str) else json.dumps(value)


@contextmanager
def _log(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _printed(folder: Path, stream: str, size: int) -> JsonObject:
    """The end of a log. If that is not all of it, where the rest is."""
    with (path := folder / f"{stream}.log").open("rb") as file:
        text, cut = end_of(file, size), file.tell() > size
    return {stream: text} | (
        {f"{stream}Truncated": True, f"{stream}Path": str(path)} if cut else {}
    )


@contextmanager
def _linked(cwd: Path, folder: Path, wanted: bool) -> Iterator[None]:
    """For a command that names `tasks/<id>`, that path leads to the task's folder while it runs."""
    link = cwd / "tasks" / folder.name
    if wanted:
        with suppress(OSError), locks.held(cwd):
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(folder)
    try:
        yield
    finally:
        if wanted and link.is_symlink():
            with suppress(OSError), locks.held(cwd):
                link.unlink()
                link.parent.rmdir()
