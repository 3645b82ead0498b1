"""The one line that says what happened to a worker, and what to do about it."""

from collections.abc import Sequence
from datetime import datetime

from classifiers import State
from classifiers.states import TRUST
from monitor.notify import suggestions
from monitor.support.clock import Now, span
from monitor.support.programs import own_command
from monitor.tmux.address import Address
from monitor.workers.record import GONE, SILENT, STOPPED
from monitor.workers.worker import Worker

_NEXT_STEP = {
    "auth": "Log it in again, then send it a message.",
    "billing": "Add credit, then send it a message.",
    "context": "Compact or clear its context.",
}


def alert_text(
    worker: Worker, now: Now, server: Address, command: str | None, note: str | None
) -> str:
    """`command` starts the agent, and `note` explains a refusal."""
    record, activity = worker.record, worker.activity
    if worker.wrapped:
        verb = {State.DEAD: "lost its owner", State.ERRORED: "failed"}.get(worker.state, "finished")
        babysit, name = own_command("babysit"), f"cmd:{worker.name}"
        again = "" if verb == "finished" else f". To run it again: {babysit} restart -s {name}"
        return f"{verb}: {activity}. See: {babysit} log -s {name} --tail 50{again}"
    look = suggestions.visit(worker, server)
    lasted = span(now.awake - record.since)
    work = f" It has uncommitted changes in {record.folder}." if worker.uncommitted else ""
    match worker.state:
        case State.TUI_BLOCKED if worker.reason == TRUST:
            why = f" was not answered: {note}" if note else " is still open"
            return f"its trust dialog{why}. Answer it: {look}"
        case State.TUI_BLOCKED:
            return (
                f'waits on a {worker.reason or "blocking"} dialog: "{activity}". Answer it: {look}'
            )
        case State.DEAD:
            respawn = suggestions.respawn(worker, server, command)
            return f"{_death(worker)}.{work} To respawn it: {respawn}"
        case State.HUNG if worker.reason == STOPPED and worker.seen:
            pid = worker.seen.program.pid
            return f"its process ({pid}) is stopped. Resume it with fg or SIGCONT: {look}"
        case State.HUNG:
            still = span(now.awake - record.changed)
            return f'no progress for {still} at "{activity}". Interrupt it or wait: {look}'
        case State.RATE_LIMITED:
            return f'"{activity}". {_reset(record.resets_at, now)}'
        case State.ERRORED:
            step = _NEXT_STEP.get(worker.reason or "", "Send it a message to try again.")
            return f'its turn ended on "{activity}". {step}'
        case State.QUEUED:
            return f"a message has waited {lasted} behind its turn. See why: {look}"
        case State.IDLE:
            cause = f" ({worker.reason})" if worker.reason else ""
            return f"at its prompt for {lasted}{cause}.{work} Give it work: {look}"
        case State.HAS_WORK_NO_COMMIT:
            return f"stopped {lasted} ago.{work} Review them, or ask it to commit: {look}"
        case State.STALLED_COMPLETED:
            return f'finished and left untouched ("{activity}").{work} Review its output: {look}'
        case State.UNKNOWN:
            still = span(now.awake - record.changed)
            return f"no rule knows its screen, unchanged for {still}. Have a look: {look}"
        case _:
            return f'finished ("{activity}").{work} Review its output: {look}'


def outage_text(cause: str, names: Sequence[str], server: Address) -> str:
    listed = ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
    return f"{cause} Workers affected: {listed}. Check it with: {suggestions.tmux(server, 'ls')}"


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
