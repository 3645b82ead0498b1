"""Pure: a worker as users see it, once the timers have had their say."""

import msgspec
from msgspec import Struct

from classifiers import State
from classifiers.activity import clipped
from classifiers.catalog import GENERIC
from classifiers.reading import StatusLine
from classifiers.states import BACKGROUND_SHELL, FINISHED
from monitor.config import Config
from monitor.observe.ao import AoWorker
from monitor.observe.checkouts import Checkout
from monitor.observe.observer import Observation
from monitor.observe.wrapped import WrappedCommand
from monitor.support.clock import Now, iso, span
from monitor.support.text import one_line
from monitor.tmux.panes import pane_of
from monitor.workers.asking import OpenDialog, open_dialog
from monitor.workers.needs import death_confirmed_in, needed_in
from monitor.workers.record import CLOSED, QUIT, SHELL, STOPPED, Record, is_overtaken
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
    was_first: bool = False  # in a session that it shares
    formerly: tuple[tuple[str, int], ...] = ()  # the names that it may have had since that time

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
    muted: bool

    @property
    def name(self) -> str:
        return self.identity.name

    @property
    def key(self) -> str:
        return self.identity.key

    @property
    def is_held_up(self) -> bool:
        return self.needed_in is not None and self.needed_in <= 0

    @property
    def needs_person(self) -> bool:
        return self.is_held_up and not self.muted

    @property
    def dialog(self) -> OpenDialog | None:
        seen = self.seen
        has_menu = self.state is State.RATE_LIMITED and seen and seen.reading.menu
        is_open = self.state is State.TUI_BLOCKED or has_menu
        return open_dialog(seen, self.record.answers) if seen and is_open else None

    @property
    def task(self) -> str | None:
        """Its conversation's title, or else its latest prompt."""
        talk = self.seen.conversation if self.seen else None
        text = (
            (talk.title or talk.prompt) if talk else self.seen.reading.prompt if self.seen else ""
        )
        return clipped(" ".join(one_line(text[:1000]).split())) or None

    def death_confirmed_in(self, now: Now) -> float:
        return death_confirmed_in(self.reason, self.age, self.record, self.seen, now)

    @property
    def pane(self) -> str:
        return pane_of(self.identity.key)

    @property
    def finished(self) -> bool:
        if self.wrapped:
            return self.state in (State.COMPLETED, State.ERRORED)
        return self.reason in (CLOSED, QUIT) or (
            self.state in FINISHED
            and not (self.record.doubted and self.state is State.COMPLETED)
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
            "muted": self.muted,
            "muted_until": iso(self.record.muted_until) if self.muted else None,
            "activity": self.activity,
            "task": self.task,
            "dialog": msgspec.to_builtins(self.dialog),
            "pr": self.pr,
            "branch": self.branch,
            "uncommitted": self.uncommitted,
            "since": iso(self.since),
            "resets_at": iso(self.record.resets_at),
        }


def assess(
    identity: Identity, record: Record, seen: Observation | None, config: Config, now: Now
) -> Worker:
    ao, checkout, after = identity.ao, identity.checkout, config.after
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
        stale=is_overtaken(record, now.awake),
        state=state,
        reason=reason,
        age=now.awake - entered,
        needed_in=needed_in(state, reason, now.awake - entered, record, seen, config, now),
        since=record.since_wall + entered - record.since,
        activity=_activity(record, seen, state, now),
        pr=(ao.pr if ao else None) or line.pr,
        branch=next(filter(None, branches), None),
        uncommitted=uncommitted,
        muted=is_muted(record, now),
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
        muted=is_muted(record, now),
    )


def is_muted(record: Record, now: Now) -> bool:
    return record.muted and (record.muted_until is None or now.wall < record.muted_until)


def _activity(record: Record, seen: Observation | None, state: State, now: Now) -> str:
    if seen is None:
        return "(pane closed)" if record.reason == CLOSED else "(pane gone)"
    if seen.problem:
        return f"(cannot be read: {seen.problem})"
    reading = seen.reading
    if record.reason == QUIT:
        return "(agent was closed)"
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
    if seen.verdict and seen.verdict.state is not reading.state:
        return seen.verdict.activity or f"({state.lower()}, by its own files)"
    if reading.obscured and record.inferred:
        return "(its screen is covered or scrolled)"
    if reading.activity:
        return reading.activity
    if state is State.IDLE:
        return f"(no activity {span(now.awake - record.since)})"
    return "(output is arriving)" if state is State.WORKING else f"(no output {quiet})"
