"""The one queue that starts each pass: the poll, output on a pane's terminal, and deadlines."""

import os
import select
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from math import inf

from classifiers.states import BUSY
from monitor.tmux.panes import FEW_PANES, Pane
from monitor.tmux.waking import Waker
from monitor.workers.fleet import POLL_ALONE, Cue, Fleet

Chore = tuple[float, Callable[[], None]]  # a job, and the seconds between its runs

_SETTLE = 0.005  # a frame comes in several writes
_FIRST_GAP, _GROWTH = 0.02, 1.4  # between looks at a pane that keeps writing
_QUIET = 1.0  # after this, its next output is looked at straight away
_COST_OF_A_PANE = 0.035  # seconds of gap for each that is streaming, which bounds their total cost
_REREAD_AO = 10.0
_LONGEST_SLEEP = 2.0
_NEW_TERMINAL = ""  # in place of a pane's key


class Cues:
    def __init__(
        self, fleet: Fleet, chores: Iterable[Chore] = (), *, busy_gap: float = 0.42
    ) -> None:
        """`busy_gap` is how often a pane is read while its spinner turns."""
        from monitor.support.periodic import Periodic

        self._fleet, self._busy_gap = fleet, busy_gap
        self._reader, self._writer = os.pipe()
        os.set_blocking(self._writer, False)
        self._events = select.poll()
        self._events.register(self._reader, select.POLLIN)
        self._waker: Waker | None = None
        if fleet.config.wake_on_output:
            with suppress(OSError):  # the poll alone serves
                self._waker = Waker()
                self._events.register(self._waker, select.POLLIN)
        self._heard: dict[str, int] = {}  # the pid of each pane that is listened to
        self._woken: dict[str, float] = {}  # when each is to be looked at
        self._pace: dict[str, tuple[float, float]] = {}  # its latest look, and the gap before it
        self._poll_due = self._interrupted = False
        self._periodic = Periodic(self._nudge)
        own = (fleet.poll, self._poll), (_REREAD_AO, fleet.discovery.reread_ao)
        for seconds, job in (*own, *chores):
            self._periodic.every(seconds, job)
        if self._waker is None:
            self._poll_alone()

    def close(self) -> None:
        self._periodic.close()
        if self._waker:
            self._waker.close()
        os.close(self._reader)
        os.close(self._writer)

    def interrupt(self) -> None:
        """Make `next` return. A signal handler may call this."""
        self._interrupted = True
        self._nudge()

    def next(self, within: float = inf) -> Cue:
        """Wait for something to look at, doing the chores meanwhile. The cue may be empty."""
        fleet, end = self._fleet, time.monotonic() + within
        self._listen_to_new_panes()
        while True:
            self._periodic.run_due()
            now, awake = time.monotonic(), fleet.clock.now().awake
            sleep = min(
                min(self._woken.values(), default=inf) - now,
                min(fleet.deadlines.values(), default=inf) - awake,
                end - now,
            )
            if self._poll_due or self._interrupted or sleep <= 0:
                self._sleep(0)
                return self._take(now, awake)
            self._sleep(min(sleep, _LONGEST_SLEEP))

    def _take(self, now: float, awake: float) -> Cue:
        deadlines, latest = self._fleet.deadlines, self._fleet.observer.latest
        due = [key for key, at in deadlines.items() if at <= awake]
        for key in due:
            del deadlines[key]
        poll = self._poll_due or self._woken.get(_NEW_TERMINAL, inf) <= now
        woken = self._ripe(now, bool(due) or poll)[: max(FEW_PANES - len(due), 0)]
        if poll and _NEW_TERMINAL in self._woken:
            woken.append(_NEW_TERMINAL)
        for key in woken:
            del self._woken[key]
            self._pace[key] = now, self._pace[key][1]
            if key in latest:  # before the capture, so that no write is missed
                self._listen(latest[key].pane)
        keys = {*due, *woken} - {_NEW_TERMINAL}
        self._poll_due = False
        return Cue(poll, keys, self._woken.keys() - keys)

    def _ripe(self, now: float, hurried: bool) -> list[str]:
        """One tmux call costs more than several panes, so those that are half due come along."""
        if not hurried and min(self._woken.values(), default=inf) > now:
            return []
        gaps = {key: self._pace[key][1] for key in self._woken if key != _NEW_TERMINAL}
        ripe = (key for key, gap in gaps.items() if self._woken[key] - now <= gap / 2)
        return sorted(ripe, key=lambda key: (self._woken[key] > now, gaps[key]))

    def _sleep(self, seconds: float) -> None:
        for descriptor, _ in self._events.poll(1000 * seconds):
            if descriptor == self._reader:
                os.read(self._reader, 4096)
            elif self._waker:
                keys, new_terminal = self._waker.read()
                for key in keys + [_NEW_TERMINAL] * new_terminal:
                    self._wake(key)

    def _wake(self, key: str) -> None:
        if key in self._woken or (key and key not in self._heard):
            return
        now, worker = time.monotonic(), self._fleet.workers.get(key)
        looked, gap = self._pace.get(key, (-inf, 0))
        longest = max(self._busy_gap, _COST_OF_A_PANE * len(self._woken))
        if worker and worker.record.state in BUSY and worker.record.took_turn:
            gap = longest
        elif now - looked > _QUIET:
            gap = 0
        else:
            gap = min(max(gap * _GROWTH, _FIRST_GAP), longest if key else _QUIET)
        self._pace[key] = looked, gap
        self._woken[key] = max(now + _SETTLE, looked + gap)

    def _listen_to_new_panes(self) -> None:
        latest, wall = self._fleet.observer.latest, self._fleet.clock.now().wall
        if self._waker is None:
            return
        for key in self._heard.keys() - latest.keys():
            for table in (self._heard, self._woken, self._pace):
                table.pop(key, None)
        for key, seen in latest.items():
            if self._heard.get(key) != seen.pane.pid:
                self._heard[key] = seen.pane.pid
                self._listen(seen.pane)
                if wall - seen.pane.activity < 2:  # it may have written since it was captured
                    self._wake(key)

    def _listen(self, pane: Pane) -> None:
        if not (self._waker and self._waker.listen(pane)):
            self._poll_alone()

    def _poll_alone(self) -> None:
        if self._fleet.config.poll is None and self._fleet.poll > POLL_ALONE:
            self._fleet.poll = POLL_ALONE
            self._periodic.every(POLL_ALONE, self._poll)

    def _poll(self) -> None:
        self._poll_due = True

    def _nudge(self) -> None:
        with suppress(OSError):  # it is full, so the reader has been nudged
            os.write(self._writer, b".")
