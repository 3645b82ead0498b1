"""`babysitter run:drive`."""

import time
from functools import partial

import click

from monitor.cli.options import place_options
from monitor.orchestration.cli.common import Options, global_options, pass_options
from monitor.orchestration.drive import stopping
from monitor.orchestration.drive.breakpoints import Asker
from monitor.orchestration.drive.loop import DriveLoop, Helper
from monitor.orchestration.engine import iteration
from monitor.orchestration.store.journal import Event
from monitor.orchestration.store.run import Run
from monitor.support.text import one_line

_EXIT_CODES = {"completed": 0, "failed": 1, "halted": 1}
_WAITING = 3


@click.command("run:drive")
@click.argument("name", metavar="RUN")
@click.option("--agent", metavar="COMMAND", help="Start this agent for each agent or skill task.")
@click.option("--worker", metavar="NAME", help="Give those tasks to this worker, one at a time.")
@click.option(
    "--worktrees", is_flag=True, help="Run agent tasks side by side, each in a git worktree."
)
@click.option("--jobs", type=click.IntRange(1), default=4, metavar="N", help="Tasks at once (4).")
@click.option("--no-wait", is_flag=True, help="Return at a breakpoint or a long sleep.")
@place_options
@global_options
@pass_options
def drive(
    options: Options,
    name: str,
    agent: str | None,
    worker: str | None,
    worktrees: bool,
    jobs: int,
    no_wait: bool,
) -> int:
    """Take a run as far as it can go.

    Exits 0 if it has completed, 1 if it has failed, and 3 if it waits for its caller.
    """
    if agent and worker:
        raise click.UsageError("Give either --agent or --worker.")
    if worktrees and not agent:
        raise click.UsageError("--worktrees needs --agent, which starts a worker in each.")
    run = options.open(name, whole=True)
    options.keep_stdout()
    hooks = options.hooks(run)
    if options.dry_run:
        options.standing(iteration.preview(run, hooks, 1))
        return 0
    helpers: list[Helper] = [] if no_wait else [Asker(run)]
    helpers += [_agent_tasks(run, agent, worker, worktrees)] if agent or worker else []
    notices = options.notices(run, echo=True)
    driver = DriveLoop(run, hooks, notices, helpers, partial(_progress, run), _say)
    try:
        driver.drive(jobs, patient=not no_wait)
    except KeyboardInterrupt:
        options.interrupted += stopping.left_running(run, name, driver.running)
        raise
    for line in stopping.stop(run, stopping.cut_off(run)):
        _say(line)
    fields = iteration.report(run, hooks, 1, iteration.standing(run))
    options.standing({key: value for key, value in fields.items() if "iteration" not in key})
    return _EXIT_CODES.get(run.ledger.state, _WAITING)


def _agent_tasks(run: Run, agent: str | None, name: str | None, worktrees: bool) -> Helper:
    from monitor.cli.context import chosen_channels, chosen_config, look_at, open_fleet, reporter
    from monitor.orchestration.drive import sessions
    from monitor.orchestration.drive.agents import AgentTasks
    from monitor.orchestration.drive.staffing import Staffing
    from monitor.watch.supervisor import Supervisor
    from monitor.workers.selection import Selection

    fleet = open_fleet(Selection(own_pane=False), chosen_config(), saving=True)
    staff = look_at(name, own_pane=False)[1] if name else sessions.agent_command(fleet, agent or "")
    supervisor = Supervisor(
        fleet, chosen_channels(fleet.config), reporter(as_json=False), once=False
    )
    return AgentTasks(run, supervisor, Staffing(run, fleet, staff, _say, in_worktrees=worktrees))


def _progress(run: Run, event: Event) -> None:
    if event.type == "PROCESS_LOG":
        text = str(event.data.get("message"))
    elif event.type.startswith("EFFECT_"):
        effect, error = run.effect(event.data["effectId"]), event.data.get("error")
        how = f"failed: {error.get('message')}" if error else "done"
        text = f"{effect.label} [{effect.kind}] "
        text += "requested" if event.type == "EFFECT_REQUESTED" else how
    else:
        return
    _say(text)


def _say(text: str) -> None:
    click.echo(f"{time.strftime('[%H:%M:%S]')} {one_line(text)[:600]}", err=True)
