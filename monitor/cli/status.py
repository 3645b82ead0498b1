"""`babysit status`."""

import json

import click

from monitor.cli.options import host_option, json_option, place_options
from monitor.cli.target import as_worker, chosen_target, elsewhere, session_option
from monitor.support.text import one_line
from monitor.wrapper.sessions import Session

Report = tuple[dict[str, object], dict[str, object], list[str]]  # for a program; for a person


@click.command()
@session_option
@host_option
@json_option('Print {"session": ..., "status": {...}}.')
@place_options
def status(name: str | None, hosts: tuple[str, ...], as_json: bool) -> None:
    """Show how a wrapped command or a worker stands, with any dialog whole."""
    if far := elsewhere(name, hosts):
        far.relay(["status", f"--session={far.name}"], as_json)
    chosen = chosen_target(name)
    fields, lines, more = _of_worker(chosen) if isinstance(chosen, str) else _of_session(chosen)
    known = (
        f"{f'{key}:':<8} {one_line(str(value))}"
        for key, value in lines.items()
        if value is not None
    )
    click.echo(json.dumps(fields) if as_json else "\n".join([*known, *more]))


def _of_session(session: Session) -> Report:
    problem = session.status.get("log_incomplete")
    return (
        {"session": session.id, "status": session.status, "alive": session.alive},
        {
            "session": session.id,
            "cmd": session.command,
            "name": session.meta.get("name"),
            "state": session.label,
            "exit": session.status["exit_code"],
            "log": f"incomplete ({problem})" if problem else None,
        },
        [],
    )


def _of_worker(name: str) -> Report:
    from monitor.cli.context import look_at
    from monitor.views.dialog import dialog_text

    with as_worker(name):
        _, worker, _ = look_at(name)
    return (
        {"session": worker.record.session, "status": worker.as_json()},
        {
            "name": worker.name,
            "session": worker.record.session,
            "pane": worker.pane,
            "agent": worker.record.agent,
            "state": worker.state,
            "reason": worker.reason,
            "task": worker.task,
            "muted": "yes" if worker.muted else None,
            "shows": worker.activity,
        },
        ["", dialog_text(worker.dialog)] if worker.dialog else [],
    )
