"""One pass of a watch: look at the fleet, report what changed, and do what policy decides."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from classifiers import State
from monitor.errors import TmuxDownError, TmuxUnreachableError, UnknownNameError, described
from monitor.history.recorder import HistoryRecorder
from monitor.notify.alerts import Alerts
from monitor.notify.channel import Channel, Notice
from monitor.notify.outbox import Outboxes
from monitor.remediation import sentinels
from monitor.remediation.attempts import ELSEWHERE, Attempts
from monitor.remediation.policy import Alert, Decision, decide, episode_key
from monitor.support.clock import Now
from monitor.tmux.people import Typist
from monitor.watch.events import Kind, Listener, WatchEvent
from monitor.watch.steering import steering_for
from monitor.workers.fleet import Fleet
from monitor.workers.record import CLOSED, GONE, OUTAGE
from monitor.workers.tracking import GROWING, has_finished
from monitor.workers.worker import Worker

_PRUNE_EVERY = 3600.0
_REMEMBER_GONE = 600.0


class Pass(Struct, frozen=True):
    workers: list[Worker]
    unconfirmed: dict[str, float] = {}  # seconds until more is known, by worker
    outage: TmuxUnreachableError | None = None


class Supervisor:
    def __init__(
        self, fleet: Fleet, channels: Mapping[str, Channel], emit: Listener, *, once: bool
    ) -> None:
        """A fleet that is not saving makes this a dry run. With `once`, only news is told."""
        self.fleet = fleet
        self._listener, self._once, self._dry = emit, once, not fleet.records.saving
        self._outboxes = Outboxes({} if self._dry else channels, self._channel_failed)
        self._recorder = (
            None if self._dry else HistoryRecorder(fleet, partial(self._say, "warning"))
        )
        self._alerts = Alerts(fleet, self._post, emit, echo=not once)
        self._attempts = Attempts(fleet)
        self._steering = steering_for(fleet, self._alerts, self._emit)
        self._told: dict[str, tuple[State, str | None]] = {}
        self._failures: dict[str, str] = {}
        self._warned = False
        self._pruned = float("-inf")

    def step(
        self, *, thorough: bool = False, introduce: Callable[[list[Worker]], None] | None = None
    ) -> Pass:
        """`introduce` is given the workers before anything is said about them."""
        self._collect_answers()
        outage: TmuxUnreachableError | None = None
        try:
            workers = self.fleet.look(thorough=thorough)
        except TmuxUnreachableError as error:
            try:
                self.fleet.discovery.begin([])
            except UnknownNameError:
                raise error from None  # the server is why the name cannot be found
            if isinstance(error, TmuxDownError):
                outage, workers = error, self.fleet.look(panes=[])
            else:
                self._report_no_answer(error)
                outage, workers = error, self.fleet.look_at_commands()
        if introduce:
            introduce(workers)
        now = self.fleet.clock.now()
        self._report_lost_server(workers, now)
        unconfirmed = {}
        for worker in workers:
            self._tell_state(worker, now)
            if (wait := self._act(worker, now)) is not None:
                unconfirmed[worker.identity.key] = wait
        for steering in self._steering:
            unconfirmed |= dict.fromkeys(steering.step(workers, now), 0)
        self._tidy(workers, now)
        self._outboxes.dispatch()
        if self._recorder:
            self._recorder.step(workers)
        return Pass(workers, unconfirmed, outage)

    def expects_more(self, workers: list[Worker]) -> bool:
        """Whether a worker that has finished may yet be given work."""
        return any(steering.expects_more(w) for steering in self._steering for w in workers)

    def note_message(self, worker: Worker, text: str) -> None:
        self._say("sent", text, worker)

    def tell(self, worker: Worker, text: str) -> None:
        self._alerts.tell(worker, text, self.fleet.clock.now())

    def announce_completion(self, workers: list[Worker]) -> None:
        now = self.fleet.clock.now()
        for worker in workers:
            if worker.state is State.COMPLETED:
                self._alerts.consider(worker, Alert(episode_key(worker), 0, reminds=False), now)

    def close(self) -> None:
        self._attempts.close()
        self._collect_answers()
        for steering in self._steering:
            steering.close()
        if self._recorder:
            self._recorder.close()
        self._outboxes.finish()
        self.fleet.close()

    def _report_no_answer(self, error: TmuxUnreachableError) -> None:
        live = [
            identity
            for key, identity in self.fleet.discovery.identities.items()
            if (record := self.fleet.records.get(key))
            and record.state is not State.DEAD
            and not has_finished(record)
        ]
        self._alerts.outage(live, State.HUNG, str(error), self.fleet.clock.now())

    def _report_lost_server(self, workers: list[Worker], now: Now) -> None:
        server = self.fleet.server
        lost = [
            worker
            for worker in workers
            if worker.reason == GONE
            and not worker.identity.key.startswith(f"{server}-")
            and episode_key(worker) not in worker.record.alerts
        ]
        if lost:
            cause = "The tmux server was restarted." if server else "The tmux server is down."
            self._alerts.outage([worker.identity for worker in lost], State.DEAD, cause, now)
            for index, worker in enumerate(workers):
                if record := self.fleet.records.get(worker.identity.key):
                    workers[index] = replace(worker, record=record)

    def _tell_state(self, worker: Worker, now: Now) -> None:
        key = worker.identity.key
        told = worker.state, worker.reason if worker.state is State.TUI_BLOCKED else None
        if self._told.get(key) == told:
            return
        self._told[key] = told
        created = worker.seen.pane.created if worker.seen else 0
        first_seen = sentinels.read_time(worker.name, sentinels.STARTED_AT, created) is None
        news = first_seen or sentinels.read(worker.name, sentinels.LAST_STATE) != worker.state
        if news and not self._dry:
            with suppress(OSError):  # `_tidy` says so
                sentinels.write(worker.name, sentinels.LAST_STATE, worker.state)
                if first_seen:
                    sentinels.write_time(worker.name, sentinels.STARTED_AT, now.wall)
        if news or not self._once:
            self._say("state", worker.activity, worker)
        if self._dry and decide(worker, self.fleet.config, now).answer_trust:
            self._say("note", "would answer the trust dialog, but this is a dry run", worker)

    def _act(self, worker: Worker, now: Now) -> float | None:
        """Carry out the decision. Returns the seconds until an unconfirmed matter is settled."""
        key = worker.identity.key
        if worker in self._attempts.jobs or worker.stale:
            return 0
        decision = decide(worker, self.fleet.config, now)
        if worker.state is not State.TUI_BLOCKED:
            self._failures.pop(key, None)
        if decision.answer_trust:
            decision = self._answer(worker, decision, now)
            if worker in self._attempts.jobs:
                return 0
        alert = decision.alert
        if alert is None:
            unsettled = worker.reason == GROWING and worker.record.unsure
            return 0 if unsettled or decision.refusal == ELSEWHERE else None
        if key in self._failures:
            alert = replace(alert, wait=0)
        raised = self._alerts.consider(
            worker, alert, now, self._failures.get(key, decision.refusal)
        )
        confirming = worker.state in (State.DEAD, State.TUI_BLOCKED) and not raised
        return alert.wait if confirming else None

    def _answer(self, worker: Worker, decision: Decision, now: Now) -> Decision:
        if self._dry or worker.seen is None:
            return replace(decision, refusal="this is a dry run")
        try:
            refusal = self._attempts.start(worker, worker.seen, now)
        except OSError as error:
            refusal = f"its sentinel cannot be written ({described(error)})"
            return Decision(refusal=refusal, alert=Alert(episode_key(worker), 0))
        except TmuxUnreachableError:
            return Decision()  # the next pass reports it
        if refusal is None:
            self._failures.pop(worker.identity.key, None)
        alert = None if refusal in (Typist.SEEN, ELSEWHERE) else decision.alert
        return Decision(refusal=refusal, alert=alert)

    def _collect_answers(self) -> None:
        for worker, outcome in self._attempts.jobs.finished():
            if outcome.keys:
                keys = ", ".join(key.name.title() for key in outcome.keys)
                result = f'chose "{outcome.chosen}"' if outcome.chosen else outcome.failure
                self._say("key", f"trust dialog: sent {keys}; {result or 'it has gone'}", worker)
            if outcome.failure:
                self._failures[worker.identity.key] = outcome.failure

    def _tidy(self, workers: list[Worker], now: Now) -> None:
        records = self.fleet.records
        if records.problem and not self._warned:
            self._warned = True
            problem = described(records.problem)
            self._say(
                "warning",
                f"The cache cannot be written: {problem}. Nothing is typed, and alerts may repeat.",
            )
        for worker in workers:
            told = worker.reason == CLOSED or {episode_key(worker), OUTAGE} & {
                *worker.record.alerts
            }
            if (
                worker.reason in (GONE, CLOSED)
                and told
                and worker.age > _REMEMBER_GONE
                and self.fleet.server
            ):
                self.fleet.forget(worker.identity.key)
        for key in (
            self._told.keys()
            - self.fleet.discovery.identities.keys()
            - {w.identity.key for w in workers}
        ):
            del self._told[key]
            self._failures.pop(key, None)
            self._alerts.forget(key)
        if not self._dry and now.awake - self._pruned > _PRUNE_EVERY:
            self._pruned = now.awake
            paths = {records.path(key) for key in self._told}
            sentinels.prune([worker.name for worker in workers], paths)

    def _channel_failed(self, message: str) -> None:
        if self._alerts.raised or not self._once:  # cron would otherwise mail this every minute
            self._say("warning", message)

    def _post(self, notice: Notice) -> None:
        self._outboxes.add(notice)
        if self._recorder:
            self._recorder.note("alert", notice.name, notice.state, notice.message)

    def _emit(self, event: WatchEvent) -> None:
        if self._recorder and event.worker and event.kind in ("key", "sent"):
            self._recorder.note(event.kind, event.worker.name, event.worker.state, event.message)
        self._listener(event)

    def _say(self, kind: Kind, message: str, worker: Worker | None = None) -> None:
        self._emit(WatchEvent(kind, self.fleet.clock.now().wall, message, worker))
