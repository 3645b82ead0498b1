"""Ties each agent's process to its conversation in the agent's own files."""

import re
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, Protocol

from classifiers import Profile, Reading, Screen, State
from classifiers.states import BUSY
from monitor.observe.evidence import evidence, pieces_of, strongest
from monitor.observe.process_facts import GONE, command_line, started, variables, working_folder
from monitor.observe.sources.conversation import DAMAGE, Conversation, Named, Place
from monitor.observe.versions import for_version, version_of
from monitor.observe.witnesses import Files
from monitor.support.process_table import START_SLACK
from monitor.tmux.panes import Pane

GLANCE, WHOLE = 1 << 21, 1 << 26  # how many bytes of a transcript's end are read, at most
_SEARCH_EVERY, _SEARCH_AT_LEAST = 1.5, 60.0
_FILES_LAG = 10.0  # at most, behind the screen
_OPEN = (State.IDLE, State.UNKNOWN)
_CANDIDATES, _OLDER = 64, 3


class Follower(Protocol):
    def read(self) -> Conversation | None: ...


class Source(NamedTuple):
    """What a module of `sources` has for its format. It needs only one of the last two."""

    follow: Callable[[str, int], Follower]
    names_cheaply: bool
    status_file: Callable[[Place], str]
    named: Callable[[Place], Named | None]
    listed: Callable[[Place], list[tuple[float, str]]]  # when each was written, and its location


class Tie(NamedTuple):
    location: str
    firm: bool  # it rests on more than a prompt


class _Process:
    def __init__(self, place: Place, source: Source, tie: Tie | None) -> None:
        self.place, self.source, self.tie = place, source, tie
        self.searched: tuple[float, State | None, int] = 0, None, 0
        self.changed = 0.0  # when a search last found another screen
        self.locations: list[str] = []
        self.shown = False


@cache
def source_of(format_: str) -> Source:
    given = vars(import_module(f"monitor.observe.sources.{format_}"))
    return Source(
        given["follow"],
        given.get("NAMES_CHEAPLY", False),
        given.get("status_file", lambda _: ""),
        given.get("named", lambda _: None),
        given.get("listed", lambda _: []),
    )


class Conversations:
    """Any thread may call it."""

    def __init__(self, recall: Callable[[Pane, int], Tie | None] = lambda *_: None) -> None:
        """`recall` gives the tie that an earlier look made for a pane's process."""
        self._recall, self._lock = recall, threading.RLock()
        self._processes: dict[int, _Process | None] = {}
        self._followers: dict[str, Follower] = {}

    def status_file(self, pid: int) -> str:
        """Where the process says whether it is busy, if it is of a kind that does."""
        process = self._processes.get(pid)
        return process.source.status_file(process.place) if process else ""

    def tie(self, pid: int) -> Tie | None:
        process = self._processes.get(pid)
        return process.tie if process else None

    def of(self, pane: Pane, pid: int, profile: Profile, text: str, reading: Reading) -> Files:
        with self._lock:
            if (process := self._process(pane, pid, profile)) is None:
                return Files()
            is_due, named = _is_due(process, reading), None
            with suppress(*DAMAGE, *GONE):  # an index of its files is half written
                if is_due or process.source.names_cheaply:
                    named = process.source.named(process.place)
                if named and named.current:
                    process.tie, process.shown = Tie(named.location, True), True
                elif is_due:
                    process.tie = process.tie or (Tie(named.location, True) if named else None)
                    self._search(process, pane, text, reading)
            talk = self._read(process, process.tie.location) if process.tie else None
            began_here = talk is not None and talk.was_asked_since(
                process.place.started + START_SLACK / 2
            )
            return Files(named.status if named else None, talk, process.shown, began_here)

    def whole(self, pid: int) -> Conversation | None:
        """Read anew, and as far back as the last answer."""
        process = self._processes.get(pid)
        if process is None or process.tie is None:
            return None
        return process.source.follow(process.tie.location, WHOLE).read()

    def keep_only(self, pids: Collection[int]) -> None:
        with self._lock:
            self._processes = {pid: p for pid, p in self._processes.items() if pid in pids}
            live = [process for process in self._processes.values() if process]
            wanted = {location for process in live for location in process.locations}
            wanted |= {process.tie.location for process in live if process.tie}
            self._followers = {at: each for at, each in self._followers.items() if at in wanted}

    def _process(self, pane: Pane, pid: int, profile: Profile) -> _Process | None:
        if pid not in self._processes:
            files = for_version(profile, version_of(pid) if profile.later else None).files
            place = _place_of(pid, files.folders, profile.folder_flags) if files else None
            self._processes[pid] = (
                _Process(place, source_of(files.format), self._recall(pane, pid))
                if place and files
                else None
            )
        return self._processes[pid]

    def _read(self, process: _Process, location: str) -> Conversation | None:
        if location not in self._followers:
            self._followers[location] = process.source.follow(location, GLANCE)
        return self._followers[location].read()

    def _search(self, process: _Process, pane: Pane, text: str, reading: Reading) -> None:
        recent, older = _candidates(process)
        process.locations = recent + older
        if not process.locations:
            return
        typed = reading.regions.get("input", ())
        rows = (row for at, row in enumerate(Screen(text).rows) if at not in typed)
        pieces, best = pieces_of(rows, pane.title), []
        for batch in (recent, older):
            read = filter(None, (self._read(process, location) for location in batch))
            if best := strongest([(e, each) for each in read if (e := evidence(pieces, each))]):
                break
        tie = process.tie
        process.shown = bool(best)
        if len(best) == 1:
            found, location = best[0][0], best[0][1].location
            process.tie = Tie(location, found.answer or tie == Tie(location, True))
        elif best:
            kept = tie and tie.firm and any(each.location == tie.location for _, each in best)
            process.tie = tie if kept else None
        elif (reading.state, reading.reason) == (
            State.IDLE,
            None,
        ) and not reading.obscured:  # afresh
            process.tie = None


def _is_due(process: _Process, reading: Reading) -> bool:
    """Whether to look for its conversation again. It is taken to be done."""
    at, state, digest = process.searched
    now, same = time.monotonic(), (state, digest) == (reading.state, reading.digest)
    settled = same and process.shown and process.tie is not None and process.tie.firm
    # A file can lag behind the screen, which matters only once the screen has stopped.
    can_wait = state is reading.state and (state in BUSY or (same and state in _OPEN))
    gap = _SEARCH_EVERY if can_wait else 0
    if same and now - process.changed > _FILES_LAG:
        gap = min(now - process.changed, 2 * _SEARCH_AT_LEAST) / 2
    if settled or now - at < gap:
        return False
    process.changed = process.changed if same else now
    process.searched = now, reading.state, reading.digest
    return True


def _candidates(process: _Process) -> tuple[list[str], list[str]]:
    """Those written since it started, and then a few older ones, which it may have resumed."""
    place = process.place
    listed = sorted(process.source.listed(place), reverse=True)
    given = (
        re.findall(r"[0-9a-f]{8}(?=-)|ses_\w+", " ".join(command_line(place.pid))) if listed else []
    )
    recent = [
        location
        for written, location in listed
        if written >= place.started or any(id_ in location for id_ in given)
    ][:_CANDIDATES]
    return recent, [location for _, location in listed if location not in recent][:_OLDER]


def _place_of(pid: int, folders: tuple[str, ...], flags: str | None) -> Place | None:
    folder = working_folder(pid, flags)
    with suppress(*GONE):
        value_of = variables(pid)
        for source in folders:
            name, _, below = source.removeprefix("$").partition("/")
            base = value_of(name) or (name == "HOME" and str(Path.home()))
            if folder and base:
                return Place(
                    _below(base if base.startswith("/") else f"{folder}/{base}", below),
                    folder,
                    pid,
                    started(pid) - START_SLACK,
                )
    return None


@lru_cache(64)
def _below(base: str, below: str) -> Path:
    """Most processes share one, and a Path is slow to make."""
    return Path(base, below)
