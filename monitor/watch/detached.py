"""A watch that runs by itself, and keeps its alerts until a reader takes them.

A caller that may not stay for long, such as Claude Code, comes and goes without a gap in the watch.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from monitor.errors import BabysitError
from monitor.support import locks
from monitor.support.files import end_of, private_folder, state_folder, write_private

_KEPT_FOR = 7 * 86400

Fields = dict[str, Any]  # an event, as `watch --json` prints it


class DetachedWatch:
    """Its folder holds `events`, `errors`, its `pid`, and how many bytes have been `taken`."""

    def __init__(self, id_: str) -> None:
        self.id, self._folder = id_, _root() / id_
        self._events = self._folder / "events"

    @classmethod
    def start(cls, words: Sequence[str]) -> "DetachedWatch":
        """`words` are those of a babysit command that prints a watch's events as JSON."""
        _prune()
        watch = cls(os.urandom(3).hex())
        for name in ("events", "errors"):
            write_private(watch._folder / name, b"")
        with (
            locks.held(watch._folder) as alive,  # the watch inherits this, and so holds it
            watch._events.open("ab") as events,
            (watch._folder / "errors").open("ab") as errors,
        ):
            process = subprocess.Popen(
                [sys.executable, "-Pm", "monitor", *words],
                stdin=subprocess.DEVNULL,
                stdout=events,
                stderr=errors,
                pass_fds=[alive],
                start_new_session=True,
            )
        write_private(watch._folder / "pid", b"%d" % process.pid)
        return watch

    @classmethod
    def named(cls, id_: str) -> "DetachedWatch":
        watch = cls(id_.lower())
        if re.fullmatch("[0-9a-f]{6}", watch.id) and watch._events.exists():
            return watch
        others = [folder.name for folder in sorted(_root().glob("*")) if locks.is_held(folder)]
        running = f"These are running: {', '.join(others)}." if others else "None is running."
        raise BabysitError(f"No detached watch has the id {id_!r}. {running}")

    @property
    def running(self) -> bool:
        return locks.is_held(self._folder)

    def events(self, start: int = 0) -> tuple[list[Fields], int]:
        """The whole lines from that byte on, and where they end."""
        with self._events.open("rb") as file:
            file.seek(start)
            whole, newline, _ = file.read().rpartition(b"\n")
        events = []
        for line in whole.split(b"\n"):
            with suppress(msgspec.DecodeError):  # a full disk cut it short
                events.append(msgspec.json.decode(line, type=Fields))
        return events, start + len(whole + newline)

    def untaken(self) -> tuple[list[Fields], int]:
        taken = self._folder / "taken"
        text = taken.read_bytes() if taken.exists() else b""
        return self.events(int(text) if text.isdigit() else 0)

    @contextmanager
    def taking(self) -> Iterator[list[Fields]]:
        """What no reader has had. It counts as taken only if the block ends well."""
        ends = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
        with locks.held(self._events):
            signal.pthread_sigmask(signal.SIG_BLOCK, ends)  # or what was shown would be repeated
            try:
                events, end = self.untaken()
                yield events
                write_private(self._folder / "taken", b"%d" % end)
            finally:
                signal.pthread_sigmask(signal.SIG_UNBLOCK, ends)

    def ending(self) -> tuple[str, int]:
        """The last word and exit code of one that is no longer running."""
        events, _ = self.events()
        if events and events[-1].get("event") == "end":
            code = max(event.get("exit_code", 0) for event in events)  # each host has its own
            return str(events[-1]["message"]), code
        with (self._folder / "errors").open("rb") as errors:
            said = end_of(errors, 4000).rpartition("Error: ")
        return (said[2].strip() if said[1] else "It was killed, and nothing is watching now."), 1

    def stop(self) -> None:
        with suppress(OSError, ValueError):
            if self.running:
                os.kill(int((self._folder / "pid").read_bytes()), signal.SIGTERM)


def _root() -> Path:
    return state_folder() / "watches"


def _prune() -> None:
    for folder in private_folder(_root()).iterdir():
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - _KEPT_FOR and not locks.is_held(folder):
                shutil.rmtree(folder)
