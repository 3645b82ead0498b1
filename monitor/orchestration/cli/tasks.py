"""The `task:` commands."""

import os
from datetime import datetime

import click

from monitor.orchestration import views
from monitor.orchestration.cli.common import (
    Options,
    given_file,
    given_json,
    global_options,
    pass_options,
)
from monitor.orchestration.errors import RunError
from monitor.orchestration.store import disk
from monitor.orchestration.store.ledger import Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.store.values import Json, JsonObject, decode, present
from monitor.orchestration.tasks import results
from monitor.orchestration.tasks.results import Result

_HIDDEN = "payloads: hidden (set BABYSITTER_ALLOW_SECRET_LOGS=true, and add --json --verbose)"


@click.command("task:list")
@click.argument("name", metavar="RUN")
@click.option("--pending", is_flag=True, help="Only those without a result.")
@click.option("--kind", help="Such as shell or breakpoint.")
@global_options
@pass_options
def list_tasks(options: Options, name: str, pending: bool, kind: str | None) -> None:
    """List a run's tasks."""
    ledger = options.open(name, whole=True).ledger
    effects = (ledger.pending if pending else ledger.effects).values()
    chosen = [effect for effect in effects if not kind or effect.kind == kind.lower()]
    heading = {"pending" if pending else "total": len(chosen)}
    options.answer(
        {"tasks": list(map(views.effect, chosen))}, heading, [f"- {_line(e)}" for e in chosen]
    )


def _line(effect: Effect) -> str:
    task_id = effect.request["taskId"]
    return f"{effect.id} [{effect.kind} {effect.status}] {effect.label} (taskId={task_id})"


@click.command("task:show")
@click.argument("name", metavar="RUN")
@click.argument("effect_id", metavar="EFFECT")
@global_options
@pass_options
def show(options: Options, name: str, effect_id: str) -> None:
    """Show one task."""
    run = options.open(name, whole=True)
    effect = run.effect(effect_id)
    task, result, about = run.definition(effect), results.stored(run, effect), views.effect(effect)
    fields = {"effect": about, "task": None, "result": None, "largeResult": None}
    if result and result.get("resultRef"):
        fields["largeResult"] = {"ref": result["resultRef"]}
    if options.verbose and views.secrets_allowed():
        fields |= {"task": task, "result": result}
    refs = [
        f"  {key}={about[key]}"
        for key in ("stepId", "taskDefRef", "resultRef", "stdoutRef", "stderrRef")
        if about[key]
    ]
    options.answer(fields, _line(effect), [*refs, f"  {_HIDDEN}"])


@click.command("task:post")
@click.argument("name", metavar="RUN")
@click.argument("effect_id", metavar="EFFECT")
@click.option("--status", type=click.Choice(["ok", "error"], case_sensitive=False), required=True)
@click.option("--value", metavar="FILE", help="The result, as JSON.")
@click.option("--value-inline", metavar="JSON", help="The result itself.")
@click.option("--error", metavar="FILE", help="The error, as JSON.")
@click.option("--stdout-ref", metavar="REF", help="A file in the run.")
@click.option("--stderr-ref", metavar="REF")
@click.option("--stdout-file", metavar="FILE", help="A file to copy into the run.")
@click.option("--stderr-file", metavar="FILE")
@click.option("--started-at", metavar="TIME", help="ISO 8601.")
@click.option("--finished-at", metavar="TIME")
@click.option("--metadata", metavar="FILE", help="More JSON to keep.")
@click.option("--invocation-key", metavar="KEY", help="Refuse unless the task has this key.")
@global_options
@pass_options
def post(options: Options, /, name: str, effect_id: str, status: str, **given: str | None) -> None:
    """Give a pending task its result.

    A relative FILE is looked for in the run's folder, then in the working one.
    """
    run = options.open(name, whole=False)
    effect = _pending(run, effect_id)
    if given["invocation_key"] not in (None, effect.request.get("invocationKey")):
        raise RunError(
            "INVOCATION_MISMATCH",
            f"The key of {effect_id} is {effect.request.get('invocationKey')}.",
        )
    source = _source(status, given)
    value = results.unwrapped(_value(run, source, given), effect)
    task = run.definition(effect)
    result = results.by_exit_code(
        task, effect, Result(status, value, _particulars(run, effect, given))
    )
    if (source or not options.dry_run) and (why := results.objection(task, result)):
        raise RunError("INVALID_RESULT", f"{effect_id} is still pending: {why}.")
    files = {stream: given[f"{stream}_file"] for stream in ("stdout", "stderr")}
    copies = {
        result.more[f"{s}Ref"]: given_file(file, run.folder) for s, file in files.items() if file
    }
    data = result.more | {"resultRef": f"{results.task_folder(effect)}/result.json"}
    if not options.dry_run:
        with run.locked(), results.task_lock(run, effect) as lock:
            _pending(run, effect_id)
            for ref, file in copies.items():
                disk.write(disk.inside(run.folder, ref), file.read_bytes(), run.folder)
            data = results.commit(run, effect, result, running=lock is None)
        options.hooks(run).announce()
    refs = {key: data.get(key) for key in ("stdoutRef", "stderrRef", "resultRef")}
    times = {key: data.get(key) for key in ("startedAt", "finishedAt")}
    line = {"status": result.status} | refs | present(dryRun=options.dry_run or None)
    options.answer(
        line | {"committed": None if options.dry_run else present(**refs, **times)}, line
    )


def _pending(run: Run, effect_id: str) -> Effect:
    if effect_id in run.ledger.pending and not run.ledger.ending:
        return run.ledger.pending[effect_id]
    effect = Run(run.folder, whole=True).effect(effect_id)
    if not effect.unfinished:
        raise RunError("ALREADY_RESOLVED", f"{effect_id} in {run.folder} already has its result.")
    if not run.ledger.ending:
        raise RunError("ALREADY_RESOLVED", f"{effect_id} in {run.folder} has been cancelled.")
    raise RunError("RUN_ENDED", f"{run.folder} has {run.ledger.state}.")


def _source(status: str, given: dict[str, str | None]) -> str | None:
    """The one option that gives the value or the error."""
    used = [key for key in ("value", "value_inline", "error") if given[key] is not None]
    if len(used) > 1:
        raise click.UsageError("Give only one of --value, --value-inline and --error.")
    if used and (used[0] == "error") != (status == "error"):
        raise click.UsageError("--error goes with --status error, and a value with --status ok.")
    return used[0] if used else None


def _value(run: Run, source: str | None, given: dict[str, str | None]) -> Json:
    if source == "value_inline":
        return decode(os.fsencode(given[source] or ""), "--value-inline")
    return given_json(given[source] or "", run.folder) if source else None


def _particulars(run: Run, effect: Effect, given: dict[str, str | None]) -> JsonObject:
    more: JsonObject = {}
    for stream in ("stdout", "stderr"):
        if given[f"{stream}_file"]:
            more[f"{stream}Ref"] = f"{results.task_folder(effect)}/{stream}.log"
        elif ref := given[f"{stream}_ref"]:
            more[f"{stream}Ref"] = disk.inside(run.folder, ref).relative_to(run.folder).as_posix()
    for key, option in (("startedAt", "started_at"), ("finishedAt", "finished_at")):
        if text := given[option]:
            try:
                datetime.fromisoformat(text)
            except ValueError:
                raise click.UsageError(f"{text!r} is not an ISO 8601 time.") from None
            more[key] = text
    return more | (
        {"metadata": given_json(given["metadata"], run.folder)} if given["metadata"] else {}
    )
