"""`run:retry` and `run:cancel`."""

import shlex

import click

from monitor.orchestration.cli.common import Options, global_options, pass_options
from monitor.orchestration.drive import stopping
from monitor.orchestration.errors import RunError
from monitor.orchestration.store.ledger import CANCELLED, SLEEP, Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.store.values import present


@click.command("run:retry")
@click.argument("name", metavar="RUN")
@click.option(
    "--redo",
    metavar="EFFECT",
    multiple=True,
    help="Do this finished task again too, and all that followed it.",
)
@global_options
@pass_options
def retry(options: Options, name: str, redo: tuple[str, ...]) -> None:
    """Reopen a failed run, keeping its finished tasks.

    Mend the cause or the code first. Afterwards, run:drive or run:iterate carries it on.
    """
    from monitor.orchestration.engine import retrying

    run = options.open(name, whole=True)
    options.keep_stdout()
    with run.locked():
        if run.ledger.state not in ("failed", "halted"):
            state = f"{'has' if run.ledger.ending else 'is'} {run.ledger.state}"
            raise RunError("RUN_NOT_FAILED", f"{run.id} {state}. Only a failed run is retried.")
        plan = retrying.plan(run, [_current(run, id_) for id_ in redo])
        again = [run.effect(id_) for id_ in plan["redo"]]
        if not options.dry_run:
            stopping.stop(run, again)
            run.append("RUN_RETRIED", plan)
    again = [effect for effect in again if effect.kind != SLEEP]
    current = map(run.effect, set(run.ledger.by_step.values()) - set(plan["redo"]))
    line = {"runId": run.id, "state": run.ledger.state}
    line |= present(kept=sum(bool(e.resolution) for e in current), dryRun=options.dry_run or None)
    listed = [
        {"effectId": effect.id, "kind": effect.kind, "label": effect.label} for effect in again
    ]
    lines = [f"- again: {effect.id} [{effect.kind}] {effect.label}" for effect in again]
    lines += [] if options.dry_run else [f"To go on: babysitter run:drive {shlex.quote(name)}"]
    options.answer(line | {"again": listed}, line, lines)


def _current(run: Run, id_: str) -> Effect:
    if run.ledger.by_step.get((effect := run.effect(id_)).step) != id_:
        raise RunError("EFFECT_NOT_FOUND", f"An earlier retry has replaced {id_}.")
    return effect


@click.command("run:cancel")
@click.argument("name", metavar="RUN")
@click.option("--reason", metavar="TEXT", help="For the journal.")
@global_options
@pass_options
def cancel(options: Options, name: str, reason: str | None) -> None:
    """End a run, its tasks and the sessions that it opened.

    It then counts as failed, so run:retry can reopen it.
    """
    run = options.open(name, whole=True)
    with run.locked():
        if run.ledger.state == "completed":
            raise RunError("RUN_ENDED", f"{run.id} has completed.")
        waiting = len(run.ledger.pending)
        if not options.dry_run and (waiting or not run.ledger.ending):
            error = {"name": CANCELLED, "message": reason or "The run was cancelled."}
            run.append("RUN_FAILED", {"error": error, "cancelled": True})
    said = [] if options.dry_run else stopping.stop(run, list(run.ledger.effects.values()))
    options.hooks(run).announce()
    line = {"runId": run.id, "state": run.ledger.state, "cancelled": run.ledger.cancelled}
    line |= present(tasks=waiting, dryRun=options.dry_run or None)
    options.answer(line | {"notes": said}, line, said)
