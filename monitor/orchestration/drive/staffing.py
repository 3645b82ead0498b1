"""Finds each agent task a worker and a folder, when its turn has come."""

import time
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from monitor.orchestration.drive import job as jobs
from monitor.orchestration.drive import sessions, worktrees
from monitor.orchestration.drive.claims import FolderClaim
from monitor.orchestration.drive.job import Job
from monitor.orchestration.errors import RunError
from monitor.orchestration.store.ledger import Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.store.values import JsonObject
from monitor.orchestration.tasks import results, settings
from monitor.workers.fleet import Fleet
from monitor.workers.worker import Worker


class Staffing:
    def __init__(
        self,
        run: Run,
        fleet: Fleet,
        staff: list[str] | Worker,
        say: Callable[[str], None],
        *,
        in_worktrees: bool,
    ) -> None:
        """`staff` is the command that starts a worker for each task, or the one worker for all."""
        self._run, self._fleet, self._staff, self._say = run, fleet, staff, say
        self._socket = str(fleet.tmux.socket)
        self._project = worktrees.project_of(run.workspace) if in_worktrees else None
        self._folder = staff.folder if isinstance(staff, Worker) else str(run.workspace)
        self._claim = FolderClaim(run, self._folder)
        self._waits_for: str | None = None
        for effect in run.ledger.effects.values() if in_worktrees else ():
            job = jobs.load(run, effect) if effect.status == "resolved_ok" else None
            if job and job.merged and job.worktree and Path(job.worktree.folder).exists():
                worktrees.tidy(job.worktree, merged=True)  # a crash has left it

    @property
    def side_by_side(self) -> bool:
        return self._project is not None

    def earlier(self, effect: Effect) -> Job | None:
        """What an earlier driver began, unless that has been lost with its tmux server."""
        job = jobs.load(self._run, effect)
        if job is None or not job.key:
            return None
        tmux = self._fleet.tmux if job.socket == self._socket else sessions.server_at(job.socket)
        if any(job.key.startswith(f"{pane.server}-") for pane in sessions.panes(tmux)):
            if job.socket != self._socket:
                raise RunError("OTHER_SERVER", f"{job.session} is on the server {job.socket}.")
        elif isinstance(jobs.written(jobs.result_path(job, effect), self._task(effect)), str):
            return None
        if job.worktree is None:
            self._claim.take(effect)
        return job

    def assign(self, effect: Effect) -> Job | None:
        """None while another run's task has the folder. Raises WorktreeError."""
        old = jobs.load(self._run, effect)
        tree = old.worktree if old and isinstance(self._staff, list) else None
        if not (self._project or tree) and not self._has_its_turn(effect):
            return None
        restarts = old.restarts + bool(old.key) if old else 0
        job = Job(socket=self._socket, session="", ours=True, folder=self._folder)
        job = replace(job, since=time.time(), restarts=restarts)
        if isinstance(worker := self._staff, Worker):
            self._note_model(effect, f"{worker.name} is already running")
            return replace(job, ours=False, session=worker.name, key=worker.key)
        # A tool that restores sessions may have brought the old name back, on a shell.
        name = sessions.name_for(effect) + f"-{restarts + 1}" * bool(restarts)
        if self._project and not (tree and Path(tree.folder).exists()):
            tree = worktrees.make(self._project, name, self._run.folder.parent)
        if tree:
            folder = Path(tree.folder, self._run.workspace.resolve().relative_to(tree.project))
            folder.mkdir(parents=True, exist_ok=True)
            job = replace(job, folder=str(folder), worktree=tree)
        return self._start(effect, replace(job, session=name), worker)

    def hand_in(self, effect: Effect, job: Job) -> None:
        """Bring a finished task's work into the project. Raises WorktreeError."""
        if job.worktree and not job.merged:
            spare = self._run.folder / results.task_folder(effect) / "artifacts"
            worktrees.merge(job.worktree, spare)
            jobs.save(self._run, effect, replace(job, merged=True))

    def release(self) -> None:
        self._claim.release()

    def _has_its_turn(self, effect: Effect) -> bool:
        other = self._claim.take(effect)
        if other and other != self._waits_for:
            self._say(f"{effect.label} waits: the run {other} has an agent in {self._folder}")
        self._waits_for = other
        return other is None

    def _start(self, effect: Effect, job: Job, command: list[str]) -> Job:
        tmux, model = self._fleet.tmux, settings.model(self._task(effect))
        chosen = sessions.with_model(command, model, self._fleet.catalog) if model else command
        if chosen is None:
            self._note_model(effect, "this agent cannot be started on it")
        jobs.save(self._run, effect, job)
        if not sessions.find(tmux, job.session):
            sessions.start(tmux, job.session, job.folder, chosen or command)
        pane = sessions.find(tmux, job.session)
        return replace(job, key=pane.key if pane else "gone")

    def _note_model(self, effect: Effect, why: str) -> None:
        if model := settings.model(self._task(effect)):
            self._say(f"{effect.label} prefers the model {model}, but {why}")

    def _task(self, effect: Effect) -> JsonObject:
        return self._run.definition(effect)
