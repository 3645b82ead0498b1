"""The `run:` commands that only look."""

import click

from monitor.orchestration import views
from monitor.orchestration.cli.common import (
    Options,
    failure_lines,
    global_options,
    pairs,
    pass_options,
)
from monitor.orchestration.errors import RunError
from monitor.orchestration.store import locate
from monitor.orchestration.store.journal import Event
from monitor.orchestration.store.ledger import BREAKPOINT
from monitor.orchestration.store.run import Run
from monitor.orchestration.store.values import JsonObject

_IN_A_LINE = ("processId", "effectId", "status", "reason", "message")
_MOST_LISTED = 20


@click.command("run:status")
@click.argument("name", metavar="RUN")
@global_options
@pass_options
def status(options: Options, name: str) -> None:
    """Show a run's state."""
    run = options.open(name, whole=False)
    if run.cache_problem and not options.dry_run:
        run.save_cache()
    fields = views.status(run)
    if workers := _workers(run):
        fields["workers"] = workers
    counts = fields["pendingByKind"] | {"total": len(run.ledger.pending)}
    line = {"state": fields["state"], "last": fields["lastEvent"]}
    line |= {f"pending[{kind}]": count for kind, count in counts.items()}
    options.answer(
        fields,
        line | {"stateVersion": run.head.seq, "completionProof": run.proof},
        None if options.as_json else _waits(run, workers) + failure_lines(fields),
    )


def _workers(run: Run) -> list[JsonObject]:
    if not any(map(run.has_worker, run.ledger.pending.values())):
        return []
    from monitor.orchestration.drive.whereabouts import workers_of

    return workers_of(run)


def _waits(run: Run, workers: list[JsonObject]) -> list[str]:
    lines = [
        "- {effectId} [{kind}] {label}: {worker} is {state}".format(**each)
        + (f" — {each['activity']}" if each.get("activity") else "")
        for each in workers
    ]
    if asking := [effect for effect in run.ledger.pending.values() if effect.kind == BREAKPOINT]:
        from monitor.orchestration.questions import question_of

        lines += [
            f"- {e.id} [{e.kind}] {question_of(run, e).line:.300}" for e in asking[:_MOST_LISTED]
        ]
    return lines


@click.command("run:events")
@click.argument("name", metavar="RUN")
@click.option("--limit", type=click.IntRange(0), metavar="N")
@click.option("--reverse", is_flag=True, help="The newest first.")
@click.option("--filter-type", metavar="TYPE", help="Such as EFFECT_RESOLVED.")
@global_options
@pass_options
def events(
    options: Options, name: str, limit: int | None, reverse: bool, filter_type: str | None
) -> None:
    """List a run's journal."""
    run = options.open(name, whole=True)
    chosen = [event for event in run.events if not filter_type or event.type == filter_type.upper()]
    chosen = (chosen[::-1] if reverse else chosen)[:limit]
    payloads = options.verbose and views.secrets_allowed()
    listed = [views.event(run, event, payloads=payloads) for event in chosen]
    fields = {"count": len(chosen), "events": listed, "metadata": views.status(run)["metadata"]}
    options.answer(
        fields,
        {"count": len(chosen)},
        None if options.as_json else [_event_line(run, each) for each in chosen],
    )


def _event_line(run: Run, event: Event) -> str:
    facts = {key: event.data.get(key) for key in _IN_A_LINE} | {"label": views.label(run, event)}
    facts["error"] = next(iter(failure_lines(event.data)), None)
    return f"#{event.seq:04} {event.time} {event.type} {pairs(facts)}".rstrip()[:1000]


@click.command("run:list")
@global_options
@pass_options
def list_runs(options: Options) -> None:
    """List the runs, the latest first."""
    rows: list[JsonObject] = []
    for folder in locate.every(options.folders):
        row: JsonObject = {"runId": folder.name, "runDir": str(folder)}
        try:
            run = Run(folder, whole=False)
            row |= {
                "state": run.ledger.state,
                "processId": run.process_id,
                "updatedAt": run.head.time,
            }
            row["pendingByKind"] = run.ledger.pending_by_kind()
        except RunError as error:
            row |= {"state": "damaged", "error": str(error)}
        rows.append(row)
    rows.sort(key=lambda row: row.get("updatedAt", ""), reverse=True)
    lines = [
        f"- {row['runId']} [{row['state']}] "
        + (row.get("error") or f"{row['processId']} {row['updatedAt']}")
        for row in rows
    ]
    options.answer({"count": len(rows), "runs": rows}, {"count": len(rows)}, lines)
