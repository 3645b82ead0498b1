"""Prints a watch's events, as lines for a person or as JSON for a program."""

import os
import shutil
import sys
import threading
import time
from contextlib import suppress

import click
import msgspec

from monitor.clock import iso
from monitor.events import Event
from monitor.oneline import one_line
from monitor.views.table import COLOURS, table
from monitor.worker import Worker


def terminal_width() -> int | None:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


class Reporter:
    def __init__(self, *, as_json: bool) -> None:
        self._as_json = as_json
        self._lock = threading.Lock()  # a channel reports its failure from another thread

    def __call__(self, event: Event) -> None:
        with self._lock:
            if event.kind == "alert":
                _write(f"[NOTIFY] {one_line(event.message)}", err=True)
            elif event.kind == "warning":
                _write(f"babysit: {one_line(event.message)}", err=True)
            if self._as_json:
                _write(msgspec.json.encode(_fields(event)).decode())
            elif event.kind not in ("alert", "warning"):
                _write(_line(event))


def _fields(event: Event) -> dict[str, object]:
    fields: dict[str, object] = {"event": event.kind, "time": iso(event.time)}
    if event.worker:
        fields |= event.worker.as_json()
    if event.kind == "table":
        return fields | {"workers": [worker.as_json() for worker in event.workers]}
    return fields | {"message": event.message}


def _line(event: Event) -> str:
    if event.kind == "table":
        return table(event.workers, terminal_width())
    stamp = time.strftime("[%H:%M:%S]", time.localtime(event.time))
    message = one_line(event.message)
    if event.worker is None:
        return message if event.kind == "start" else f"{stamp} {message}"
    return f"{stamp} {state_line(event.worker, message)}"


def state_line(worker: Worker, message: str) -> str:
    state = click.style(worker.state, fg=COLOURS[worker.state])
    return f"{one_line(worker.name)}: {state} — {one_line(message)}"


def _write(text: str, *, err: bool = False) -> None:
    """A reader that has gone must not end the watch: it still has dialogs and channels to serve."""
    stream = sys.stderr if err else sys.stdout
    try:
        click.echo(text, err=err)
    except OSError:
        with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), stream.fileno())
