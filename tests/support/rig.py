"""A watch that runs inside the test, on real tmux, with a clock that the test moves."""

import pytest

from monitor.config import load_config
from monitor.notify.channel import Channel
from monitor.support.clock import Clock, Now
from monitor.tmux.client import Tmux
from monitor.watch.lifecycle import Lifecycle
from monitor.watch.supervisor import Supervisor
from monitor.workers.fleet import THOROUGH, Fleet
from monitor.workers.selection import Selection
from tests.support.stage import eventually


class ShiftedClock(Clock):
    def __init__(self):
        self.awake = self.wall = 0.0

    def now(self):
        real = super().now()
        return Now(real.awake + self.awake, real.wall + self.wall)


class Rig:
    def __init__(self, catalog, clock, selection, *, once, saving, keep_watching):
        self.clock, self.events, self.delivered = clock, [], []
        self.fleet = Fleet(
            Tmux(), selection, load_config(), catalog, clock, saving=saving, take_over=once
        )
        channels = {"test": Channel(self.delivered.append)}
        self.supervisor = Supervisor(self.fleet, channels, self.events.append, once=once)
        self.lifecycle = Lifecycle(
            self.supervisor, self.events.append, minutes=90, keep_watching=keep_watching
        )

    def step(self, after=0):
        """One pass, `after` seconds later. Returns the first worker."""
        self.clock.awake += after
        self.workers = self.supervisor.step(THOROUGH).workers
        return self.workers[0] if self.workers else None

    def tick(self, after=0):
        self.clock.awake += after
        return self.lifecycle.tick()

    def until(self, kind):
        eventually(lambda: self.step() and self.said(kind))

    def said(self, kind):
        return [event.message for event in self.events if event.kind == kind]

    @property
    def alerts(self):
        return self.said("alert")


@pytest.fixture
def clock():
    return ShiftedClock()


@pytest.fixture
def rig(stage, catalog, clock):
    made = []

    def make(*names, once=False, saving=True, keep_watching=False, **selection):
        chosen = Selection(names, own_pane=False, **selection)
        made.append(
            Rig(catalog, clock, chosen, once=once, saving=saving, keep_watching=keep_watching)
        )
        return made[-1]

    yield make
    for each in made:
        each.supervisor.close()
