"""Pure: what a worker needs now. This is the only place that allows a key or raises an alert."""

from msgspec import Struct

from classifiers import State
from classifiers.catalog import GENERIC
from classifiers.states import TRUST
from monitor.config import Config
from monitor.observe.observer import Observation
from monitor.support.clock import Now, span
from monitor.workers.record import CLOSED, GONE, OUTAGE, SHELL, SILENT, Raised
from monitor.workers.worker import Worker

CONFIRM_DEAD = 3.0
START_UP = 15.0  # a new session's shell gets this long to start its agent
ATTEMPT = 8.0  # an answer to a trust dialog is over, one way or the other, by then
REMINDERS = 3


class Alert(Struct, frozen=True):
    key: str  # the same for as long as the episode lasts
    wait: float  # seconds until it is due
    reminds: bool = True


class Decision(Struct, frozen=True):
    answer_trust: bool = False
    refusal: str | None = None  # why a trust dialog is left alone
    alert: Alert | None = None


def decide(worker: Worker, config: Config, now: Now) -> Decision:
    if worker.stale:
        return Decision()
    if (worker.state, worker.reason) != (State.TUI_BLOCKED, TRUST):
        return Decision(alert=_alert(worker, config, now))
    refusal = trust_refusal(worker, config)
    attempted = worker.record.attempted
    alert = _alert(worker, config, now)
    if refusal or attempted is None or now.awake - attempted >= config.repeat.enter:
        return Decision(refusal is None, refusal, alert)
    wait = max(attempted + ATTEMPT - now.awake, alert.wait if alert else 0)
    refusal = f"an answer was tried {span(now.awake - attempted)} ago"
    return Decision(False, refusal, Alert(episode_key(worker), wait))


def trust_refusal(worker: Worker, config: Config) -> str | None:
    """Why this worker's trust dialog may not be answered, or None if it may."""
    seen, folders = worker.seen, config.trust.folders
    if not config.trust.enabled:
        return "trust.enabled is false"
    if seen is None or not is_live_trust_dialog(seen):
        return "the program in this pane is not an agent that waits for a key"
    if worker.record.took_turn:
        return "this agent has already taken a turn, so the dialog may be an imitation"
    if folders and not seen.trusted:
        return "its folder cannot be checked against trust.folders"
    for folder in seen.trusted if folders else ():
        if not any(map(folder.is_relative_to, folders)):
            return f"that would trust {folder}, which is not in trust.folders"
    if not folders and not worker.identity.explicit:
        return "under --agents, only folders in trust.folders are trusted"
    return None


def is_live_trust_dialog(seen: Observation) -> bool:
    return (
        seen.reading.accept is not None
        and seen.agent is not None
        and seen.takes_keys
        and not seen.program.stopped
    )


def episode_key(worker: Worker) -> str:
    record = worker.record
    frozen = worker.state is State.HUNG and record.state is not State.HUNG
    return f"{worker.state}:{record.changed if frozen else record.episode}"


def next_raised(alert: Alert, raised: Raised | None, gap: float, now: Now) -> Raised | None:
    """The new entry if the alert goes out now: at first, then after `gap`, then twice that..."""
    if alert.wait > 0:
        return None
    if raised is None:
        return Raised(now.awake, now.awake, 1)
    due = raised.last + gap * 2 ** (raised.count - 1)
    if alert.reminds and raised.count <= REMINDERS and now.awake >= due:
        return Raised(raised.first, now.awake, raised.count + 1)
    return None


def _alert(worker: Worker, config: Config, now: Now) -> Alert | None:
    after, record = config.after, worker.record
    if worker.state is State.DEAD:
        if worker.reason == CLOSED or OUTAGE in record.alerts:
            return None
        wait = 0 if worker.reason == SILENT else CONFIRM_DEAD - worker.age
        if worker.reason == SHELL and record.agent is None and not _shows_agent(worker):
            wait = max(wait, record.born + START_UP - now.awake)
        return Alert(episode_key(worker), wait, reminds=worker.reason != GONE)
    if worker.state is State.UNKNOWN:
        verified = worker.seen is not None and worker.seen.program.agent is not None
        unchanged = now.awake - max(record.changed, record.since)
        return Alert(episode_key(worker), after.dead - unchanged) if verified else None
    delays = {
        State.WORKING: None,
        State.QUEUED: after.queued,
        State.IDLE: after.idle,
        State.COMPLETED: after.completed,
        State.TUI_BLOCKED: after.blocked,
    }
    delay = delays.get(worker.state, 0)
    if delay is None:
        return None
    return Alert(episode_key(worker), delay - worker.age, worker.state is not State.COMPLETED)


def _shows_agent(worker: Worker) -> bool:
    return worker.seen is not None and worker.seen.reading.agent != GENERIC
