"""Prints a watch's events, as lines for a person or as JSON for a program."""

import shutil
import sys
import time
from functools import partial
from typing import Any

import click
import msgspec
from msgspec.structs import replace

from monitor.support.clock import iso
from monitor.support.secrets import masked
from monitor.support.text import one_line
from monitor.views import rows
from monitor.views.streams import LineWriter
from monitor.views.table import COLOURS, table
from monitor.watch.events import Kind, WatchEvent

_STDOUT, _STDERR = 1, 2


def terminal_width() -> int | None:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


class Reporter:
    """Any thread may call it. What it is given is written by the time that it has closed."""

    def __init__(self, *, as_json: bool) -> None:
        self._as_json, self._lines = as_json, LineWriter()
        self.close = self._lines.close

    def __call__(self, event: WatchEvent) -> None:
        if event.kind == "table" and not self._as_json:
            self._table(list(map(rows.of_worker, event.workers)))
        else:
            self.fields(_fields(event))

    def say(self, kind: Kind, message: str, more: dict[str, Any] | None = None) -> None:
        fields = _fields(WatchEvent(kind, time.time(), message))
        self.fields(fields | (more or {}) | fields)

    def fields(self, fields: dict[str, Any]) -> None:
        """An event as JSON has it, which is how another machine's arrive."""
        kind, message = fields.get("event"), one_line(str(fields.get("message")))
        write = partial(self._lines.write, matters=kind in ("alert", "end"))
        if kind == "alert":
            write(_STDERR, f"[NOTIFY] {message}")
        elif kind == "warning":
            write(_STDERR, f"babysit: {message}")
        if self._as_json:
            write(_STDOUT, msgspec.json.encode(fields).decode())
        elif kind == "table":
            self._table(list(map(rows.of_json, fields["workers"])))
        elif kind not in ("alert", "warning"):
            if "session" in fields:
                message = state_line(fields["name"], fields["state"], message)
            write(
                _STDOUT, message if kind == "start" else f"{time.strftime('[%H:%M:%S]')} {message}"
            )

    def _table(self, listed: list[rows.Row]) -> None:
        self._lines.write(_STDOUT, table(listed, terminal_width()))


def _fields(event: WatchEvent) -> dict[str, object]:
    fields: dict[str, object] = {"event": event.kind, "time": iso(event.time)}
    if alert := event.alert:
        fields |= {"alert": replace(alert, text=masked(alert.text))}
        fields |= {"id": alert.id} if alert.id else {}
    if event.worker:
        fields |= event.worker.as_json()
    if event.kind == "table":
        return fields | {"workers": [worker.as_json() for worker in event.workers]}
    return fields | {"message": event.message}


def state_line(name: str, state: str, message: str) -> str:
    coloured = click.style(one_line(state), fg=COLOURS.get(state))
    return f"{one_line(name)}: {coloured} — {one_line(message)}"
