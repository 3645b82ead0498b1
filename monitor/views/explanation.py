"""Lays out the evidence for a state. It shows what the pass concluded, and concludes nothing."""

from collections.abc import Iterator

import click

from classifiers import Reading, Screen, State
from classifiers.profile import Test
from monitor.config import Config
from monitor.observe.observer import Observation
from monitor.observe.processes import Kind
from monitor.remediation.policy import Decision, next_raised
from monitor.support.clock import Now, iso, span
from monitor.support.text import one_line
from monitor.views.table import COLOURS
from monitor.workers.worker import Worker

# A row is marked with the first of these that holds it.
_MARKS = ("menu", "draft", "placeholder", "status", "footer", "dialog", "last", "turn")
_PROGRAMS = {
    Kind.AGENT: "the agent",
    Kind.SHELL: "an interactive shell",
    Kind.VIEWER: "a pager, editor or other viewer",
    Kind.OTHER: "not a known agent, so the screen decides",
}


def of_file(screen: Screen, reading: Reading) -> Iterator[str]:
    yield from _screen(screen, reading)
    yield _state(reading.frame_state, reading.reason, reading.activity)
    yield from _rules(screen, reading)
    if reading.frame_state is not reading.state:
        why = "its turn lasted 30 min or more" if reading.hits else "it shows no prompt or activity"
        yield _field("Frame", f"{reading.frame_state}, because {why}")
    yield _field("Watch", "a file has no process and no timers, so nothing would be done")


def of_worker(
    worker: Worker, seen: Observation, decision: Decision, config: Config, now: Now
) -> Iterator[str]:
    screen, record = Screen(seen.text, seen.pane.title), worker.record
    yield from _screen(screen, seen.reading)
    yield _field("Worker", f"{worker.name}, pane {worker.pane}, in {record.folder}")
    yield _state(worker.state, worker.reason, worker.activity)
    yield from _rules(screen, seen.reading)
    yield _field("Process", _process(seen))
    yield from _files(seen)
    uncommitted = {True: "yes", False: "no", None: "unknown"}[worker.uncommitted]
    yield _field("Git", f"branch {worker.branch or 'unknown'}, uncommitted: {uncommitted}")
    timers = [
        f"{record.state} for {span(now.awake - record.since)}",
        f"no progress for {span(now.awake - record.changed)}",
        "has taken a turn" if record.took_turn else "not seen taking a turn",
    ]
    if record.resets_at:
        timers.append(f"the limit resets at {iso(record.resets_at)}")
    yield _field("Timers", "; ".join(timers))
    for plan in _plans(worker, seen, decision, config, now):
        yield _field("Watch", plan)


def of_nudge(verb: str, refusal: str | None) -> str:
    return _field(
        verb.title(), f"not now: {refusal}" if refusal else f"would send {verb}.message now"
    )


def _screen(screen: Screen, reading: Reading) -> Iterator[str]:
    marks = {row: name for name in reversed(_MARKS) for row in reading.regions.get(name, ())}
    if reading.box_rows:
        marks.setdefault(reading.box_rows[0], "input")
    matched = {hit.row for hit in reading.hits}
    for row, text in enumerate(screen.rows):
        if text or (row and screen.rows[row - 1]):  # a run of blank rows is shown as one
            gutter = f"{marks.get(row, ''):>11} {row + 1:>3} {'▶' if row in matched else '│'} "
            yield click.style(gutter, dim=row not in matched) + click.style(
                text, bold=row in matched
            )
    yield ""


def _rules(screen: Screen, reading: Reading) -> Iterator[str]:
    yield _field("Profile", reading.agent)
    if screen.title:
        yield _field("Title", screen.title)
    if not reading.hits:
        yield _field("Rule", "none fits this screen")
    for hit in reading.hits:
        rule = hit.rule
        verb = "refines that to" if rule.refines else "gives"
        yield _field("Rule", f"{rule.id} {verb} {rule.state}: {_test(rule)}")
        if hit.row is not None:
            yield _field("", f"row {hit.row + 1}: {screen.rows[hit.row].strip()}")


def _files(seen: Observation) -> Iterator[str]:
    talk, verdict = seen.conversation, seen.verdict
    if seen.reading.obscured:
        yield _field("Screen", "it is covered or scrolled, so it cannot show that a turn has ended")
    if seen.status:
        yield _field("Files", f"its status file says {seen.status.status}")
    if talk:
        turn = (
            f"its latest turn is {talk.turn}"
            if talk.turn
            else "it does not say how its turn stands"
        )
        yield _field("Files", f"{turn}, in {talk.location}")
    elif seen.program.agent:
        yield _field("Files", "no transcript is known to be this worker's")
    if verdict:
        yield _field(
            "Merged",
            f"its files give {verdict.state}, where the screen alone gives {seen.reading.state}",
        )


def _test(test: Test) -> str:
    demands = [
        f"{verb} {source}"
        for verb, source in (("matches", test.match), ("says", test.says))
        if source
    ]
    return f"{test.region} {' and '.join(demands) or 'is on screen'}"


def _process(seen: Observation) -> str:
    program = seen.program
    if program.kind is Kind.NONE:
        return "none: the pane is dead" if seen.pane.dead else "none: its agent has exited"
    stopped = ", stopped" if program.stopped else ""
    return f"{program.name} (pid {program.pid}{stopped}), {_PROGRAMS[program.kind]}"


def _plans(
    worker: Worker, seen: Observation, decision: Decision, config: Config, now: Now
) -> Iterator[str]:
    menu, accept, alert = seen.reading.menu, seen.reading.accept, decision.alert
    if decision.answer_trust and menu and accept is not None:
        yield f'would choose "{menu.options[accept].label}", if it named or matched this worker'
        return
    yield f"would press no key: {decision.refusal or 'this is not a live trust dialog'}"
    if alert is None:
        yield f"would raise no alert for {worker.state}"
        return
    raised = worker.record.alerts.get(alert.key)
    if next_raised(alert, raised, config.repeat.notify, now):
        yield "would remind now" if raised else "would alert now"
    elif raised:
        yield f"would not alert again yet: the last was {span(now.awake - raised.last)} ago"
    else:
        yield f"would alert in {span(alert.wait)} if nothing changes"


def _state(state: State, reason: str | None, activity: str) -> str:
    rest = (f" ({reason})" if reason else "") + (f" — {activity}" if activity else "")
    return _field("State", "") + click.style(state, fg=COLOURS[state], bold=True) + one_line(rest)


def _field(name: str, text: str) -> str:
    return click.style(f"{name:<9}", bold=True) + one_line(text)
