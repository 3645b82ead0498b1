"""Pure: a worker as users see it, once the timers have had their say."""

from msgspec import Struct

from classifiers import State
from classifiers.catalog import GENERIC
from classifiers.reading import StatusLine
from classifiers.states import BACKGROUND_SHELL, BUSY, FINISHED, LONG_TURN, LONG_WAITS, RESTING
from monitor.config import After
from monitor.observe.ao import AoWorker
from monitor.observe.checkouts import Checkout
from monitor.observe.observer import Observation
from monitor.observe.wrapped import WrappedCommand
from monitor.support.clock import Now, iso, span
from monitor.tmux.panes import pane_of
from monitor.workers.record import CLOSED, SHELL, SILENT, STOPPED, Record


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
    since: float
    activity: str
    pr: int | None
    branch: str | None
    uncommitted: bool | None

    @property
    def name(self) -> str:
        return self.identity.name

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
    state, reason, entered = _timed(record, seen, checked if uncommitted else None, after, now)
    return Worker(
        identity=identity,
        record=record,
        seen=seen,
        stale=record.written > now.awake,
        state=state,
        reason=reason,
        age=now.awake - entered,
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
        since=record.since_wall,
        activity=command.activity,
        pr=None,
        branch=None,
        uncommitted=None,
    )


def hung_after(record: Record, after: After) -> float:
    return max(after.hung, after.hung_in_tool) if record.reason in LONG_WAITS else after.hung


def _timed(
    record: Record, seen: Observation | None, dirty_at: float | None, after: After, now: Now
) -> tuple[State, str | None, float]:
    """The state, its reason, and when it began."""
    state, reason, since = record.state, record.reason, record.since
    still = max(record.changed, since) if state is not State.QUEUED else record.changed
    if state in BUSY and now.awake >= (due := still + hung_after(record, after)):
        return State.HUNG, reason, due
    no_agent = seen is not None and seen.program.agent is None
    if state is State.UNKNOWN and no_agent and now.awake >= (due := record.changed + after.dead):
        return State.DEAD, SILENT, due
    if state is State.COMPLETED:
        if now.awake >= since + after.stalled:
            return State.STALLED_COMPLETED, reason, since + after.stalled
        turn = (seen.reading.turn_seconds if seen else None) or 0
        if turn >= max(LONG_TURN, after.stalled) and not record.saw_end:
            return State.STALLED_COMPLETED, reason, since
    # Only an answer from after the deadline counts: the work may have been committed since.
    if state in RESTING and dirty_at is not None and dirty_at >= since + after.uncommitted:
        return State.HAS_WORK_NO_COMMIT, reason, since + after.uncommitted
    return state, reason, since


def _activity(record: Record, seen: Observation | None, state: State, now: Now) -> str:
    if seen is None:
        return "(pane closed)" if record.reason == CLOSED else "(pane gone)"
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
