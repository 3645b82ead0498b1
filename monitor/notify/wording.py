"""What an alert says happened to a worker, and what it suggests."""

from collections.abc import Sequence
from datetime import datetime

from classifiers import State
from classifiers.states import TRUST
from monitor.notify import suggestions
from monitor.notify.alert import Suggestion
from monitor.support.clock import Now, span
from monitor.support.programs import own_command
from monitor.tmux.address import Address
from monitor.workers.record import GONE, SILENT, STOPPED, UNREADABLE
from monitor.workers.worker import Worker

_NEXT_STEP = {
    "auth": "Log it in again, then send it a message.",
    "billing": "Add credit, then send it a message.",
    "context": "Compact or clear its context.",
}


def about(
    worker: Worker, now: Now, server: Address, command: str | None, note: str | None
) -> tuple[str, tuple[Suggestion, ...]]:
    """`command` starts the agent, and `note` says why a trust dialog was not answered."""
    if worker.wrapped:
        return _about_command(worker)
    text, purpose = _about_agent(worker, now, note)
    if worker.state is State.DEAD:
        return text, (Suggestion(purpose, suggestions.respawn(worker, server, command)),)
    return text, (Suggestion(purpose, suggestions.visit(worker, server)),) if purpose else ()


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")


def _about_command(worker: Worker) -> tuple[str, tuple[Suggestion, ...]]:
    verb = {State.DEAD: "lost its owner", State.ERRORED: "failed"}.get(worker.state, "finished")
    babysit, name = own_command("babysit"), f"cmd:{worker.name}"
    see = Suggestion("See", f"{babysit} log -s {name} --tail 50")
    again = Suggestion("To run it again", f"{babysit} restart -s {name}")
    return f"{verb}: {worker.activity}.", (see,) if verb == "finished" else (see, again)


def _about_agent(worker: Worker, now: Now, note: str | None) -> tuple[str, str]:
    """What happened, and the purpose of going to it."""
    record, activity = worker.record, worker.activity
    lasted, still = span(now.awake - record.since), span(now.awake - record.changed)
    work = f" It has uncommitted changes in {record.folder}." if worker.uncommitted else ""
    match worker.state:
        case State.TUI_BLOCKED if worker.reason == TRUST:
            why = f"was not answered: {note}" if note else "is still open"
            return f"its trust dialog {why}.", "Answer it"
        case State.TUI_BLOCKED:
            return f'waits on a {worker.reason or "blocking"} dialog: "{activity}".', "Answer it"
        case State.DEAD:
            return f"{_death(worker)}.{work}", "To respawn it"
        case State.HUNG if worker.reason == STOPPED and worker.seen:
            pid = worker.seen.program.pid
            return f"its process ({pid}) is stopped.", "Resume it with fg or SIGCONT"
        case State.HUNG:
            return f'no progress for {still} at "{activity}".', "Interrupt it or wait"
        case State.RATE_LIMITED:
            return f'"{activity}". {_reset(record.resets_at, now)}', ""
        case State.ERRORED:
            step = _NEXT_STEP.get(worker.reason or "", "Send it a message to try again.")
            return f'its turn ended on "{activity}". {step}', ""
        case State.QUEUED:
            return f"a message has waited {lasted} behind its turn.", "See why"
        case State.IDLE:
            cause = f" ({worker.reason})" if worker.reason else ""
            return f"at its prompt for {lasted}{cause}.{work}", "Give it work"
        case State.HAS_WORK_NO_COMMIT:
            return f"stopped {lasted} ago.{work}", "Review them, or ask it to commit"
        case State.STALLED_COMPLETED:
            return f'finished and left untouched ("{activity}").{work}', "Review its output"
        case State.UNKNOWN if worker.reason == UNREADABLE:
            return f"its state is not known {activity}.", "Have a look"
        case State.UNKNOWN:
            return f"no rule knows its screen, unchanged for {still}.", "Have a look"
        case _:
            return f'finished ("{activity}").{work}', "Review its output"


def _death(worker: Worker) -> str:
    if worker.reason == GONE:
        return "its pane has gone"
    if worker.reason == SILENT:
        return f"no prompt and no activity {worker.activity}"
    return f"no agent is running {worker.activity}"


def _reset(resets_at: float | None, now: Now) -> str:
    if resets_at is None:
        return "Send it a message when the limit has lifted."
    clock = datetime.fromtimestamp(resets_at).strftime("%a %H:%M")
    if resets_at <= now.wall:
        return f"The limit reset at {clock}: send it a message."
    return f"The limit resets at {clock}, in {span(resets_at - now.wall)}."
