"""`babysit list`, `restart`, `kill`, `attach` and `prune`."""

import json
import os
import shutil
import sys
import time

import click

from monitor.cli.options import json_option
from monitor.cli.target import chosen_session, session_option
from monitor.errors import BabysitError
from monitor.support.text import one_line
from monitor.wrapper import client, sessions
from monitor.wrapper.attach import attach as join


@click.command("list")
@json_option("Print a JSON array.")
def list_(as_json: bool) -> None:
    """List the wrapped commands, the latest change first."""
    found = sessions.every()
    if as_json:
        click.echo(json.dumps([_fields(session) for session in found]))
        return
    rows = [(s.id, s.meta.get("name") or "-", s.label, _age(s.changed), s.command) for s in found]
    for row in [("ID", "NAME", "STATE", "AGE", "CMD"), *rows] if rows else ():
        click.echo(one_line("{:<10} {:<14} {:<8} {:<10} {}".format(*map(str, row))))
    if not rows:
        click.echo("(no sessions)")


def _fields(session: sessions.Session) -> dict[str, object]:
    return {
        "id": session.id,
        "name": session.meta.get("name"),
        "cmd": session.meta["cmd"],
        "state": session.status["state"],
        "alive": session.alive,
        "exit_code": session.status["exit_code"],
        "started_at": session.meta.get("started_at"),
        "last_change": session.status["last_change"],
    }


def _age(changed: float) -> str:
    seconds = max(int(time.time() - changed), 0)
    size, unit = next(
        pair for pair in ((86400, "d"), (3600, "h"), (60, "m"), (0, "s")) if seconds >= pair[0]
    )
    return f"{seconds // max(size, 1)}{unit}"


@click.command()
@session_option
@json_option("Print JSON.")
def kill(name: str | None, as_json: bool) -> None:
    """End a wrapped command and all its processes."""
    session = chosen_session(name)
    client.ask(session, "kill")
    said = json.dumps({"session": session.id, "killed": True})
    click.echo(said if as_json else f"killed session {session.id}")


@click.command()
@session_option
def attach(name: str | None) -> None:
    """Show a wrapped command here. Ctrl-] leaves."""
    session = chosen_session(name)
    if not sys.stdin.isatty():
        raise BabysitError("attach needs a terminal. Try `babysit log --follow`.")
    if os.environ.get(sessions.VARIABLE) == session.id:
        raise BabysitError("This is that session's own terminal.")
    click.echo(f"Attached to {session.id}. Ctrl-] leaves it running.", err=True)
    join(session)


@click.command()
@click.option("--dry-run", is_flag=True, help="Only say what would go.")
@json_option("Print the ids as a JSON array.")
def prune(dry_run: bool, as_json: bool) -> None:
    """Delete the wrapped commands that have ended."""
    gone = []
    for session in sessions.every():
        if not session.alive and not client.answers(session) and (dry_run or _delete(session)):
            gone.append(session)
    verb = "would delete" if dry_run else "deleted"
    lines = [one_line(f"{verb} {session.id}  {session.command}") for session in gone]
    said = json.dumps([session.id for session in gone])
    click.echo(said if as_json else "\n".join(lines) or "(nothing to prune)")


def _delete(session: sessions.Session) -> bool:
    try:
        ownership = sessions.own(session.id)  # so that it is not being restarted just now
    except (BabysitError, OSError):
        return False
    try:
        shutil.rmtree(session.folder)
    except OSError as error:
        raise BabysitError(f"Cannot delete {session.folder}: {error.strerror or error}.") from error
    finally:
        os.close(ownership)
    return True
