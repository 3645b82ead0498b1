"""One pass of a watch: look at the fleet, report what changed, and do what policy decides."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from classifiers import State
from classifiers.states import QUESTION
from monitor.errors import TmuxError, described
from monitor.history import recorder
from monitor.notify.alert import Alert
from monitor.notify.channel import Channel
from monitor.notify.outbox import RETRY_EVERY, Outboxes
from monitor.notify.wording import listed
from monitor.remediation import sentinels
from monitor.remediation.attempts import ELSEWHERE, Attempts
from monitor.remediation.nudges import Nudger, nudges
from monitor.remediation.policy import Decision, Due, decide, episode_key
from monitor.remediation.steering import Steering
from monitor.support.clock import Now
from monitor.tmux.people import Typist
from monitor.watch.alerts import Alerts
from monitor.watch.coverage import Coverage
from monitor.watch.events import Kind, Listener, WatchEvent
from monitor.watch.outages import Outages
from monitor.workers.cues import Chore
from monitor.workers.fleet import EVERYTHING, Cue, Fleet
from monitor.workers.record import CLOSED, GONE, OUTAGE, UNREADABLE
from monitor.workers.tracking import GROWING
from monitor.workers.worker import Worker

Result = TypeVar("Result")
_PRUNE_EVERY = 3600.0
_REMEMBER_GONE = 600.0
_SOON = 0.25  # the next look at a worker for which something is under way


class Pass(Struct, frozen=True):
    workers: list[Worker]
    unconfirmed: dict[str, float] = {}  # seconds until more is known, by worker
    outage: TmuxError | None = None


class Supervisor:
    def __init__(
        self, fleet: Fleet, channels: Mapping[str, Channel], emit: Listener, *, once: bool
    ) -> None:
        """A fleet that is not saving makes this a dry run. With `once`, only news is told."""
        self.fleet = fleet
        self._listener, self._once, self._dry = emit, once, not fleet.records.saving
        warn = partial(self.say, "warning")
        self._outboxes = Outboxes({} if self._dry else channels, self._channel_failed)
        self._history = None if self._dry else recorder.HistoryRecorder(fleet, warn)
        self._alerts = Alerts(fleet, self._post, emit, echo=not once)
        self._outages = Outages(fleet, self._alerts, warn)
        self._coverage = Coverage(fleet.records, once=once)
        self._sentinels = sentinels.Sentinels(fleet.tmux.address)
        self._attempts = Attempts(fleet)
        self._steering = self._steering_parts()
        self._told: dict[str, tuple[State, str | None]] = {}
        self._failures: dict[str, str] = {}
        self._unconfirmed: dict[str, float] = {}
        self._begun = self._warned = False

    def chores(self) -> list[Chore]:
        """The first pass does each of these too."""
        chores: list[Chore] = [(RETRY_EVERY, self._outboxes.retry)]
        if self._history:
            chores += [(recorder.MARK_EVERY, self._history.mark_watched)]
            chores += [(_PRUNE_EVERY, self._history.prune), (_PRUNE_EVERY, self._prune_files)]
        return chores

    def step(
        self, cue: Cue = EVERYTHING, introduce: Callable[[list[Worker]], None] | None = None
    ) -> Pass:
        """`introduce` is given the workers before anything is said about them."""
        self._collect_answers()
        looked = self._outages.advance(cue)
        if introduce:
            introduce(looked)
        now = self.fleet.clock.now()
        for worker in looked:
            self._guarded(worker.name, partial(self._attend, worker, now))
        workers = list(self.fleet.workers.values())
        unconfirmed: dict[str, float] = {}
        if cue.poll:
            for steering in self._steering:
                under_way = self._guarded("its workers", partial(steering.step, workers, now))
                unconfirmed |= dict.fromkeys(under_way or (), 0.0)
            self._tidy(looked)
        if self._history:
            self._history.step(looked)
        self._outboxes.dispatch()
        if not self._begun:
            self._begun = True
            for _, chore in self.chores():
                chore()
        if self._outages.confirmed_in is not None:
            unconfirmed[OUTAGE] = self._outages.confirmed_in
        return Pass(workers, self._unconfirmed | unconfirmed, self._outages.error)

    @property
    def steers(self) -> bool:
        return bool(self._steering)

    def expects_more(self, workers: list[Worker]) -> bool:
        """Whether a worker that has finished may yet be given work."""
        return any(steering.expects_more(w) for steering in self._steering for w in workers)

    def say(self, kind: Kind, message: str, worker: Worker | None = None) -> None:
        if self._history and worker and kind in ("key", "sent"):
            self._history.note(kind, worker.name, worker.state, message)
        self._listener(WatchEvent(kind, self.fleet.clock.now().wall, message, worker))

    def tell(self, worker: Worker, text: str) -> None:
        if not worker.muted:
            self._alerts.tell(worker, text, self.fleet.clock.now())

    def announce_completion(self, workers: list[Worker]) -> None:
        now = self.fleet.clock.now()
        for worker in workers:
            if worker.state is State.COMPLETED and not worker.muted:
                self._alerts.consider(worker, Due(episode_key(worker), 0, reminds=False), now)

    def announce_leaving(self, why: str) -> None:
        """Tell of the unfinished workers that no other watch, and no cron pass, covers."""
        covered = self._coverage.leave()
        if left := [
            worker.name
            for key, worker in self.fleet.workers.items()
            if key not in covered and not worker.finished and worker.state is not State.DEAD
        ]:
            text = f"{why} Nothing is watching {listed(left)} now."
            self._alerts.unwatched(text, self.fleet.clock.now())

    def announce_crash(self, error: Exception) -> None:
        self._alerts.fault(f"A watch has crashed: {error!r}.", self.fleet.clock.now())

    def close(self) -> None:
        try:
            self._coverage.release()
            self._attempts.close()
            self._collect_answers()
            for steering in self._steering:
                steering.close()
            if self._history:
                self._history.close()
        finally:
            self._outboxes.finish()
            self.fleet.close()

    def _steering_parts(self) -> list[Steering]:
        parts: list[Steering] = [Nudger(self.fleet, self, n) for n in nudges(self.fleet.config)]
        if self.fleet.config.driver.enabled:
            from monitor.ci.driver import Driver

            parts.append(Driver(self.fleet, self))
        return parts

    def _guarded(self, name: str, job: Callable[[], Result]) -> Result | None:
        """A fault in dealing with one worker must not end the watch of the others."""
        try:
            return job()
        except Exception as error:
            self._alerts.fault(
                f"A watch cannot deal with {name}: {error!r}.", self.fleet.clock.now()
            )
            return None

    def _attend(self, worker: Worker, now: Now) -> None:
        if worker not in self._attempts.jobs:  # the keys are told before what they brought about
            self._tell_state(worker, now)
        self._unconfirmed.pop(worker.key, None)
        if (wait := self._act(worker, now)) is not None:
            self._unconfirmed[worker.key] = wait
            self.fleet.revisit(worker.key, wait or _SOON)

    def _tell_state(self, worker: Worker, now: Now) -> None:
        told = worker.state, worker.reason if worker.state is State.TUI_BLOCKED else None
        if self._told.get(worker.key) == told:
            return
        self._told[worker.key], files = told, self._sentinels
        created = worker.seen.pane.created if worker.seen else 0
        first_seen = files.read_time(worker.name, sentinels.STARTED_AT, created) is None
        news = first_seen or files.read(worker.name, sentinels.LAST_STATE) != worker.state
        if news and not self._dry:
            with suppress(OSError):  # `_tidy` says so
                files.write(worker.name, sentinels.LAST_STATE, worker.state)
                if first_seen:
                    files.write_time(worker.name, sentinels.STARTED_AT, now.wall)
        if news or not self._once:
            self.say("state", worker.activity, worker)
        if self._dry and decide(worker, self.fleet.config, now).answer_trust:
            self.say("note", "would answer the trust dialog, but this is a dry run", worker)

    def _act(self, worker: Worker, now: Now) -> float | None:
        """Carry out the decision. Returns the seconds until an unconfirmed matter is settled."""
        key = worker.key
        if worker in self._attempts.jobs or worker.stale:
            return 0
        decision = decide(worker, self.fleet.config, now)
        if worker.state is not State.TUI_BLOCKED:
            self._failures.pop(key, None)
        if decision.answer_trust:
            decision = self._answer(worker, decision, now)
            if worker in self._attempts.jobs:
                return 0
        due = decision.alert
        if due is None:
            if decision.refusal is Typist.SEEN:
                self.fleet.revisit(key, 1)
            unsettled = worker.reason == GROWING and worker.record.unsure
            return 0 if unsettled or decision.refusal == ELSEWHERE else None
        if key in self._failures:
            due = replace(due, wait=0)
        if self._alerts.consider(worker, due, now, self._failures.get(key, decision.refusal)):
            return None
        if worker.state in (State.DEAD, State.TUI_BLOCKED) or worker.reason in (
            UNREADABLE,
            QUESTION,
        ):
            return max(due.wait, 0)
        self.fleet.revisit(key, max(due.wait, _SOON))
        return None

    def _answer(self, worker: Worker, decision: Decision, now: Now) -> Decision:
        if self._dry or worker.seen is None:
            return replace(decision, refusal="this is a dry run")
        try:
            refusal = self._attempts.start(worker, worker.seen, now)
        except OSError as error:
            refusal = f"its sentinel cannot be written ({described(error)})"
            return Decision(refusal=refusal, alert=Due(episode_key(worker), 0))
        except TmuxError as error:  # the next look tries again
            return replace(decision, refusal=str(error).rstrip("."))
        if refusal is None:
            self._failures.pop(worker.key, None)
        due = None if refusal in (Typist.SEEN, ELSEWHERE) else decision.alert
        return Decision(refusal=refusal, alert=due)

    def _collect_answers(self) -> None:
        for worker, outcome in self._attempts.jobs.finished():
            if outcome.keys:
                keys = ", ".join(key.name.title() for key in outcome.keys)
                result = f'chose "{outcome.chosen}"' if outcome.chosen else outcome.failure
                self.say("key", f"trust dialog: sent {keys}; {result or 'it has gone'}", worker)
            if outcome.failure:
                self._failures[worker.key] = outcome.failure

    def _tidy(self, looked: list[Worker]) -> None:
        fleet = self.fleet
        if fleet.records.problem and not self._warned:
            self._warned, problem = True, described(fleet.records.problem)
            self.say(
                "warning",
                f"The cache cannot be written: {problem}. Nothing is typed, and alerts may repeat.",
            )
        for worker in looked:
            if worker.reason in (GONE, CLOSED) and worker.age > _REMEMBER_GONE and fleet.server:
                told = {episode_key(worker), OUTAGE} & {*worker.record.alerts}
                if told or worker.reason == CLOSED:
                    fleet.forget(worker.key)
        for key in self._told.keys() - fleet.workers.keys():
            del self._told[key]
            self._failures.pop(key, None)
            self._unconfirmed.pop(key, None)
            self._alerts.forget(key)
        self._coverage.claim(fleet.workers)

    def _prune_files(self) -> None:
        workers, records = self.fleet.workers, self.fleet.records
        self._sentinels.prune([w.name for w in workers.values()], set(map(records.path, workers)))
        self.fleet.launches.prune(workers)

    def _channel_failed(self, message: str) -> None:
        if self._alerts.raised or not self._once:  # cron would otherwise mail this every minute
            self.say("warning", message)

    def _post(self, alert: Alert) -> None:
        self._outboxes.add(alert)
        if self._history:
            self._history.note("alert", alert.name, alert.state, alert.message)
