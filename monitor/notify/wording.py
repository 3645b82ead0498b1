"""What an alert says happened to a worker, and what it suggests."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial

from classifiers import State
from classifiers.states import QUESTION, TRUST
from monitor.notify import suggestions
from monitor.notify.alert import Suggestion
from monitor.support.clock import Now, span
from monitor.support.programs import own_command
from monitor.support.secrets import masked
from monitor.tmux.address import Address
from monitor.workers.asking import OpenDialog
from monitor.workers.record import GONE, SILENT, STOPPED, UNREADABLE
from monitor.workers.worker import Worker

_QUOTED = 1500  # characters of a dialog, which leaves room within what push services take
_NAMED = 8  # workers in one alert
_NEXT_STEP = {
    "auth": "Log it in again, then send it a message.",
    "billing": "Add credit, then send it a message.",
    "context": "Compact or clear its context.",
}


def about(
    worker: Worker, now: Now, server: Address, note: str | None, said: str, *, answerable: bool
) -> tuple[str, tuple[Suggestion, ...]]:
    """`note` says why a trust dialog was not answered, and `said` is a dead worker's last words."""
    if worker.wrapped:
        return _about_command(worker)
    text, purpose = _about_agent(worker, now, note)
    name, command = suggestions.operand(worker.name), partial(suggestions.babysit, server)
    if worker.state is State.DEAD:
        text += f' Its last words: "{said}".' * bool(said)
        return text, (Suggestion(purpose, command("restart", "-s", name)),)
    steps = [Suggestion(purpose, command("jump", name))] if purpose else []
    if (dialog := worker.dialog) and dialog.options:
        listed = "; ".join(f"{option.number}. {option.label}" for option in dialog.options)
        text += f" Options: {listed}{'; and more' * dialog.more_options}."
        if answerable:
            answer = command("answer", name, "OPTION", "--dialog", dialog.id)
            steps = [Suggestion("Go to it", command("jump", name)), Suggestion("Or answer", answer)]
    elif worker.state is State.COMPLETED and worker.reason == QUESTION:
        steps.append(Suggestion("Or reply", command("send", "-s", name, "TEXT")))
    elif worker.state in (State.ERRORED, State.RATE_LIMITED) and worker.reason != "context":
        steps.append(Suggestion("To go on", command("send", "-s", name, "Continue")))
    return text, tuple(steps)


def after_an_outage(state: str, names: Sequence[str], server: Address) -> Suggestion:
    if state != State.DEAD:
        return Suggestion("Check it with", suggestions.tmux(server, "ls"))
    operands = map(suggestions.operand, names[:_NAMED])
    each = "; ".join(suggestions.babysit(server, "restart", "-s", name) for name in operands)
    return Suggestion(f"To bring {'them' if names[1:] else 'it'} back", each)


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_NAMED]) + f" and {len(names) - _NAMED} more" * (len(names) > _NAMED)


def _about_command(worker: Worker) -> tuple[str, tuple[Suggestion, ...]]:
    verb = {State.DEAD: "lost its owner", State.ERRORED: "failed"}.get(worker.state, "finished")
    babysit, name = own_command("babysit"), f"cmd:{worker.name}"
    see = Suggestion("See", f"{babysit} log -s {name} --tail 50")
    again = Suggestion("To run it again", f"{babysit} restart -s {name}")
    return f"It {verb}: {worker.activity}.", (see,) if verb == "finished" else (see, again)


def _about_agent(worker: Worker, now: Now, note: str | None) -> tuple[str, str]:
    """What happened, and the purpose of going to it."""
    record, activity, dialog = worker.record, worker.activity, worker.dialog
    lasted, still = span(now.awake - record.since), span(now.awake - record.changed)
    work = f" It has uncommitted changes in {record.folder}." if worker.uncommitted else ""
    tried = record.retried.count if record.retried else 0
    tries = f" It was told to go on {'once' if tried == 1 else f'{tried} times'}." * bool(tried)
    match worker.state:
        case State.TUI_BLOCKED if worker.reason == TRUST:
            why = f"was not answered: {note}" if note else "is still open"
            return f"Its trust dialog {why}.", "Answer it"
        case State.TUI_BLOCKED if dialog:
            return (
                f"It waits on a {worker.reason or 'blocking'} dialog: {_quote(dialog)}",
                "Answer it",
            )
        case State.COMPLETED if worker.reason == QUESTION and worker.seen:
            return f'It asks: "{worker.seen.reading.asks}"', "Go to it"
        case State.DEAD:
            return f"{_death(worker)}{work}", "To bring it back"
        case State.HUNG if worker.reason == STOPPED and worker.seen:
            pid = worker.seen.program.pid
            return f"Its process ({pid}) is stopped.", "Resume it with fg or SIGCONT"
        case State.HUNG:
            return f'It has made no progress for {still} at "{activity}".', "Interrupt it or wait"
        case State.RATE_LIMITED:
            return f'It says "{activity.rstrip(".")}".{tries} {_reset(record.resets_at, now)}', ""
        case State.ERRORED:
            step = _NEXT_STEP.get(worker.reason or "", "Send it a message to try again.")
            return f'Its turn ended on "{activity.rstrip(".")}".{tries} {step}', ""
        case State.QUEUED:
            return f"A message has waited {lasted} behind its turn.", "See why"
        case State.IDLE:
            cause = f" ({worker.reason})" if worker.reason else ""
            return f"It has been at its prompt for {lasted}{cause}.{work}", "Give it work"
        case State.HAS_WORK_NO_COMMIT:
            return f"It stopped {lasted} ago.{work}", "Review them, or ask it to commit"
        case State.STALLED_COMPLETED:
            return f'It finished and was left untouched ("{activity}").{work}', "Review its output"
        case State.UNKNOWN if worker.reason == UNREADABLE:
            return f"Its state is not known {activity}.", "Have a look"
        case State.UNKNOWN:
            return f"No rule knows its screen, unchanged for {still}.", "Have a look"
        case _:
            return f'It finished ("{activity}").{work}', "Review its output"


def _quote(dialog: OpenDialog) -> str:
    """Never less than all of it without saying so."""
    detail = masked(" · ".join(filter(None, dialog.detail.split("\n"))))  # before a cut spoils one
    text = f"{dialog.question} ({detail})" if detail else dialog.question
    if len(text) > _QUOTED:
        left_out = f"[{len(text) - _QUOTED:,} characters left out]"
        text = f"{text[: _QUOTED // 2]} {left_out} {text[-_QUOTED // 2 :]}"
    return f'"{text}".' + " Its screen shows only a part of this." * dialog.cut


def _death(worker: Worker) -> str:
    if worker.reason == GONE:
        return "Its pane has gone."
    if worker.reason == SILENT:
        return f"It shows no prompt and no activity {worker.activity}."
    return f"No agent is running {worker.activity}."


def _reset(resets_at: float | None, now: Now) -> str:
    if resets_at is None:
        return "Send it a message when the limit has lifted."
    clock = datetime.fromtimestamp(resets_at).strftime("%a %H:%M")
    if resets_at <= now.wall:
        return f"The limit reset at {clock}: send it a message."
    return f"The limit resets at {clock}, in {span(resets_at - now.wall)}."
