"""An effect's result: checking one, committing it, and reading it back."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from monitor.orchestration.errors import RunError, TaskFailed
from monitor.orchestration.store import disk
from monitor.orchestration.store.ledger import BREAKPOINT, Effect
from monitor.orchestration.store.run import Run, blob_digest
from monitor.orchestration.store.values import Json, JsonObject, present, stamp
from monitor.orchestration.tasks import schemas, settings
from monitor.support import locks

SCHEMA = "2026.01.results-v1"


class Result(NamedTuple):
    status: str
    value: Json = None  # the error, if that is the status
    more: JsonObject = {}  # noqa: RUF012 (stdoutRef, stderrRef, startedAt, finishedAt, metadata)


def as_error(posted: Json) -> JsonObject:
    if isinstance(posted, dict) and isinstance(posted.get("name"), str):
        kept = present(stack=posted.get("stack"), data=posted.get("data"))
        return {"name": posted["name"], "message": str(posted.get("message", ""))} | kept
    said = (posted.get("message") or posted.get("error")) if isinstance(posted, dict) else posted
    message = (
        said if isinstance(said, str) else json.dumps(posted) if posted else "The task failed."
    )
    return present(name="Error", message=message, data=posted if posted != said else None)


def unwrapped(value: Json, effect: Effect) -> Json:
    """A task may write result.json itself, where a crash may have left our own form of it."""
    ours = isinstance(value, dict) and (value.get("schemaVersion"), value.get("effectId")) == (
        SCHEMA,
        effect.id,
    )
    return value.get("value", value.get("error")) if ours else value


def objection(task: JsonObject, result: Result) -> str | None:
    """Why a result cannot be taken for this task."""
    value = result.value
    if task.get("kind") == BREAKPOINT:
        answered = (
            result.status == "ok"
            and isinstance(value, dict)
            and isinstance(value.get("approved"), bool)
        )
        return (
            None
            if answered
            else 'a breakpoint needs --status ok and {"approved": true} or {"approved": false}'
        )
    schema = settings.schema(task)
    return schemas.misfit(value, schema) if result.status == "ok" and schema else None


def by_exit_code(task: JsonObject, effect: Effect, posted: Result) -> Result:
    """A posted result, with the status that `expectedExitCode` gives it."""
    value, expected = posted.value, settings.exit_codes(task)
    if posted.status == "error" and isinstance(value, dict) and "exitCode" not in value:
        value = value.get("data")
    if expected is None or not isinstance(value, dict) or "exitCode" not in value:
        return posted
    if str(value["exitCode"]) in map(str, expected):
        return posted._replace(status="ok", value=value)
    if posted.status == "error":
        return posted
    return posted._replace(status="error", value=wrong_exit(effect, value, expected))


def wrong_exit(effect: Effect, data: JsonObject, expected: list[int]) -> JsonObject:
    instead = "" if expected == [0] else f", not {' or '.join(map(str, expected))}"
    message = f"{effect.label} exited with {data['exitCode']}{instead}"
    return {"name": "TaskFailed", "message": message, "data": data}


def failure(name: str, message: str) -> Result:
    return Result("error", {"name": name, "message": message})


def commit(run: Run, effect: Effect, result: Result, *, running: bool = False) -> JsonObject:
    """Call this inside `locked`, for a pending effect. Returns the event's data.

    A task that is still `running` may yet write result.json, so the result goes beside it.
    """
    now, request = stamp(), effect.request
    more = {"startedAt": now, "finishedAt": now} | result.more
    error = as_error(result.value) if result.status == "error" else None
    ref = f"{task_folder(effect)}/{'posted' if running else 'result'}.json"
    identity = {
        "effectId": effect.id,
        "taskId": request["taskId"],
        "invocationKey": request.get("invocationKey"),
    }
    body = {"error": error} if error else {"result": result.value, "value": result.value}
    sha = run.store(
        ref, {"schemaVersion": SCHEMA, **identity, "status": result.status, **body, **more}
    )
    more.pop("metadata", None)
    approved = result.value.get("approved") if effect.kind == BREAKPOINT else None
    data = {"effectId": effect.id, "status": result.status, "resultRef": ref, "resultSha256": sha}
    data |= present(
        error=error, **more, breakpointId=request.get("breakpointId"), approved=approved
    )
    return run.append("EFFECT_RESOLVED", data).data


def settle(run: Run, effect: Effect, result: Result) -> None:
    """Commit a result, unless one was posted meanwhile."""
    with run.locked():
        if effect.id in run.ledger.pending:
            commit(run, effect, result)


def stored(run: Run, effect: Effect) -> JsonObject | None:
    resolution = effect.resolution or {}
    if not resolution.get("resultRef"):
        return None
    record = run.load(resolution["resultRef"], resolution.get("resultSha256"))
    if not isinstance(record, dict):
        raise RunError("RUN_DAMAGED", f"{resolution['resultRef']} is not a result.")
    return record


def outcome(run: Run, effect: Effect) -> Json | TaskFailed:
    """What the process gets for a resolved effect."""
    record = stored(run, effect) or {}
    if effect.status == "resolved_error":
        error = as_error((effect.resolution or {}).get("error") or record.get("error"))
        return TaskFailed(error["name"], error["message"], error.get("data"))
    value = record.get("result", record.get("value"))
    if value is None and (ref := record.get("resultRef")):  # the SDK's, if large
        value = run.load(ref, blob_digest(ref))
    if effect.kind == BREAKPOINT and objection({"kind": BREAKPOINT}, Result("ok", value)):
        # The SDK takes any answer, and "maybe" is no approval.
        return {"approved": False, "response": value}
    return value


def task_folder(effect: Effect) -> str:
    if not effect.id.replace("-", "").replace("_", "").isalnum():
        raise RunError("INVALID_REF", f"{effect.id!r} cannot be an effect's id.")
    return f"tasks/{effect.id}"


@contextmanager
def task_lock(run: Run, effect: Effect) -> Iterator[int | None]:
    """A descriptor for the task's process to inherit, or None if one of them still runs."""
    folder = disk.inside(run.folder, task_folder(effect))
    disk.make_folder(folder)
    with ExitStack() as stack:
        try:
            descriptor = stack.enter_context(locks.held(folder, 0))
        except TimeoutError:
            descriptor = None
        yield descriptor
