"""One agent task in one worker, as it is kept in the task's `worker.json`."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from monitor.orchestration.drive.worktrees import Worktree
from monitor.orchestration.errors import RunError
from monitor.orchestration.store.ledger import Effect
from monitor.orchestration.store.run import WORKER, Run
from monitor.orchestration.store.values import JsonObject, decode_file
from monitor.orchestration.tasks import results
from monitor.orchestration.tasks.results import Result
from monitor.support.files import private_folder


class Job(msgspec.Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    socket: str
    session: str
    ours: bool  # we started it, so we close it
    folder: str
    key: str = ""  # its pane, once that is known
    problem: str | None = None  # with the first result
    phase: Literal["unsent", "sending", "sent"] = "unsent"
    before: int = 0  # the screen's digest when the message was sent
    began: bool = False  # a turn has been seen since then
    since: float = 0  # when a worker was found for it
    restarts: int = 0  # after its worker went with the tmux server
    worktree: Worktree | None = None
    merged: bool = False


def load(run: Run, effect: Effect) -> Job | None:
    ref = _ref(effect)
    try:
        return msgspec.convert(run.load(ref), Job) if (run.folder / ref).exists() else None
    except msgspec.ValidationError as error:
        raise RunError("RUN_DAMAGED", f"{ref} cannot be read: {error}.") from error


def save(run: Run, effect: Effect, job: Job) -> None:
    with run.locked():
        run.store(_ref(effect), msgspec.to_builtins(job))


def result_path(job: Job, effect: Effect) -> Path:
    """In the worker's own folder, for an agent may not write elsewhere without asking."""
    return Path(job.folder, ".a5c/results", f"{Path(results.task_folder(effect)).name}.json")


def brief_path(result: Path) -> Path:
    """For a brief that is too long to paste."""
    return result.with_suffix(".md")


def prepare(path: Path) -> None:
    private_folder(path.parent)
    (path.parent / ".gitignore").write_text("*\n")


def written(path: Path, task: JsonObject) -> Result | str:
    """The worker's result, or what is wrong with it."""
    try:
        result = Result("ok", decode_file(path))
    except OSError as error:
        return f"{path} cannot be read: {error.strerror}"
    except RunError as error:
        return str(error)
    return results.objection(task, result) or result


def discard(path: Path) -> None:
    for each in (path, brief_path(path)):
        with suppress(OSError):
            each.unlink()


def _ref(effect: Effect) -> str:
    return f"{results.task_folder(effect)}/{WORKER}"
