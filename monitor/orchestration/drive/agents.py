"""Has agent and skill tasks done by tmux workers, under the monitor's own supervision."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from classifiers import State
from classifiers.states import BUSY, FINISHED
from monitor.errors import NotSentError, TmuxDownError
from monitor.orchestration.drive import job as jobs
from monitor.orchestration.drive import prompts, sessions
from monitor.orchestration.drive.job import Job
from monitor.orchestration.errors import RunError
from monitor.orchestration.store.ledger import Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.tasks import results
from monitor.orchestration.tasks.results import Result
from monitor.remediation import MAX_MESSAGE, messages, readiness
from monitor.support.background import BackgroundJobs
from monitor.watch.supervisor import Supervisor
from monitor.workers import waiting
from monitor.workers.cues import Cues
from monitor.workers.fleet import EVERYTHING
from monitor.workers.worker import Worker

_READY = (State.IDLE, *FINISHED)
_PATIENCE = 20.0  # before a person is told that a message cannot be given


class AgentTasks:
    kinds: Sequence[str] = ("agent", "skill")

    def __init__(self, run: Run, supervisor: Supervisor, staff: list[str] | Worker) -> None:
        """`staff` is the command that starts a worker for each task, or the one worker for all."""
        self._run, self._supervisor, self._staff = run, supervisor, staff
        self._fleet = fleet = supervisor.fleet
        self._jobs: dict[str, Job] = {}
        self._sending: BackgroundJobs[Worker, messages.Delivery | NotSentError] = BackgroundJobs(8)
        self._at_rest = waiting.reached(fleet, _READY)
        self._dead = waiting.reached(fleet, (State.DEAD,))
        self._unsent_since: dict[str, float] = {}
        self._cues = Cues(fleet, supervisor.chores())

    def step(self, effects: list[Effect], room: int) -> int:
        pending = {effect.id: effect for effect in effects}
        for id_ in self._jobs.keys() - pending.keys():  # someone has posted its result
            self._fleet.forget(self._jobs.pop(id_).key)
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
        socket, staff = str(self._fleet.tmux.socket), self._staff
        if self._jobs and (room <= 0 or isinstance(staff, Worker)):
            return
        earlier = {effect.id: jobs.load(self._run, effect) for effect in effects}
        for effect in sorted(effects, key=lambda effect: earlier[effect.id] is None):
            if job := earlier[effect.id]:
                if job.socket != socket:
                    raise RunError("OTHER_SERVER", f"{job.session} is on the server {job.socket}.")
            elif room <= 0 or (isinstance(staff, Worker) and self._jobs):
                return
            elif isinstance(staff, Worker):
                place = {"session": staff.name, "folder": staff.folder, "key": staff.key}
                job = Job(socket=socket, ours=False, **place)  # type: ignore[arg-type]
            else:
                folder = str(self._run.workspace)
                job = Job(
                    socket=socket, ours=True, session=sessions.name_for(effect), folder=folder
                )
            room -= 1
            self._keep(effect, job)
            if not job.key:
                self._keep(effect, replace(job, key=self._start(job)))

    def _start(self, job: Job) -> str:
        tmux = self._fleet.tmux
        if not sessions.find(tmux, job.session) and isinstance(self._staff, list):
            sessions.start(tmux, job.session, job.folder, self._staff)
        pane = sessions.find(tmux, job.session)
        return pane.key if pane else "gone"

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
                failure = outcome if isinstance(outcome, NotSentError) else None
                if failure and failure.typed:  # it is never pasted twice
                    self._supervisor.tell(worker, f"It may not have its task: {failure}.")
                if not failure:
                    what = "a correction to" if job.problem else "the task"
                    self._supervisor.say("sent", f"{outcome}: {what} {pending[id_].label}", worker)
                self._keep(
                    pending[id_],
                    replace(job, phase="unsent" if failure and not failure.typed else "sent"),
                )

    def _tend(self, effect: Effect, job: Job, worker: Worker | None) -> None:
        if worker is None or (worker.state is State.DEAD and self._dead(worker)):
            result = jobs.written(jobs.result_path(job, effect), self._run.definition(effect))
            died = _error("WorkerDied", f"{job.session} died before it finished {effect.label}")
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
            text = prompts.brief(self._run.definition(effect), path)
        if len(text) > MAX_MESSAGE:
            why = f"{effect.label} has a prompt of over {MAX_MESSAGE:,} characters"
            self._finish(effect, job, _error("PromptTooLong", why))
            return
        jobs.prepare(path)
        self._keep(effect, replace(job, phase="sending", before=worker.record.digest))
        deliver = partial(messages.send, self._fleet, worker.seen, text)
        self._sending.start(worker, partial(messages.attempt, deliver))

    def _judge(self, effect: Effect, job: Job) -> None:
        result = jobs.written(jobs.result_path(job, effect), self._run.definition(effect))
        if not isinstance(result, str):
            self._finish(effect, job, result)
        elif job.problem is None:
            self._keep(effect, replace(job, problem=result, phase="unsent", began=False))
        else:
            self._finish(
                effect, job, _error("OutputError", f"{job.session}, asked twice: {result}")
            )

    def _finish(self, effect: Effect, job: Job, result: Result) -> None:
        """A worker that failed is left open, to be looked at."""
        if job.ours and result.status == "ok":
            sessions.close(self._fleet.tmux, job.key)
        results.settle(self._run, effect, result)
        if result.status == "ok":
            jobs.discard(jobs.result_path(job, effect))
        self._fleet.forget(self._jobs.pop(effect.id).key)


def _error(name: str, message: str) -> Result:
    return Result("error", {"name": name, "message": message})
