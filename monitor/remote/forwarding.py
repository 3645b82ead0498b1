"""Brings other machines' events to this one's reader and channels, each alert once."""

import os
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from hashlib import sha256
from typing import Any

import msgspec
from msgspec.structs import replace

from monitor.notify.alert import UNWATCHED, Alert
from monitor.notify.channel import Channel
from monitor.notify.outbox import Outboxes
from monitor.remote.host import Host, UnreachableError
from monitor.support import locks
from monitor.support.files import cache_folder, escaped, private_folder, write_private
from monitor.views.report import Reporter

_REMEMBER = 7 * 86400


class Forwarder:
    def __init__(
        self, report: Reporter, channels: Mapping[str, Channel], *, once: bool, saving: bool
    ) -> None:
        self._report, self._once, self._saving = report, once, saving
        self.outboxes = Outboxes(channels if saving else {}, self.warn)
        self._shown: set[str] = set()
        self._folder = cache_folder() / "hosts"
        for mark in self._folder.glob("alert-*") if saving else ():
            with suppress(OSError):
                if mark.stat().st_mtime < time.time() - _REMEMBER:
                    mark.unlink()

    def event(self, host: Host, fields: dict[str, Any]) -> None:
        if host.name is None:  # it has told its own channels
            self._report.fields(fields)
            return
        self.reached(host)
        message = str(fields.get("message"))
        if fields.get("event") == "alert":
            alert = _from(host, fields)
            identity = ascii((alert.name, alert.id or fields.get("time"))).encode()
            self._raise(f"alert-{sha256(identity).hexdigest()[:24]}", alert, fields)
        else:
            named = {} if "session" in fields else {"message": f"{host.name}: {message}"}
            self._report.fields(fields | {"host": host.name} | named)

    def lost(self, host: Host, error: UnreachableError) -> None:
        """Nothing is known of its workers, so nothing is said of them."""
        alert = Alert(
            time.time(),
            str(host.name),
            "UNREACHABLE",
            f"ssh says: {error.why}. It will be retried.",
        )
        self._raise(_down(host), alert, {"host": host.name})

    def reached(self, host: Host) -> None:
        self._shown.discard(_down(host))
        if self._saving:
            with suppress(OSError):
                (self._folder / _down(host)).unlink()

    def warn(self, message: str) -> None:
        self._report.say("warning", message)

    def _raise(self, key: str, alert: Alert, fields: dict[str, Any]) -> None:
        if key in self._shown:
            return
        self._shown.add(key)
        with ExitStack() as stack:
            if self._saving:
                with suppress(OSError):  # an alert is better repeated than lost
                    stack.enter_context(locks.held(private_folder(self._folder), 2))
            if (new := not os.path.exists(mark := self._folder / key)) and self._saving:  # noqa: PTH110
                self.outboxes.add(alert)
                with suppress(OSError):
                    write_private(mark, b"")
        if new or not self._once:
            self._report.say("alert", alert.line, fields | {"alert": alert})


def _from(host: Host, fields: dict[str, Any]) -> Alert:
    """An alert of another machine, whose commands are to be run there."""
    try:
        alert = msgspec.convert(fields.get("alert"), Alert)
    except msgspec.ValidationError:  # whatever it is, it must not be lost
        state, text = str(fields.get("state", UNWATCHED)), str(fields.get("message"))
        return Alert(time.time(), str(fields.get("name", host.name)), state, text)
    there = tuple(replace(step, command=host.by_hand(step.command)) for step in alert.suggestions)
    return replace(alert, name=f"{host.name}:{alert.name}", suggestions=there)


def _down(host: Host) -> str:
    return f"down-{escaped(str(host.name))}"
