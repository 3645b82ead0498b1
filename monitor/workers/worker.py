"""Pure: a worker as users see it, once the timers have had their say."""

from msgspec import Struct

from classifiers import State
from classifiers.catalog import GENERIC
from classifiers.reading import StatusLine
from classifiers.states import BACKGROUND_SHELL, FINISHED
from monitor.config import After
from monitor.observe.ao import AoWorker
from monitor.observe.checkouts import Checkout
from monitor.observe.observer import Observation
from monitor.observe.wrapped import WrappedCommand
from monitor.support.clock import Now, iso, span
from monitor.tmux.panes import pane_of
from monitor.workers.needs import death_confirmed_in, needed_in
from monitor.workers.record import CLOSED, SHELL, STOPPED, Record
from monitor.workers.timers import timed


class Identity(Struct, frozen=True):
    """Who a worker is, and what is known of it besides its pane."""

    key: str
    name: str
    explicit: bool  # named or matched by the user
    ao: AoWorker | None = None
    checkout: Checkout | None = None
    shares_session: bool = False
    session_lives: bool = False
    formerly: tuple[str, int] | None = None  # its name from that time until it got a neighbour

    def folder(self, record: Record) -> str:
        return (self.ao.worktree if self.ao else None) or record.folder


class Worker(Struct, frozen=True, kw_only=True):
    identity: Identity
    record: Record
    seen: Observation | None  # None once its pane has gone
    wrapped: bool = False  # a wrapped command, which has no pane
    stale: bool  # another process has looked since, so `seen` is older than `record`
    state: State
    reason: str | None
    age: float  # seconds in this state
    needed_in: float | None  # seconds until it needs a person, if it will
    since: float
    activity: str
    pr: int | None
    branch: str | None
    uncommitted: bool | None

    @property
    def name(self) -> str:
        return self.identity.name

    @property
    def key(self) -> str:
        return self.identity.key

    @property
    def needs_person(self) -> bool:
        return self.needed_in is not None and self.needed_in <= 0

    def death_confirmed_in(self, now: Now) -> float:
        return death_confirmed_in(self.reason, self.age, self.record, self.seen, now)

    @property
    def pane(self) -> str:
        return pane_of(self.identity.key)

    @property
    def finished(self) -> bool:
        if self.wrapped:
            return self.state in (State.COMPLETED, State.ERRORED)
        return self.reason == CLOSED or (
            self.state in FINISHED
            and (self.state, self.reason) != (State.COMPLETED, BACKGROUND_SHELL)
        )

    @property
    def died(self) -> bool:
        return self.state is State.DEAD and not self.finished

    @property
    def folder(self) -> str:
        return self.identity.folder(self.record)

    @property
    def description(self) -> str:
        facts = [f"PR #{self.pr}"] if self.pr else []
        facts += [f"branch {self.branch}"] if self.branch else []
        return f"{self.name} ({', '.join(facts)})" if facts else self.name

    def as_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "session": self.record.session,
            "pane": None if self.wrapped else self.pane,
            "agent": self.record.agent,
            "state": self.state.value,
            "reason": self.reason,
            "needs_person": self.needs_person,
            "activity": self.activity,
            "pr": self.pr,
            "branch": self.branch,
            "uncommitted": self.uncommitted,
            "since": iso(self.since),
            "resets_at": iso(self.record.resets_at),
        }


def assess(
    identity: Identity, record: Record, seen: Observation | None, after: After, now: Now
) -> Worker:
    ao, checkout = identity.ao, identity.checkout
    line = seen.reading.status_line if seen else StatusLine()
    uncommitted, checked = line.uncommitted, now.awake
    if checkout and checkout.uncommitted is not None:
        uncommitted, checked = checkout.uncommitted, checkout.checked
    branches = (source.branch for source in (checkout, ao, line) if source)
    state, reason, entered = timed(record, seen, checked if uncommitted else None, after, now)
    return Worker(
        identity=identity,
        record=record,
        seen=seen,
        stale=record.written > now.awake,
        state=state,
        reason=reason,
        age=now.awake - entered,
        needed_in=needed_in(state, reason, now.awake - entered, record, seen, after, now),
        since=record.since_wall + entered - record.since,
        activity=_activity(record, seen, state, now),
        pr=(ao.pr if ao else None) or line.pr,
        branch=next(filter(None, branches), None),
        uncommitted=uncommitted,
    )


def assess_command(command: WrappedCommand, record: Record, now: Now) -> Worker:
    """No timer applies: a command may be silent for as long as it likes."""
    return Worker(
        identity=Identity(command.key, command.id, explicit=False),
        record=record,
        seen=None,
        wrapped=True,
        stale=record.written > now.awake,
        state=record.state,
        reason=record.reason,
        age=now.awake - record.since,
        needed_in=None if record.state is State.WORKING else 0,
        since=record.since_wall,
        activity=command.activity,
        pr=None,
        branch=None,
        uncommitted=None,
    )


def _activity(record: Record, seen: Observation | None, state: State, now: Now) -> str:
    if seen is None:
        return "(pane closed)" if record.reason == CLOSED else "(pane gone)"
    if seen.problem:
        return f"(cannot be read: {seen.problem})"
    reading = seen.reading
    if record.reason == SHELL:
        says = reading.agent != GENERIC and reading.state not in (State.DEAD, State.UNKNOWN)
        leftover = f"; the leftover screen reads {reading.frame_state}" if says else ""
        return f"(shell in the foreground{leftover})"
    if record.reason == STOPPED:
        return "(process stopped)"
    if record.state is State.DEAD:
        return "(pane dead)" if seen.pane.dead else "(agent exited)"
    quiet = span(now.awake - record.changed)
    if state in (State.DEAD, State.UNKNOWN):
        return f"(no output {quiet})"
    if reading.activity:
        return reading.activity
    if state is State.IDLE:
        return f"(no activity {span(now.awake - record.since)})"
    return "(output is arriving)" if state is State.WORKING else f"(no output {quiet})"
