"""`babysit history`."""

import shutil
import sqlite3
import time
from contextlib import closing, suppress

import click
import msgspec

from monitor.cli.options import chosen_address, complete_names, json_option, place_options
from monitor.errors import BabysitError
from monitor.history import database, timeline
from monitor.history.database import Database, HistoryEntry, Watched
from monitor.support.clock import iso, span
from monitor.support.durations import Seconds
from monitor.views.history import lines
from monitor.workers.naming import answers_to


@click.command()
@click.argument("name", shell_complete=complete_names, required=False)
@click.option("--since", type=Seconds.parse, default="8h", metavar="8h", help="How far back.")
@json_option('Print {"workers": [...], "events": [...]}.')
@place_options
def history(name: str | None, since: float, as_json: bool) -> None:
    """Show what happened while you were away.

    With a NAME, each change of state is listed too.
    """
    end = time.time()
    start = end - max(since, 1)
    entries, watched = _read(start)
    if name:
        if not any(answers_to(entry.name, name) for entry in entries):
            name = _present_name(name)
        entries = [entry for entry in entries if answers_to(entry.name, name)]
        watched = [period for period in watched if answers_to(period.name, name)]
    bars = timeline.timelines(entries, watched, start, end)
    entries = [entry for entry in entries if entry.time >= start]
    if as_json:
        workers = [_worker(session, spans) for session, spans in bars.items()]
        events = [
            {
                "event": kind,
                "time": iso(at),
                "name": who,
                "session": who,
                "state": state,
                "reason": reason,
                "message": text,
            }
            for at, who, kind, state, reason, text in entries
        ]
        click.echo(msgspec.json.encode({"workers": workers, "events": events}))
    elif bars or entries:
        listed = [entry for entry in entries if name or entry.kind != "state"]
        fitted, width = timeline.fitted(bars), shutil.get_terminal_size().columns
        click.echo("\n".join(lines(fitted, listed, width, end)))
    else:
        click.echo(f"No watch has seen {name or 'a worker'} in the last {span(since)}.")


def _present_name(name: str) -> str:
    """A worker's history is under the name that it is shown by."""
    from monitor.cli.context import look_at

    with suppress(BabysitError):
        return look_at(name, asks_git=False)[1].name
    return name


def _worker(session: str, spans: list[timeline.Span]) -> dict[str, object]:
    seconds = {kind: round(total) for kind, total in timeline.totals(spans).items()}
    listed = [
        {"from": iso(began), "to": iso(ended), "state": state} for began, ended, state in spans
    ]
    return {"name": session, "session": session, "seconds": seconds, "spans": listed}


def _read(start: float) -> tuple[list[HistoryEntry], list[Watched]]:
    if not database.path().exists():
        return [], []
    try:
        with closing(Database(chosen_address().socket, patience=5)) as opened:
            return opened.read(start)
    except (sqlite3.Error, OSError) as error:
        raise BabysitError(f"{database.path()} cannot be read: {error}.") from error
