"""The `run:` commands."""

from contextlib import closing
from pathlib import Path

import click

from monitor.claude import binding
from monitor.orchestration import views
from monitor.orchestration.cli.common import (
    Options,
    given_json,
    global_options,
    pass_options,
    session_option,
)
from monitor.orchestration.errors import RunError
from monitor.orchestration.store import locate
from monitor.orchestration.store.locate import EntryPoint
from monitor.orchestration.store.run import BARE
from monitor.orchestration.store.values import present


@click.command("run:create")
@click.option("--process-id", metavar="ID", help="Such as dev/build.")
@click.option("--entry", metavar="PATH#NAME", help="The process. Without it, the run is bare.")
@click.option("--inputs", metavar="FILE", help="JSON for the process.")
@click.option("--run-id", metavar="ID", help="By default a new ULID.")
@click.option("--process-revision", metavar="REV")
@click.option("--request", metavar="TEXT", help="What the run is for.")
@click.option("--prompt", metavar="TEXT", help="The user's own words.")
@click.option("--non-interactive", is_flag=True, help="Let approval rules answer breakpoints.")
@click.option(
    "--approve-all", is_flag=True, help="Approve each breakpoint that is not reserved for a person."
)
@click.option("--harness", type=click.Choice(["claude-code"]), help="Bind it to this session.")
@session_option
@global_options
@pass_options
def create(
    options: Options,
    process_id: str | None,
    entry: str | None,
    inputs: str | None,
    run_id: str | None,
    process_revision: str | None,
    request: str | None,
    prompt: str | None,
    non_interactive: bool,
    approve_all: bool,
    harness: str | None,
    session_id: str | None,
) -> None:
    """Create a run."""
    if entry and not process_id:
        raise click.UsageError("--entry needs --process-id.")
    point, given = (
        EntryPoint.parse(entry) if entry else None,
        given_json(inputs) if inputs else None,
    )
    if harness:
        binding.path(session_id)
    folder = locate.new_folder(options.folders[0], run_id)
    options.detail(runDir=folder, entry=point and point.path, inputs=inputs, dryRun=options.dry_run)
    if not options.dry_run:
        facts = present(
            request=request,
            processRevision=process_revision,
            prompt=prompt,
            harness=harness,
            nonInteractive=non_interactive or None,
            approveAll=approve_all or None,
        )
        options.hooks(locate.create(folder, process_id or BARE, point, given, facts)).announce()
        if harness:
            binding.bind(session_id, folder)
    where = present(runId=folder.name, runDir=str(folder), dryRun=options.dry_run or None)
    process = {"processId": process_id or BARE, "entry": point.text if point else BARE}
    options.answer(where | {"entry": process["entry"], "process": process}, where)


@click.command("run:assign-process")
@click.argument("name", metavar="RUN")
@click.option("--entry", metavar="PATH#NAME", required=True)
@click.option("--process-id", metavar="ID")
@click.option("--process-revision", metavar="REV")
@click.option("--force", is_flag=True, help="Replace a process that the run has.")
@click.option(
    "--cwd",
    "workspace",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Where its tasks work from now on.",
)
@global_options
@pass_options
def assign_process(
    options: Options,
    name: str,
    entry: str,
    process_id: str | None,
    process_revision: str | None,
    force: bool,
    workspace: Path | None,
) -> None:
    """Give a bare run its process."""
    run = options.open(name, whole=True)
    point = EntryPoint.parse(entry)
    data = locate.assignment(run, point, process_id, process_revision, force, workspace)
    if not options.dry_run:
        with run.locked():
            data = locate.assignment(run, point, process_id, process_revision, force, workspace)
            run.append("PROCESS_ASSIGNED", data)
            locate.copy_assignment_to_meta(run)
    line = {
        "runId": run.id,
        "runDir": str(run.folder),
        "entry": point.text,
        "processId": data["processId"],
    }
    done = {"dryRun": True, "force": force} if options.dry_run else {"assigned": True}
    fields = line | {"previousEntrypoint": data["previousEntrypoint"]} | done
    options.answer(fields, line | {"dryRun": options.dry_run or None})


@click.command("run:iterate")
@click.argument("name", metavar="RUN")
@click.option(
    "--iteration", type=click.IntRange(0), default=1, metavar="N", help="For logs and hooks."
)
@click.option("--no-exec", is_flag=True, help="Leave shell and node tasks to the caller.")
@global_options
@pass_options
def iterate(options: Options, name: str, iteration: int, no_exec: bool) -> None:
    """Take a run one step further."""
    from monitor.orchestration.engine import iteration as step

    run = options.open(name, whole=True)
    options.keep_stdout()
    if options.dry_run:
        fields = step.preview(run, options.hooks(run), iteration, execute=not no_exec)
    else:
        fields = step.iterate(run, options.hooks(run), iteration, execute=not no_exec)
        if run.ledger.ending and run.ledger.ending.data.get("abandoned"):
            from monitor.orchestration.drive import stopping

            stopping.stop(run, stopping.cut_off(run))
        with closing(options.notices(run, echo=False)) as notices:
            notices.step()
    options.standing(fields)


@click.command("run:rebuild-state")
@click.argument("name", metavar="RUN")
@global_options
@pass_options
def rebuild_state(options: Options, name: str) -> None:
    """Verify a run, and rebuild its cache."""
    from monitor.orchestration.tasks import results

    run = options.open(name, whole=True)
    reason = run.cache_problem or "requested"
    run.inputs()
    for effect in run.ledger.effects.values():
        run.definition(effect)
        results.stored(run, effect)
    if not options.dry_run:
        run.output()
        with run.locked():
            locate.copy_assignment_to_meta(run)
        if not run.save_cache():
            raise RunError("IO_ERROR", f"{run.folder}/state cannot be written.")
    count = run.head.seq
    line = {
        "status": "would-rebuild" if options.dry_run else "rebuilt",
        "reason": reason,
        "eventCount": count,
        "stateVersion": count,
    }
    line |= present(dryRun=options.dry_run or None)
    options.answer(
        line | {"runDir": str(run.folder), "metadata": views.status(run)["metadata"]}, line
    )
