"""Pure: what to do for a worker. It allows the answer to a trust dialog, and times each alert."""

from msgspec import Struct

from classifiers import State
from classifiers.states import QUESTION, TRUST
from monitor.config import Config
from monitor.observe.observer import Observation
from monitor.support.clock import Now, span
from monitor.workers.asking import call_of
from monitor.workers.record import GONE, OUTAGE, UNREADABLE, Raised
from monitor.workers.worker import Worker

_BLOCKED_UNSEEN, _BLOCKED_ON_SHOW = 1.0, 10.0  # whoever is looking at a dialog may answer it
_CLOSING = 1.5  # a dialog that has been answered may stay on screen for this long
_LAUNCH = 0.3  # a script that shows an agent's screen may be about to become that agent
ATTEMPT = 8.0  # an answer to a trust dialog is over, one way or the other, by then
REMINDERS = 3


class Due(Struct, frozen=True):
    """An alert that a worker has coming."""

    key: str  # the same for as long as the episode lasts
    wait: float  # seconds until it is due
    reminds: bool = True


class Decision(Struct, frozen=True):
    answer_trust: bool = False
    refusal: str | None = None  # why a trust dialog is left alone
    alert: Due | None = None


def decide(worker: Worker, config: Config, now: Now) -> Decision:
    if worker.stale:
        return Decision()
    if (worker.state, worker.reason) != (State.TUI_BLOCKED, TRUST):
        return Decision(alert=_alert(worker, config, now))
    refusal = trust_refusal(worker, config)
    if refusal is None and worker.seen and not worker.seen.program.agent and worker.age < _LAUNCH:
        return Decision(alert=Due(episode_key(worker), _LAUNCH - worker.age))
    attempted = worker.record.attempted
    alert = _alert(worker, config, now)
    if refusal or attempted is None or now.awake - attempted >= config.repeat.enter:
        return Decision(refusal is None, refusal, alert)
    wait = max(attempted + ATTEMPT - now.awake, alert.wait if alert else 0)
    refusal = f"an answer was tried {span(now.awake - attempted)} ago"
    return Decision(False, refusal, Due(episode_key(worker), wait))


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
    if worker.reason == UNREADABLE:
        return UNREADABLE
    frozen = worker.state is State.HUNG and record.state is not State.HUNG
    key = f"{worker.state}:{record.changed if frozen else record.episode}"
    # An agent can ask twice in the same words.
    which = (call_of(worker.seen), record.answers) if worker.state is State.TUI_BLOCKED else ()
    return ":".join([key, *(str(part) for part in which if part)])


def next_raised(alert: Due, raised: Raised | None, gap: float, now: Now) -> Raised | None:
    """The new entry if the alert goes out now: at first, then after `gap`, then twice that..."""
    if alert.wait > 0:
        return None
    if raised is None:
        return Raised(now.awake, now.awake, 1)
    due = raised.last + gap * 2 ** (raised.count - 1)
    if alert.reminds and raised.count <= REMINDERS and now.awake >= due:
        return Raised(raised.first, now.awake, raised.count + 1)
    return None


def _alert(worker: Worker, config: Config, now: Now) -> Due | None:
    """A worker that needs a person is told of, some states after a grace."""
    after, wait, reminds = config.after, worker.needed_in, True
    if wait is None or worker.muted:
        return None
    match worker.state:
        case State.DEAD if OUTAGE in worker.record.alerts:
            return None
        case State.DEAD:
            wait, reminds = worker.death_confirmed_in(now), worker.reason != GONE
        case _ if worker.state is State.TUI_BLOCKED or _asks(worker):
            on_show = worker.seen is not None and worker.seen.pane.on_show
            usual = _BLOCKED_ON_SHOW if on_show else _BLOCKED_UNSEEN
            wait = (usual if after.blocked is None else after.blocked) - worker.age
            if (answered := worker.record.answered) is not None and answered <= now.awake:
                wait = max(wait, answered + _CLOSING - now.awake)
            tried = worker.record.attempted
            if tried is not None and tried <= now.awake and worker.reason != TRUST:
                # An answered trust dialog can linger, with a tick that makes it look like another.
                wait = max(wait, tried + ATTEMPT / 2 - now.awake)
        case State.COMPLETED if after.completed is None:
            return None  # until it stalls, or ends the watch
        case State.COMPLETED:
            wait, reminds = (after.completed or 0) - worker.age, False
    return Due(episode_key(worker), wait, reminds)


def _asks(worker: Worker) -> bool:
    return (worker.state, worker.reason) == (State.COMPLETED, QUESTION)
