"""Has agent and skill tasks done by tmux workers, under the monitor's own supervision."""

import time
from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from classifiers import State
from classifiers.states import BUSY, FINISHED
from monitor.errors import NotSentError, TmuxDownError
from monitor.orchestration.drive import job as jobs
from monitor.orchestration.drive import prompts, sessions
from monitor.orchestration.drive.job import Job
from monitor.orchestration.drive.staffing import Staffing
from monitor.orchestration.drive.worktrees import WorktreeError, tidy
from monitor.orchestration.store.ledger import FOR_AGENTS, Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.tasks import results, settings
from monitor.orchestration.tasks.results import Result, failure
from monitor.remediation import messages, readiness
from monitor.support.background import BackgroundJobs
from monitor.support.files import write_private
from monitor.watch.supervisor import Supervisor
from monitor.workers import waiting
from monitor.workers.cues import Cues
from monitor.workers.fleet import EVERYTHING
from monitor.workers.worker import Worker

_READY = (State.IDLE, *FINISHED)
_LONGEST_PASTE = 20_000  # characters
_PATIENCE = 20.0  # before a person is told that a message cannot be given


class AgentTasks:
    kinds: Sequence[str] = FOR_AGENTS

    def __init__(self, run: Run, supervisor: Supervisor, staffing: Staffing) -> None:
        self._run, self._supervisor, self._staffing = run, supervisor, staffing
        self._fleet = fleet = supervisor.fleet
        self._jobs: dict[str, Job] = {}
        self._limits: dict[str, float | None] = {}  # by effect, once it has been looked at
        self._sending: BackgroundJobs[Worker, messages.Delivery | NotSentError] = BackgroundJobs(8)
        self._at_rest = waiting.reached(fleet, _READY)
        self._dead = waiting.reached(fleet, (State.DEAD,))
        self._unsent_since: dict[str, float] = {}
        self._cues = Cues(fleet, supervisor.chores())

    def step(self, effects: list[Effect], room: int) -> int:
        pending = {effect.id: effect for effect in effects}
        for id_ in self._jobs.keys() - pending.keys():  # someone has posted its result
            if (job := self._jobs[id_]).ours and not job.worktree:  # or it would share the folder
                sessions.close(self._fleet.tmux, job.key)
            self._let_go(id_)
        self._end_the_overdue(pending)
        effects = [effect for effect in effects if effect.id in self._run.ledger.pending]
        self._take_on([effect for effect in effects if effect.id not in self._jobs], room)
        if not self._jobs:
            return 0
        self._note_deliveries(pending)
        cue, keys = self._cues.next(0), tuple(job.key for job in self._jobs.values())
        if keys != self._fleet.discovery.selection.names:
            self._fleet.discovery.follow(keys)
            cue = EVERYTHING
        elif not cue.poll and not cue.keys:
            return len(self._jobs)
        done = self._supervisor.step(cue)
        if done.outage is None or isinstance(done.outage, TmuxDownError):
            workers = {worker.key: worker for worker in done.workers}
            for id_, job in list(self._jobs.items()):
                self._tend(pending[id_], job, workers.get(job.key))
        return len(self._jobs)

    def close(self) -> None:
        """The workers go on, and the next driver finds them."""
        self._cues.close()
        self._sending.close()
        self._supervisor.close()

    def _take_on(self, effects: list[Effect], room: int) -> None:
        for effect in effects:
            if effect.id not in self._limits:
                self._limits[effect.id] = settings.timeout(self._run.definition(effect))
                if job := self._staffing.earlier(effect):
                    self._keep(effect, replace(job, since=job.since or time.time()))
                    room -= 1
        for effect in (effect for effect in effects if effect.id not in self._jobs):
            if room <= 0 or (self._jobs and not self._staffing.side_by_side):
                return
            try:
                if (job := self._staffing.assign(effect)) is None:
                    return
            except WorktreeError as error:
                failed = failure(error.name, f"{effect.label} has no worktree: {error}")
                results.settle(self._run, effect, failed)
                return
            self._keep(effect, job)
            room -= 1

    def _let_go(self, id_: str) -> None:
        self._fleet.forget(self._jobs.pop(id_).key)
        if not self._jobs:
            self._staffing.release()

    def _end_the_overdue(self, pending: dict[str, Effect]) -> None:
        for id_, job in list(self._jobs.items()):
            if (limit := self._limits[id_]) and time.time() > job.since + limit:
                if job.ours:
                    sessions.close(self._fleet.tmux, job.key)
                elif worker := self._fleet.workers.get(job.key):
                    self._supervisor.tell(worker, "Its task has timed out. It may still be at it.")
                result = self._written(pending[id_], job)
                why = f"{pending[id_].label} timed out after {limit * 1000:.0f} ms"
                late = failure("TimeoutError", why)
                self._finish(pending[id_], job, late if isinstance(result, str) else result)

    def _keep(self, effect: Effect, job: Job) -> Job:
        if self._jobs.get(effect.id) != job:
            jobs.save(self._run, effect, job)
            self._jobs[effect.id] = job
        return job

    def _note_deliveries(self, pending: dict[str, Effect]) -> None:
        for worker, outcome in self._sending.finished():
            for id_, job in self._jobs.items():
                if job.key != worker.key:
                    continue
                unsent = outcome if isinstance(outcome, NotSentError) else None
                if unsent and unsent.typed:  # it is never pasted twice
                    self._supervisor.tell(worker, f"It may not have its task: {unsent}.")
                if not unsent:
                    what = "a correction to" if job.problem else "the task"
                    self._supervisor.say("sent", f"{outcome}: {what} {pending[id_].label}", worker)
                self._keep(
                    pending[id_],
                    replace(job, phase="unsent" if unsent and not unsent.typed else "sent"),
                )

    def _tend(self, effect: Effect, job: Job, worker: Worker | None) -> None:
        if worker is None or (worker.state is State.DEAD and self._dead(worker)):
            result = self._written(effect, job)
            died = failure("WorkerDied", f"{job.session} died before it finished {effect.label}")
            self._finish(effect, job, died if isinstance(result, str) else result)
            return
        if worker in self._sending or worker.seen is None or worker.stale:
            return
        moved = worker.state in BUSY or (
            worker.state in FINISHED and worker.record.digest != job.before
        )
        if job.phase != "unsent" and moved:
            job = self._keep(effect, replace(job, phase="sent", began=True))
        if worker.state not in _READY or not self._at_rest(worker):
            return
        if job.phase != "sent":
            self._send(effect, job, worker)
        elif job.began and worker.finished:
            self._judge(effect, job)

    def _send(self, effect: Effect, job: Job, worker: Worker) -> None:
        assert worker.seen is not None
        now = self._fleet.clock.now().awake
        if why := readiness.refusal(worker.seen):
            if now - self._unsent_since.setdefault(effect.id, now) > _PATIENCE:
                self._unsent_since[effect.id] = float("inf")
                self._supervisor.tell(worker, f"It cannot be given its task: {why}.")
            return
        path = jobs.result_path(job, effect)
        if job.problem:
            text = prompts.correction(job.problem, path)
        else:
            text = prompts.brief(self._run.definition(effect), job, path)
        jobs.prepare(path)
        if len(text) > _LONGEST_PASTE:
            write_private(jobs.brief_path(path), text.encode(errors="replace"))
            text = prompts.pointer(text, jobs.brief_path(path), path)
        self._keep(effect, replace(job, phase="sending", before=worker.record.digest))
        deliver = partial(messages.send, self._fleet, worker.seen, text)
        self._sending.start(worker, partial(messages.attempt, deliver))

    def _judge(self, effect: Effect, job: Job) -> None:
        result = self._written(effect, job)
        if not isinstance(result, str):
            self._finish(effect, job, result)
        elif job.problem is None:
            self._keep(effect, replace(job, problem=result, phase="unsent", began=False))
        else:
            self._finish(
                effect, job, failure("OutputError", f"{job.session}, asked twice: {result}")
            )

    def _written(self, effect: Effect, job: Job) -> Result | str:
        return jobs.written(jobs.result_path(job, effect), self._run.definition(effect))

    def _finish(self, effect: Effect, job: Job, result: Result) -> None:
        """A worker that failed is left open, to be looked at."""
        if result.status == "ok":
            if job.ours:
                sessions.close(self._fleet.tmux, job.key)
            try:
                self._staffing.hand_in(effect, job)
            except WorktreeError as error:
                result = failure(error.name, f"{effect.label} cannot be merged: {error}")
        if result.status != "ok" and job.worktree:
            kept = f"{result.value['message']}. Its worktree is {job.worktree.folder}"
            result = failure(result.value["name"], kept)
        results.settle(self._run, effect, result)
        if result.status == "ok":
            jobs.discard(jobs.result_path(job, effect))
            if job.worktree:
                tidy(job.worktree, merged=True)
        self._let_go(effect.id)
