"""Holds each alert on disk until its channel has taken it, and delivers off the main thread."""

import os
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from monitor.notify import queues
from monitor.notify.alert import Alert
from monitor.notify.channel import Channel, ChannelError
from monitor.support import locks
from monitor.support.files import private_folder

DIGEST_ABOVE = 3
MAX_WAITING = 1000
RETRY_EVERY, _RETRY_AT_MOST = 5.0, 300.0
_LAST_CALL = 8.0  # how long an ending watch waits for its channels
_FAILED_RETRIES = 2  # in one round, after which the channel is taken to be down
_TRIED = ".tried.json"


class _Item(NamedTuple):
    alert: Alert
    path: Path | None  # None if it could not be saved

    @property
    def tried(self) -> bool:
        return self.path is not None and self.path.name.endswith(_TRIED)


class Outbox:
    """One channel's queue. Every process adds to it, and one at a time empties it."""

    def __init__(self, name: str, channel: Channel, warn: Callable[[str], None]) -> None:
        self.folder = queues.folder_of(name)
        self._name, self._channel, self._warn = name, channel, warn
        self._unsaved: list[Alert] = []
        self._thread: threading.Thread | None = None
        self._added = False
        self._retry_at = 0.0  # an earlier process may have left something
        self._delay = RETRY_EVERY
        self._failing = False

    def add(self, alert: Alert) -> None:
        if not self._channel.takes(alert):
            return
        try:
            queues.store(self.folder, alert)
        except OSError:
            self._unsaved.append(alert)
        self._added = True

    def dispatch(self, *, retry: bool) -> None:
        """Start delivering what was added here, or with `retry` all that is due. Never waits."""
        if not (self._added or retry) or (self._thread and self._thread.is_alive()):
            return
        stored = [] if self._added else queues.waiting(self.folder)
        untried = any(not path.name.endswith(_TRIED) for path in stored)  # its process has died
        due = (stored or self._unsaved) and time.monotonic() >= self._retry_at
        if self._added or untried or due:
            self._added = False
            self._thread = threading.Thread(target=self._deliver, daemon=True)
            self._thread.start()

    def finish(self, deadline: float) -> None:
        for _ in range(2):  # a delivery under way, then whatever was added behind it
            self.dispatch(retry=True)
            if self._thread:
                self._thread.join(max(deadline - time.monotonic(), 0))

    def _deliver(self) -> None:
        with ExitStack() as stack:
            stored = []
            with suppress(OSError):  # another process is delivering, or the folder is unusable
                stack.enter_context(locks.held(private_folder(self.folder), _LAST_CALL))
                stored = self._stored()
            error = self._send_all([*stored, *(_Item(alert, None) for alert in self._unsaved[:])])
        if error is None:
            self._failing, self._delay = False, RETRY_EVERY
            return
        if not self._failing:
            self._warn(f"The {self._name} channel failed: {error}. Its alerts will be retried.")
        self._failing, self._retry_at = True, time.monotonic() + self._delay
        self._delay = min(2 * self._delay, _RETRY_AT_MOST)

    def _stored(self) -> list[_Item]:
        """In the order in which they were added or last failed, so that each gets its turn."""
        stored = []
        for age, path in enumerate(reversed(queues.waiting(self.folder))):
            with suppress(OSError):
                if age < MAX_WAITING and (alert := queues.load(path)):
                    stored.append((path.stat().st_mtime_ns, path.name, _Item(alert, path)))
                else:
                    path.unlink()
        return [item for *_, item in sorted(stored)]

    def _send_all(self, items: list[_Item]) -> Exception | None:
        """The last failure. One alert that the channel rejects holds up no other."""
        if self._channel.digests and len(items) > DIGEST_ABOVE and self._send(items) is None:
            return None
        failure, failed_retries = None, 0
        for item in items:
            if item.tried and failed_retries >= _FAILED_RETRIES:
                continue
            if error := self._send([item]):
                failure, failed_retries = error, failed_retries + item.tried
                if item.path:
                    with suppress(OSError):
                        os.utime(item.path)
                        item.path.rename(
                            self.folder / f"{item.path.name.partition('.')[0]}{_TRIED}"
                        )
        return failure

    def _send(self, items: list[_Item]) -> Exception | None:
        try:
            self._channel.send([item.alert for item in items])
            for alert, path in items:
                path.unlink(missing_ok=True) if path else self._unsaved.remove(alert)
        except (ChannelError, OSError) as error:
            return error
        return None


class Outboxes:
    def __init__(self, channels: Mapping[str, Channel], warn: Callable[[str], None]) -> None:
        queues.hand_down(channels)
        self._all = [Outbox(name, channel, warn) for name, channel in channels.items()]

    def add(self, alert: Alert) -> None:
        for outbox in self._all:
            outbox.add(alert)

    def dispatch(self) -> None:
        for outbox in self._all:
            outbox.dispatch(retry=False)

    def retry(self) -> None:
        """Call this every `RETRY_EVERY` seconds."""
        for outbox in self._all:
            outbox.dispatch(retry=True)

    def finish(self) -> None:
        self.retry()
        deadline = time.monotonic() + _LAST_CALL
        for outbox in self._all:
            outbox.finish(deadline)
