"""Runs one shell or node task, and makes a result of how it went."""

import json
import os
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from monitor.orchestration.errors import RunError
from monitor.orchestration.store import disk
from monitor.orchestration.store.ledger import Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.store.values import Json, JsonObject, decode_file, encode, stamp
from monitor.orchestration.tasks import orphans, subprocesses
from monitor.orchestration.tasks.results import Result, objection, task_folder
from monitor.support import locks
from monitor.support.files import end_of, write_private

MOST_STDOUT = 1 << 20  # in a value; stdout.log has all of it
_MOST_STDERR = 2000


def execute(run: Run, effect: Effect, task: JsonObject, lock: int) -> Result:
    """Any thread may call this. `lock` is the task's, which its process inherits."""
    own = task_folder(effect)
    refs = {
        "stdoutRef": f"{own}/stdout.log",
        "stderrRef": f"{own}/stderr.log",
        "startedAt": stamp(),
    }
    status, value = _attempt(run, effect, task, lock)
    if why := objection(task, Result(status, value)):
        status, value = "error", {"name": "SchemaError", "message": f"{effect.label}: {why}"}
    return Result(status, value, refs | {"finishedAt": stamp()})


def _attempt(run: Run, effect: Effect, task: JsonObject, lock: int) -> tuple[str, Json]:
    body, io, own = task.get(effect.kind) or {}, task.get("io") or {}, task_folder(effect)
    folder, cwd = run.folder / own, run.workspace / (body.get("cwd") or "")
    source = disk.inside(run.folder, io.get("inputJsonPath") or f"{own}/input.json")
    wanted = (
        [io["outputJsonPath"]]
        if io.get("outputJsonPath")
        else [f"{own}/output.json", f"{own}/result.json"]
    )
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
        name: _word(value) for name, value in (body.get("env") or {}).items() if value is not None
    }
    limit = body.get("timeout")
    with (
        _log(folder / "stdout.log") as out,
        _log(folder / "stderr.log") as err,
        _linked(cwd, folder, own in json.dumps(body)),
        orphans.attended(run, effect) if limit else nullcontext() as on_start,
    ):
        try:
            code = subprocesses.run(
                _command(effect.kind, body),
                limit / 1000 if limit else None,
                on_start,
                cwd=cwd,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                pass_fds=(lock,),
            )
        except (FileNotFoundError, NotADirectoryError, PermissionError, ValueError) as error:
            return "error", {
                "name": "StartError",
                "message": f"{effect.label} could not be started: {error}",
            }
    stdout = _end_of(folder / "stdout.log", MOST_STDOUT)
    if code != 0:
        how = f"timed out after {limit:g} ms" if code is None else f"exited with {code}"
        data = {
            "exitCode": code,
            "stdout": stdout[-_MOST_STDERR:],
            "stderr": _end_of(folder / "stderr.log", _MOST_STDERR),
        }
        name = "TimeoutError" if code is None else "TaskFailed"
        return "error", {"name": name, "message": f"{effect.label} {how}", "data": data}
    for path in filter(Path.is_file, outputs):
        try:
            return "ok", decode_file(path)
        except RunError as error:
            return "error", {"name": "OutputError", "message": str(error)}
    return "ok", {"success": True, "exitCode": 0, "stdout": stdout}


def _command(kind: str, body: JsonObject) -> list[str]:
    words = [_word(word) for word in body.get("args") or ()]
    if kind == "node":
        return ["node", "--", str(body.get("entry")), *words]
    return ["/bin/sh", "-c", " ".join([str(body.get("command")), *map(shlex.quote, words)])]


def _word(value: Json) -> str:
    return value if isinstance(value, str) else json.dumps(value)


@contextmanager
def _log(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _end_of(path: Path, size: int) -> str:
    with path.open("rb") as file:
        return end_of(file, size)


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
