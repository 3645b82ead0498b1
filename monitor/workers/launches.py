"""Remembers how each agent was started and which conversation it is in, for `restart`.

A launch is a file, which outlives its pane and a reboot. A command that writes no file leaves it
in an option of the pane.
"""

import os
import time
from base64 import b64decode, b64encode
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import msgspec
from msgspec import Struct

from classifiers import Catalog, Profile
from monitor.errors import TmuxError
from monitor.observe.conversations import WHOLE, Tie, source_of
from monitor.observe.invocation import Invocation, invocation_of
from monitor.observe.sources.conversation import Conversation
from monitor.observe.versions import for_version
from monitor.support.files import small_file, state_folder, write_private
from monitor.tmux.client import Tmux
from monitor.tmux.options import LAUNCH, STAMP_LENGTH, set_options
from monitor.tmux.panes import Pane
from monitor.workers.worker import Worker

_KEPT_FOR = 30 * 86400


class Launch(Struct, frozen=True, kw_only=True, omit_defaults=True):
    key: str
    name: str
    session: str
    window: str | None = None  # its name, if a person gave it one
    index: int = 0
    size: tuple[int, int] = (80, 24)
    agent: str
    invocation: Invocation
    tie: Tie | None = None
    mode: str | None = None  # as the screen last showed it
    interactive: bool = False  # it has shown an input box or a dialog
    took_turn: bool = False
    noted: float = 0


class Launches:
    def __init__(self, tmux: Tmux, catalog: Catalog, *, saving: bool) -> None:
        self.folder = state_folder() / "launches" / tmux.address.short_id
        self._tmux, self._catalog, self._saving = tmux, catalog, saving
        self._noted: dict[str, str] = {}  # a stamp, by key
        self._known: dict[str, Launch] = {}
        self._unset: list[tuple[str, ...]] = []

    def recall(self, pane: Pane, pid: int) -> Tie | None:
        launch = self._saved(pane.key)
        return launch.tie if launch and launch.invocation.pid == pid else None

    def note(self, worker: Worker, tie: Tie | None) -> None:
        """Call `flush` afterwards."""
        seen, key = worker.seen, worker.key
        if seen is None or seen.program.agent is None:
            return
        pane, pid, reading = seen.pane, seen.program.pid, seen.reading
        window = None if pane.named_by_tmux else pane.window
        interactive = bool(reading.box_rows or reading.dialog)
        facts = pid, worker.name, window, tie, reading.mode, interactive, worker.record.took_turn
        stamp = f"{crc32(ascii(facts).encode()):0{STAMP_LENGTH}x}"
        if stamp == self._noted.get(key, "" if self._saving else pane.launch):
            return
        self._noted[key] = stamp
        old = self._known.get(key) or self._saved(key)
        old = old if old and old.invocation.pid == pid else None
        profile = self._catalog.named(seen.program.agent)
        if invocation := old.invocation if old else invocation_of(pid, pane, profile):
            launch = Launch(
                key=key,
                name=worker.name,
                session=pane.session,
                window=window,
                index=pane.index,
                size=(pane.width, pane.height),
                agent=profile.name,
                invocation=invocation,
                tie=tie,
                mode=reading.mode or (old.mode if old else None),
                interactive=interactive or bool(old and old.interactive),
                took_turn=worker.record.took_turn,
                noted=old.noted if old else 0,
            )
            self._keep(pane, stamp, launch, changed=launch != old)

    def flush(self) -> None:
        unset, self._unset = self._unset, []
        with suppress(TmuxError):
            set_options(self._tmux, unset)

    def profile_of(self, launch: Launch) -> Profile | None:
        profile = self._catalog.find(launch.agent)
        return for_version(profile, launch.invocation.version) if profile else None

    def conversation_of(self, launch: Launch) -> Conversation | None:
        profile = self.profile_of(launch)
        if launch.tie is None or profile is None or profile.files is None:
            return None
        return source_of(profile.files.format).follow(launch.tie.location, WHOLE).read()

    def of(self, key: str, pane: Pane | None) -> Launch | None:
        found = [self._known.get(key), self._saved(key)]
        if pane and pane.launch:
            value = self._tmux.run("show-options", "-pqv", "-t", pane.id, LAUNCH)
            with suppress(ValueError):
                found.append(_decoded(b64decode(value[STAMP_LENGTH:])))
        return max(filter(None, found), key=lambda launch: launch.noted, default=None)

    def every(self) -> list[Launch]:
        """The latest first."""
        found = filter(None, (self._saved(path.stem) for path in self.folder.glob("*.json")))
        return sorted(found, key=lambda launch: -launch.noted)

    def forget(self, key: str, *, for_good: bool = False) -> None:
        self._noted.pop(key, None)
        self._known.pop(key, None)
        if for_good:
            Path(self._path(key)).unlink(missing_ok=True)

    def prune(self, live: Collection[str]) -> None:
        """Delete those of workers that nobody has watched for a month."""
        for path in self.folder.parent.glob("*/*.json"):
            with suppress(OSError):
                if path.parent == self.folder and path.stem in live:
                    os.utime(path)
                elif time.time() - path.stat().st_mtime > _KEPT_FOR:
                    path.unlink()

    def _keep(self, pane: Pane, stamp: str, launch: Launch, *, changed: bool) -> None:
        self._known[pane.key] = launch = msgspec.structs.replace(launch, noted=time.time())
        with suppress(OSError, UnicodeError):  # then `restart` says that it has no record
            data = msgspec.json.encode(launch)
            if not self._saving:
                self._unset.append(("-p", "-t", pane.id, LAUNCH, stamp + b64encode(data).decode()))
            elif changed:
                write_private(Path(self._path(pane.key)), data)

    def _saved(self, key: str) -> Launch | None:
        return _decoded(small_file(self._path(key)) or b"")

    def _path(self, key: str) -> str:
        return f"{self.folder}/{key}.json"


def _decoded(data: bytes) -> Launch | None:
    try:
        return msgspec.json.decode(data, type=Launch) if data else None
    except (ValueError, RecursionError):
        return None
