"""Pure: a worker, command or run as one line of a list, from whichever machine."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal

import msgspec

from monitor.errors import BabysitError
from monitor.support.text import one_line
from monitor.workers.asking import OpenDialog
from monitor.workers.record import CLOSED, GONE, QUIT
from monitor.workers.worker import Worker


class Row(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    target: str  # what its own machine calls it: a pane id, `cmd:ID` or a run's folder
    kind: Literal["worker", "command", "run"] = "worker"
    host: str | None = None
    state: str
    reason: str | None = None
    needs_person: bool = False
    since: float
    agent: str | None = None
    pr: int | None = None
    branch: str | None = None
    uncommitted: bool | None = None
    activity: str = ""
    task: str | None = None
    muted: bool = False
    dialog: OpenDialog | None = None
    screen: str | None = None
    breakpoint: str | None = None  # the id of a run's first pending one
    choices: tuple[str, ...] = ()  # that breakpoint's options

    @property
    def key(self) -> tuple[str | None, str]:
        return self.host, self.target

    @property
    def says(self) -> str:
        return f"[muted] {self.activity}" if self.muted else self.activity


def of_worker(worker: Worker, *, detailed: bool = False) -> Row:
    """Only a `detailed` one has the task and the dialog."""
    return Row(
        name=worker.name,
        target=f"cmd:{worker.name}" if worker.wrapped else worker.pane,
        kind="command" if worker.wrapped else "worker",
        state=worker.state,
        reason=worker.reason,
        needs_person=worker.needs_person,
        since=worker.since,
        agent=worker.record.agent,
        pr=worker.pr,
        branch=worker.branch,
        uncommitted=worker.uncommitted,
        activity=worker.activity,
        task=worker.task if detailed else None,
        muted=worker.muted,
        dialog=worker.dialog if detailed else None,
        screen=worker.seen.text if worker.seen else None,
    )


def of_json(fields: dict[str, Any]) -> Row:
    """From a worker in another machine's JSON, after `on_host`."""
    try:
        name, pane = fields["name"], fields["pane"]
        own = {"name": name, "since": datetime.fromisoformat(fields["since"]).timestamp()}
        own |= {"target": pane or f"cmd:{name.rpartition(':')[2]}"}
        own |= {"kind": "worker" if pane else "command", "activity": one_line(fields["activity"])}
        return msgspec.convert(fields | own, Row)
    except (KeyError, TypeError, ValueError, msgspec.ValidationError) as error:
        raise BabysitError(f"{fields.get('host')} describes a worker oddly: {error}.") from error


def by_need(rows: Iterable[Row]) -> list[Row]:
    """Those that need a person, the longest wait first; then the rest, which keep their places.

    In both groups, those that were closed come last.
    """

    def rank(row: Row) -> tuple[bool, bool, float, str]:
        since = row.since if row.needs_person else 0
        return not row.needs_person, row.reason in (GONE, CLOSED, QUIT), since, row.name

    return sorted(rows, key=rank)
