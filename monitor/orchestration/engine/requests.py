"""Builds a new effect: its task's definition, and the event that requests it."""

from monitor.orchestration import approvals
from monitor.orchestration.context import TaskContext
from monitor.orchestration.engine.definitions import Call, checked, essence
from monitor.orchestration.store import journal
from monitor.orchestration.store.ledger import BREAKPOINT, RUNNABLE
from monitor.orchestration.store.run import Run
from monitor.orchestration.store.values import JsonObject, digest, fingerprint, present
from monitor.orchestration.tasks import settings


def new_effect(run: Run, step: str, call: Call, *, execute: bool) -> tuple[JsonObject, JsonObject]:
    """The event's data, and task.json. Raises whatever is wrong with the task."""
    id_, retried = journal.ulid(), run.ledger.retried
    task = checked(call.build(TaskContext(id_, step, call.task_id, run.id, str(run.folder))))
    if execute and task["kind"] in RUNNABLE:
        from monitor.orchestration.tasks.execute import check

        check(run, task)
    is_breakpoint = task["kind"] == BREAKPOINT
    if is_breakpoint:
        task["autoApproval"] = approvals.verdict_for(task)
    # A key is used once, and a step can be taken again after each retry.
    key = f"{run.process_id}:{step}:{call.task_id}" + (f":{retried.seq}" if retried else "")
    labels, attempts = task.get("labels") or None, settings.retry(task).attempts
    identity = {"effectId": id_, "taskId": call.task_id, "invocationKey": key, "stepId": step}
    data = identity | present(
        invocationHash=digest(key.encode(errors="replace")),
        kind=task["kind"],
        label=str(call.label or (labels[0] if labels else task.get("title") or call.task_id)),
        taskDefRef=f"tasks/{id_}/task.json",
        labels=labels,
        breakpointId=approvals.routing(task).get("breakpointId") if is_breakpoint else None,
        attempts=attempts if attempts > 1 else None,
        argsSha256=fingerprint(essence(call.task_id, call.args)),
    )
    return data, task | {"schemaVersion": "2026.01.tasks-v1", **identity, "inputs": call.args}
