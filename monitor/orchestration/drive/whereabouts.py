"""Finds the workers that have a run's tasks, from outside its driver."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing

from monitor.config import load_config
from monitor.errors import BabysitError
from monitor.observe.profiles import user_catalog
from monitor.orchestration.drive import job as jobs
from monitor.orchestration.drive import sessions, worktrees
from monitor.orchestration.drive.job import Job
from monitor.orchestration.errors import RunError
from monitor.orchestration.store.ledger import Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.store.values import JsonObject, present
from monitor.support.clock import Clock
from monitor.workers.fleet import EVERYTHING, Fleet
from monitor.workers.selection import Selection
from monitor.workers.worker import Worker


def workers_of(run: Run) -> list[JsonObject]:
    """For each pending task that has a worker, what that is doing now."""
    found = []
    for socket, given in _by_server(run, run.ledger.pending.values(), []).items():
        workers = _look(socket, [job.key for _, job in given if job.key])
        for effect, job in given:
            worker = workers.get(job.key) if workers is not None else None
            state = worker.state if worker else "UNKNOWN" if workers is None else "DEAD"
            found.append(
                {"effectId": effect.id, "kind": effect.kind, "label": effect.label}
                | {"worker": worker.name if worker else job.session, "state": str(state)}
                | present(reason=worker and worker.reason, activity=worker and worker.activity)
                | {"socket": socket, "folder": job.folder}
            )
    return found


def dismiss(run: Run, effects: Iterable[Effect]) -> list[str]:
    """Close the sessions that were opened for these tasks. Returns what to tell the user."""
    said: list[str] = []
    for socket, given in _by_server(run, effects, said).items():
        tmux = sessions.server_at(socket)
        panes = sessions.panes(tmux)
        for effect, job in given:
            # Its driver may have been stopped between starting it and noting its pane.
            own = [
                p for p in panes if p.key == job.key or (not job.key and p.session == job.session)
            ]
            if own and job.ours:
                sessions.close(tmux, own[0].key)
                said.append(f"Closed {job.session}.")
            elif own and effect.unfinished:
                said.append(
                    f"{job.session} is your own worker, and may still be at {effect.label}."
                )
            if job.worktree and worktrees.tidy(job.worktree, merged=job.merged):
                said.append(f"The work on {effect.label} is kept in {job.worktree.folder}.")
    return said


def _by_server(
    run: Run, effects: Iterable[Effect], problems: list[str]
) -> dict[str, list[tuple[Effect, Job]]]:
    """One record that is damaged hides no other."""
    found = defaultdict(list)
    for effect in filter(run.has_worker, effects):
        try:
            if job := jobs.load(run, effect):
                found[job.socket].append((effect, job))
        except RunError as error:
            problems.append(f"The worker of {effect.label} cannot be found: {error}")
    return found


def _look(socket: str, keys: list[str]) -> dict[str, Worker] | None:
    """None if tmux or the config cannot say."""
    try:
        tmux, config = sessions.server_at(socket), load_config(None)
        fleet = Fleet(tmux, Selection(), config, user_catalog(), Clock(), asks_git=False)
        with closing(fleet):
            fleet.discovery.follow(keys or ["none"])
            return {worker.key: worker for worker in fleet.advance_even_if_down(EVERYTHING)}
    except BabysitError:
        return None
