"""Prints a watch's events, as lines for a person or as JSON for a program."""

import os
import shutil
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import click
import msgspec

from monitor.support.clock import iso
from monitor.support.text import one_line
from monitor.views import rows
from monitor.views.table import COLOURS, table
from monitor.watch.events import Kind, WatchEvent


def terminal_width() -> int | None:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


class Reporter:
    def __init__(self, *, as_json: bool) -> None:
        self._as_json = as_json
        self._lock = threading.Lock()  # a channel reports its failure from another thread

    def __call__(self, event: WatchEvent) -> None:
        if event.kind == "table" and not self._as_json:
            _write(table(list(map(rows.of_worker, event.workers)), terminal_width()))
        else:
            self.fields(_fields(event))

    def say(self, kind: Kind, message: str, more: dict[str, Any] | None = None) -> None:
        fields = _fields(WatchEvent(kind, time.time(), message))
        self.fields(fields | (more or {}) | fields)

    def fields(self, fields: dict[str, Any]) -> None:
        """An event as JSON has it, which is how another machine's arrive."""
        kind, message = fields.get("event"), one_line(str(fields.get("message")))
        with self._lock:
            if kind == "alert":
                _write(f"[NOTIFY] {message}", err=True)
            elif kind == "warning":
                _write(f"babysit: {message}", err=True)
            if self._as_json:
                _write(msgspec.json.encode(fields).decode())
            elif kind == "table":
                _write(table(list(map(rows.of_json, fields["workers"])), terminal_width()))
            elif kind not in ("alert", "warning"):
                if "session" in fields:
                    message = state_line(fields["name"], fields["state"], message)
                _write(message if kind == "start" else f"{time.strftime('[%H:%M:%S]')} {message}")


def _fields(event: WatchEvent) -> dict[str, object]:
    fields: dict[str, object] = {"event": event.kind, "time": iso(event.time)}
    if event.id:
        fields["id"] = event.id
    if event.worker:
        fields |= event.worker.as_json()
    if event.kind == "table":
        return fields | {"workers": [worker.as_json() for worker in event.workers]}
    return fields | {"message": event.message}


def state_line(name: str, state: str, message: str) -> str:
    coloured = click.style(one_line(state), fg=COLOURS.get(state))
    return f"{one_line(name)}: {coloured} — {one_line(message)}"


def _write(text: str, *, err: bool = False) -> None:
    """A reader that has gone must not end the watch: it still has dialogs and channels to serve."""
    stream = sys.stderr if err else sys.stdout
    try:
        click.echo(text, err=err)
    except OSError:
        with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), stream.fileno())
