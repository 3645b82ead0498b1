"""Holds each notice on disk until its channel has taken it, and delivers off the main thread."""

import os
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec

from monitor.notify.channel import Channel, ChannelError, Notice
from monitor.support import locks
from monitor.support.files import private_folder, state_folder, write_private

DIGEST_ABOVE = 3
MAX_WAITING = 1000
_RETRY_FIRST, _RETRY_AT_MOST = 5.0, 300.0
_LAST_CALL = 8.0  # how long an ending watch waits for its channels


class Outbox:
    """One channel's queue. Every process adds to it, and one at a time empties it."""

    def __init__(self, name: str, channel: Channel, warn: Callable[[str], None]) -> None:
        self.folder = folder_of(name)
        self._name, self._channel, self._warn = name, channel, warn
        self._unsaved: list[Notice] = []
        self._thread: threading.Thread | None = None
        self._due = 0.0  # an earlier process may have left something
        self._delay = _RETRY_FIRST
        self._failing = False

    def add(self, notice: Notice) -> None:
        if self._channel.states and notice.state not in self._channel.states:
            return
        try:
            name = f"{time.time_ns():020}-{os.getpid()}.json"
            write_private(self.folder / name, msgspec.json.encode(notice))
        except OSError:
            self._unsaved.append(notice)
        self._due = 0.0

    def dispatch(self) -> None:
        """Start delivering if anything is due. Never waits."""
        if time.monotonic() >= self._due and not (self._thread and self._thread.is_alive()):
            self._due = time.monotonic() + _RETRY_FIRST  # another process may add one, and die
            if self._unsaved or waiting(self.folder):
                self._thread = threading.Thread(target=self._deliver, daemon=True)
                self._thread.start()

    def finish(self, deadline: float) -> None:
        for _ in range(2):  # a delivery under way, then whatever was added behind it
            self.dispatch()
            if self._thread:
                self._thread.join(max(deadline - time.monotonic(), 0))

    def _deliver(self) -> None:
        try:
            with ExitStack() as stack:
                stored = []
                with suppress(OSError):  # another process is delivering, or the folder is unusable
                    stack.enter_context(locks.held(private_folder(self.folder), _LAST_CALL))
                    stored = self._stored()
                self._send([*stored, *((None, notice) for notice in self._unsaved[:])])
        except (ChannelError, OSError) as error:
            if not self._failing:
                self._warn(f"The {self._name} channel failed: {error}. Its alerts will be retried.")
            self._failing = True
            if self._due:  # else something has been added meanwhile
                self._due = time.monotonic() + self._delay
            self._delay = min(2 * self._delay, _RETRY_AT_MOST)
        else:
            self._failing, self._delay = False, _RETRY_FIRST

    def _stored(self) -> list[tuple[Path | None, Notice]]:
        stored: list[tuple[Path | None, Notice]] = []
        for age, path in enumerate(reversed(waiting(self.folder))):
            with suppress(msgspec.DecodeError, OSError):
                if age < MAX_WAITING:
                    stored.append((path, msgspec.json.decode(path.read_bytes(), type=Notice)))
                    continue
            with suppress(OSError):
                path.unlink()
        return stored[::-1]

    def _send(self, items: list[tuple[Path | None, Notice]]) -> None:
        as_one = self._channel.digests and len(items) > DIGEST_ABOVE
        for batch in [items] if as_one else [[item] for item in items]:
            self._channel.send([notice for _, notice in batch])
            for path, notice in batch:
                if path:
                    path.unlink(missing_ok=True)
                else:
                    self._unsaved.remove(notice)


class Outboxes:
    def __init__(self, channels: Mapping[str, Channel], warn: Callable[[str], None]) -> None:
        self._all = [Outbox(name, channel, warn) for name, channel in channels.items()]

    def add(self, notice: Notice) -> None:
        for outbox in self._all:
            outbox.add(notice)

    def dispatch(self) -> None:
        for outbox in self._all:
            outbox.dispatch()

    def finish(self) -> None:
        self.dispatch()
        deadline = time.monotonic() + _LAST_CALL
        for outbox in self._all:
            outbox.finish(deadline)


def folder_of(channel: str) -> Path:
    return state_folder() / "outbox" / channel


def waiting(folder: Path) -> list[Path]:
    try:
        return sorted(folder.glob("[0-9]*.json"))
    except OSError:
        return []
