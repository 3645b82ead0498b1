"""The one pass that every command shares: observe, classify and track the selected workers."""

import os
from collections.abc import Collection
from functools import partial
from math import ceil, inf
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from classifiers import Catalog, State
from classifiers.states import RESTING
from monitor.config import Config
from monitor.errors import TmuxDownError, TmuxError, TmuxMissingError, TmuxSilentError
from monitor.observe.checkouts import Checkout, Checkouts
from monitor.observe.conversations import Conversations
from monitor.observe.observer import Observation, Observer, observe_once, unreadable
from monitor.observe.sources import claude_status
from monitor.observe.wrapped import observe_commands
from monitor.support.clock import Clock, Now
from monitor.tmux import waking
from monitor.tmux.client import Tmux
from monitor.tmux.panes import FEW_PANES, Pane, PaneLister, list_panes
from monitor.workers import timers
from monitor.workers.discovery import Discovery
from monitor.workers.launches import Launches
from monitor.workers.record import Record
from monitor.workers.selection import Selection
from monitor.workers.store import RecordStore
from monitor.workers.tracking import next_change, track, track_command, track_gone
from monitor.workers.worker import Identity, Worker, assess, assess_command

POLL_ALONE, _POLL_BESIDE_WAKING = 1.0, 2.0
_RECHECK = 5.0  # a process can stop, and a record change, with no sign in tmux
_RECHECKS_A_SECOND = 60  # at most
_MID_REDRAW = 0.25  # how long a screen that stops making sense is given to finish drawing
_ASK_GIT_WHILE_UNCOMMITTED, _ASK_GIT = 60.0, 300.0
_TRY_AGAIN = 0.05


class Cue(NamedTuple):
    """What a pass is to look at."""

    poll: bool = False  # list the panes, and look at those that have changed
    keys: Collection[str] = ()
    held: Collection[str] = ()  # panes that are known to have changed, and must wait their turn
    everything: bool = False
    thorough: bool = False  # wait for git's latest word


EVERYTHING = Cue(poll=True, everything=True)
THOROUGH = EVERYTHING._replace(thorough=True)


class Fleet:
    def __init__(
        self,
        tmux: Tmux,
        selection: Selection,
        config: Config,
        catalog: Catalog,
        clock: Clock,
        *,
        saving: bool = False,
        take_over: bool = False,
        asks_git: bool = True,
        saves_launches: bool = False,
    ) -> None:
        """A fleet writes records only if it is `saving`. For `take_over`, see `Discovery`."""
        self.tmux, self.config, self.catalog, self.clock = tmux, config, catalog, clock
        # A wrapped command has no terminal of ours to hear.
        has_commands = selection.commands or selection.running_commands
        wakes = config.wake_on_output and waking.AVAILABLE and not has_commands
        self.poll: float = config.poll or (_POLL_BESIDE_WAKING if wakes else POLL_ALONE)
        self.records = RecordStore(tmux.address, clock, saving=saving)
        self.discovery = Discovery(selection, tmux, self.records.saved(), take_over=take_over)
        self.launches = Launches(tmux, catalog, saving=saving or saves_launches)
        self.conversations = Conversations(self.launches.recall)
        self.observer = Observer(tmux, catalog, self.conversations)
        self.workers: dict[str, Worker] = {}  # each as it was when last looked at
        self.deadlines: dict[str, float] = {}  # the near ones, by worker
        self.server: str | None = None  # the one that answered last
        self.retried: TmuxError | None = None  # the latest failure that a second try got over
        self._list, self._checkouts = PaneLister(tmux), Checkouts()
        self._asks_git = asks_git
        self._rechecked = -inf
        self._unrechecked: list[str] = []  # in this round
        self._redrawing: set[str] = set()

    def close(self) -> None:
        self._checkouts.close()

    def look(self, *, thorough: bool = False, panes: list[Pane] | None = None) -> list[Worker]:
        """Every worker as it is now."""
        self.advance(THOROUGH if thorough else EVERYTHING, panes)
        return list(self.workers.values())

    def advance(self, cue: Cue, panes: list[Pane] | None = None) -> list[Worker]:
        """One pass. Returns the workers that it looked at. `panes` stands in for tmux's list."""
        if not cue.poll and not cue.keys:
            return []
        now, latest = self.clock.now(), self.observer.latest
        few = len(cue.keys) <= FEW_PANES and all(key in latest for key in cue.keys)
        if not cue.poll and few and (refreshed := self._refresh(cue, now)) is not None:
            return refreshed
        if panes is None:
            panes = self._listing() if self.discovery.selection.needs_tmux else []
        self.server = panes[0].server if panes else None
        self.discovery.begin(panes, partial(observe_once, self.tmux, self.catalog, now=now))
        observed = self.discovery.panes_to_observe(panes)
        if cue.thorough and self._asks_git:  # git works while the screens are read
            for folder, of_ao in self.discovery.known_folders():
                self._checkouts.get(folder, now.awake, now.awake, of_ao=of_ao)
        also = [*cue.keys, *self._redrawing, *self._due_for_recheck(observed, cue, now)]
        looked = self.observer.observe(observed, now, also, cue.held)
        self._redrawing.clear()
        keys = self.discovery.identify(looked, latest)
        workers = self._update([*dict.fromkeys([*keys, *self.discovery.gone(latest)])], cue, now)
        if not self._unrechecked:
            self._checkouts.keep_only({worker.folder for worker in self.workers.values()})
            self.conversations.keep_only({seen.program.pid for seen in latest.values()})
        return workers + self.look_at_commands()

    def advance_even_if_down(self, cue: Cue) -> list[Worker]:
        """`advance`, with a server that is not running taken to have no panes."""
        try:
            return self.advance(cue)
        except TmuxDownError:
            return self.advance(EVERYTHING, [])

    def look_at_commands(self) -> list[Worker]:
        now, selection = self.clock.now(), self.discovery.selection
        if not selection.commands and not selection.running_commands:
            return []
        # One that was named, and then pruned, stays as it was last seen.
        for worker in [worker for worker in self.workers.values() if worker.wrapped]:
            self.deadlines.pop(worker.key, None)
            if worker.name not in selection.commands:
                del self.workers[worker.key]
        for command in observe_commands(selection.commands, selection.running_commands):
            change = partial(track_command, command=command, now=now)
            record = self.records.update(command.key, change)
            self.workers[command.key] = assess_command(command, record, now)
        return [worker for worker in self.workers.values() if worker.wrapped]

    def revisit(self, key: str, seconds: float) -> None:
        """Have a pass look at this worker after that long, until it is next looked at."""
        if seconds <= 2 * (self._round + self.poll):  # a recheck precedes any later one
            at = self.clock.now().awake + seconds
            self.deadlines[key] = min(at, self.deadlines.get(key, inf))

    def look_now(self, pane: Pane) -> Observation | None:
        """One pane at this instant. Any thread may call this."""
        return self.observer.look_now(pane, self.clock.now())

    def count_other_agents(self) -> int:
        """The agents on this server, whatever the selection."""
        panes = [pane for pane in list_panes(self.tmux) if pane.id != self.tmux.own_pane]
        observed = observe_once(self.tmux, self.catalog, panes, self.clock.now())
        return sum(seen.agent is not None for seen in observed)

    def forget(self, key: str) -> None:
        self.discovery.forget(key)
        self.records.forget(key)
        self.launches.forget(key)
        self.workers.pop(key, None)
        self.deadlines.pop(key, None)

    @property
    def _round(self) -> float:
        """Seconds in which each pane is rechecked once."""
        return max(_RECHECK, len(self.observer.latest) / _RECHECKS_A_SECOND)

    def _due_for_recheck(self, panes: Collection[str], cue: Cue, now: Now) -> Collection[str]:
        """A few at each poll, so that no one pass is long."""
        share, self._rechecked = (now.awake - self._rechecked) / self._round, now.awake
        if cue.everything or share >= 1:
            self._unrechecked = []
            return panes
        waiting, count = self._unrechecked or list(panes), ceil(share * len(panes))
        self._unrechecked = waiting[count:]
        return waiting[:count]

    def _listing(self) -> list[Pane]:
        try:
            return self._list()
        except (TmuxMissingError, TmuxSilentError):
            raise
        except TmuxError as error:
            if isinstance(error, TmuxDownError) and self.server is None:
                raise
            self.clock.sleep(_TRY_AGAIN)
            panes, self.retried = self._list(), error
            return panes

    def _refresh(self, cue: Cue, now: Now) -> list[Worker] | None:
        """Only the cue's panes. None if that takes a poll, for one has gone or tmux failed."""
        latest = self.observer.latest
        try:
            looked = self.observer.refresh([latest[key].pane for key in cue.keys], now)
        except TmuxSilentError:
            raise
        except TmuxError:
            return None
        if looked is None:
            return None
        # Waking on output, we often come between a screen's being cleared and its being drawn.
        torn = {key for key in looked if self._has_lost_its_sense(key)} - self._redrawing
        self._redrawing = self._redrawing.difference(looked) | torn
        for key in torn:
            self.deadlines[key] = now.awake + _MID_REDRAW
        whole = [key for key in looked if key not in torn]
        return self._update(self.discovery.identify(whole, latest), cue, now)

    def _has_lost_its_sense(self, key: str) -> bool:
        known = self.workers.get(key)
        return (
            self.observer.latest[key].reading.state is State.UNKNOWN
            and known is not None
            and known.seen is not None
            and known.seen.reading.state is not State.UNKNOWN
        )

    def _update(self, keys: list[str], cue: Cue, now: Now) -> list[Worker]:
        identities = self.discovery.identities
        while self.discovery.dropped:
            self.forget(self.discovery.dropped.pop())
        tracked = [found for key in keys if (found := self._track(identities[key], now))]
        if cue.thorough:
            for identity, record, _ in tracked:
                self._checkout(identity, record, now, cue)
            self._checkouts.wait()
        workers = [self._assess(*found, now, cue) for found in tracked]
        for worker in workers:
            self.launches.note(worker, self.conversations.tie(worker.record.process))
        self.launches.flush()
        return workers

    def _track(
        self, identity: Identity, now: Now
    ) -> tuple[Identity, Record, Observation | None] | None:
        key = identity.key
        self.deadlines.pop(key, None)
        if seen := self.observer.latest.get(key):
            try:
                record = self.records.update(key, partial(self._next, identity, seen, now))
            except Exception as error:  # one worker's failure is its own
                seen = unreadable(seen.pane, error)
                record = self.records.update(key, partial(self._next, identity, seen, now))
            return identity, record, seen
        if (known := self.records.get(key)) is None:
            self.forget(key)
            return None
        alone = key.startswith(f"{self.server}-")
        record = self.records.update(key, lambda old: _gone(identity, old or known, now, alone))
        return replace(identity, session_lives=self.discovery.session_lives(record)), record, None

    def _next(self, identity: Identity, seen: Observation, now: Now, old: Record | None) -> Record:
        if (record := track(old, seen, now)) is not old and record.written == now.awake:
            record = replace(record, read_by=self.clock.now().awake)
        path = "" if record.had_status else self.conversations.status_file(seen.program.pid)
        if path and ((exists := os.access(path, os.F_OK)) or path != record.status_file):
            record = replace(record, status_file=path, had_status=exists)
        return _under_its_name(identity, record)

    def _assess(
        self, identity: Identity, record: Record, seen: Observation | None, now: Now, cue: Cue
    ) -> Worker:
        identity = replace(identity, checkout=self._checkout(identity, record, now, cue))
        worker = self.workers[identity.key] = assess(identity, record, seen, self.config, now)
        for at in (next_change(record, now), timers.next_deadline(record, self.config.after, now)):
            if at is not None:
                self.revisit(worker.key, at - now.awake)
        if worker.needed_in is not None and worker.needed_in > 0:
            self.revisit(worker.key, worker.needed_in)
        if worker.stale:
            self.revisit(worker.key, _TRY_AGAIN)
        if seen and seen.unsettled:
            self.revisit(worker.key, min(max((now.wall - seen.drawn) / 2, 0.05), 1))
        if self._checkouts.is_asking(worker.folder):
            self.revisit(worker.key, 1)
        return worker

    def _checkout(self, identity: Identity, record: Record, now: Now, cue: Cue) -> Checkout | None:
        if not self._asks_git:
            return None
        not_before = now.awake if cue.thorough else now.awake - _ASK_GIT
        if record.state in RESTING:
            deadline = record.since + self.config.after.uncommitted
            not_before = max(not_before, deadline if deadline <= now.awake else record.since)
            if (known := self.workers.get(identity.key)) and known.uncommitted:
                not_before = max(not_before, now.awake - _ASK_GIT_WHILE_UNCOMMITTED)
        folder = identity.folder(record)
        return self._checkouts.get(folder, not_before, now.awake, of_ao=identity.ao is not None)


def _gone(identity: Identity, record: Record, now: Now, alone: bool) -> Record:
    """An agent tidies up when its server dies too, so that counts only if it went `alone`."""
    path = record.status_file
    left = claude_status.read_status(path, record.process) if path else None
    crashed = left is not None and left.status in ("busy", "waiting")
    tidied_up = alone and record.had_status and bool(path) and not Path(path).exists()
    return _under_its_name(
        identity, track_gone(record, now, was_in_a_turn=crashed, tidied_up=tidied_up)
    )


def _under_its_name(identity: Identity, record: Record) -> Record:
    return record if record.name == identity.name else replace(record, name=identity.name)
