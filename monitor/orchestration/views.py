"""Pure: a run and its parts as the JSON that commands print."""

import os

from monitor.orchestration.store.journal import Event
from monitor.orchestration.store.ledger import BREAKPOINT, RUNNABLE, SLEEP, Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.store.values import JsonObject, present


def secrets_allowed() -> bool:
    return os.environ.get("BABYSITTER_ALLOW_SECRET_LOGS", "").lower() in ("true", "1")


def status(run: Run) -> JsonObject:
    ledger, head, pending = run.ledger, run.head, run.ledger.pending_by_kind()
    runnable = sum(pending.get(kind, 0) for kind in RUNNABLE)
    total = sum(pending.values())
    return present(
        runId=run.id,
        state=ledger.state,
        lastEvent=f"{head.type}#{head.seq:04} {head.time}",
        pendingByKind=pending,
        pendingEffectsSummary={
            "totalPending": total,
            "countsByKind": pending,
            "autoRunnableCount": runnable,
        },
        needsMoreIterations=not ledger.ending and (runnable > 0 or total == 0),
        metadata={
            "processId": run.process_id,
            "stateVersion": head.seq,
            "pendingEffectsByKind": pending,
            "journalHead": {"seq": head.seq, "ulid": head.ulid},
        },
        error=failure(run),
        completionProof=run.proof,
    )


def failure(run: Run) -> JsonObject | None:
    ending = run.ledger.ending
    if ending and ending.type == "RUN_HALTED":
        return {"name": "Halted", "message": ending.data.get("reason")}
    return _without_payload(ending.data).get("error") if ending else None


def label(run: Run, of: Event) -> str | None:
    """Of the task that an event is about."""
    about = run.ledger.effects.get(str(of.data.get("effectId")))
    return about.label if about else None


def event(run: Run, of: Event, *, payloads: bool) -> JsonObject:
    return {
        "seq": of.seq,
        "ulid": of.ulid,
        "type": of.type,
        "recordedAt": of.time,
        "filename": of.name,
        "path": f"journal/{of.name}",
        "data": of.data if payloads else _without_payload(of.data),
        "checksum": of.checksum,
    } | present(label=label(run, of))


def effect(of: Effect) -> JsonObject:
    request, resolution = of.request, of.resolution or {}
    fields = {
        "effectId": of.id,
        "taskId": request["taskId"],
        "stepId": of.step,
        "status": of.status,
    }
    fields |= {
        "kind": of.kind,
        "label": of.label,
        "taskDefRef": request["taskDefRef"],
        "inputsRef": request.get("inputsRef"),
    }
    fields |= {key: resolution.get(key) for key in ("resultRef", "stdoutRef", "stderrRef")}
    return fields | present(
        labels=request.get("labels"), requestedAt=of.requested_at, resolvedAt=of.resolved_at
    )


def action(of: Effect, task: JsonObject, pending: int) -> JsonObject:
    """What a caller needs in order to carry an effect out."""
    asked = {
        key: of.request[key]
        for key in ("effectId", "invocationKey", "taskId", "stepId", "taskDefRef", "labels")
        if key in of.request
    }
    until = (task.get("sleep") or {}).get("targetEpochMs") if of.kind == SLEEP else None
    hints = present(pendingCount=pending, sleepUntilEpochMs=until)
    return asked | {
        "kind": of.kind,
        "label": of.label,
        "taskDef": task,
        "requestedAt": of.requested_at,
        "schedulerHints": hints,
    }


def waiting_reason(kinds: list[str]) -> str:
    if len(kinds) > 1:
        return f"mixed-pending:{','.join(kinds)}"
    return f"{kinds[0]}-waiting" if kinds[0] in (BREAKPOINT, SLEEP) else f"{kinds[0]}-pending"


def _without_payload(data: JsonObject) -> JsonObject:
    error = data.get("error")
    if not isinstance(error, dict) or "data" not in error:
        return data
    return data | {"error": {key: value for key, value in error.items() if key != "data"}}
