"""One `run:iterate`, and its report."""

from monitor.orchestration import approvals, views
from monitor.orchestration.engine.stepper import Engine
from monitor.orchestration.hooks import Hooks
from monitor.orchestration.store.ledger import BREAKPOINT, RUNNABLE
from monitor.orchestration.store.run import Run
from monitor.orchestration.store.values import JsonObject, present


def iterate(run: Run, hooks: Hooks, number: int, *, execute: bool) -> JsonObject:
    """A run that has ended is only reported."""
    if run.ledger.ending:
        return report(run, hooks, number, standing(run))
    engine = Engine(run, hooks, execute=execute)
    with hooks.iteration(number) as outcome:
        engine.advance()
        ran = elsewhere = 0
        if execute and any(effect.kind in RUNNABLE for effect in run.ledger.pending.values()):
            from monitor.orchestration.tasks.pool import run_tasks

            ran, elsewhere = run_tasks(run, hooks.announce)
        outcome |= standing(run)
        if ran and not run.ledger.ending:
            outcome |= {
                "status": "executed",
                "action": "executed-tasks",
                "reason": "auto-runnable-tasks",
                "count": ran,
            }
        elif elsewhere and not run.ledger.ending:
            outcome["reason"] = "tasks-running-elsewhere"
    return report(run, hooks, number, outcome, execute=execute)


def preview(run: Run, hooks: Hooks, number: int, *, execute: bool = True) -> JsonObject:
    engine = None if run.ledger.ending else Engine(run, hooks, execute=execute)
    ending, planned = engine.preview() if engine else (None, [])
    would = {
        "wouldRequest": [
            {key: data[key] for key in ("stepId", "taskId", "kind", "label")} for data in planned
        ]
    }
    would_end = ending and (
        "failed" if ending.error else "halted" if ending.halted else "completed"
    )
    return (
        report(run, hooks, number, standing(run))
        | {"dryRun": True}
        | would
        | present(wouldEnd=would_end)
    )


def standing(run: Run) -> JsonObject:
    ledger = run.ledger
    if ledger.ending:
        output = (
            {"output": run.output()}
            if ledger.state == "completed"
            else {"error": views.failure(run)}
        )
        return {"status": ledger.state, "action": "none", "reason": ledger.state} | output
    if not ledger.pending:
        return {"status": "none", "action": "none", "reason": "no-pending-effects"}
    reason = views.waiting_reason(list(ledger.pending_by_kind()))
    return {
        "status": "waiting",
        "action": "waiting",
        "reason": reason,
        "count": len(ledger.pending),
    }


def report(
    run: Run, hooks: Hooks, number: int, outcome: JsonObject, *, execute: bool = False
) -> JsonObject:
    pending = [] if run.ledger.ending else list(run.ledger.pending.values())
    theirs = (effect for effect in pending if not (execute and effect.kind in RUNNABLE))
    actions = [views.action(effect, run.definition(effect), len(pending)) for effect in theirs]
    wakes = (action["schedulerHints"].get("sleepUntilEpochMs") for action in actions)
    metadata = {
        "runId": run.id,
        "processId": run.process_id,
        "hookStatus": hooks.status,
        "stateVersion": run.head.seq,
    }
    more = present(
        until=min(filter(None, wakes), default=None),
        completionProof=run.proof,
        hint=_hint(run, actions),
    )
    return {
        "iteration": number,
        "iterationCount": number,
        **outcome,
        "nextActions": actions,
        **more,
        "metadata": metadata,
    }


def _hint(run: Run, actions: list[JsonObject]) -> str | None:
    """Why a run that was meant to go on by itself has stopped at a breakpoint."""
    task = next((action["taskDef"] for action in actions if action["kind"] == BREAKPOINT), None)
    if task is None or not (run.meta.get("nonInteractive") or run.meta.get("approveAll")):
        return None
    if approvals.reserves(verdict := approvals.verdict_for(task)):
        return str(verdict["reason"])
    return (
        "--non-interactive approves only what a rule allows, and no rule matches. "
        "To approve the others too, create the run with --approve-all."
    )
