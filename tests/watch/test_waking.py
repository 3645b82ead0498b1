"""What starts a pass: output, a new terminal, a deadline or the poll."""

import random
import sys
import time
from contextlib import closing

import pytest

from monitor.tmux import waking
from monitor.workers.cues import Cues
from monitor.workers.fleet import Cue
from tests.support.command import Running
from tests.support.frames import DONE, ERRORED, IDLE, LIMITED, PERMISSION, QUEUED, WORKING, Frame
from tests.support.stage import DOWN, ENTER, eventually

linux = pytest.mark.skipif(sys.platform != "linux", reason="waking needs inotify")


@linux
def test_with_no_poll_output_and_deadlines_drive_a_watch(stage, configure):
    configure()
    old = stage.show("ao-1", WORKING)
    with Running("watch-all", "--poll-sec", 600) as watch:
        watch.expect("ao-1: WORKING")
        new = stage.show("ao-2").act_out_trust_dialog()
        eventually(lambda: new.typed == DOWN + ENTER)
        old.paint(PERMISSION)
        watch.expect("[NOTIFY] ao-1: TUI-BLOCKED")
        stage.tmux("kill-pane", "-t", new.id)
        watch.expect("[NOTIFY] ao-2: DEAD")
    assert watch.output.count("[NOTIFY]") == 2


@linux
def test_output_wakes_its_own_pane_alone_and_a_flood_is_paced(stage, rig, configure):
    configure("poll: 10m")
    _, loud = stage.show("ao-1", WORKING), stage.show("ao-2", WORKING)
    fleet = rig().fleet
    key = fleet.look()[1].key
    with closing(Cues(fleet, busy_gap=60)) as cues:
        while (cue := cues.next(0.3)).keys or cue.poll:  # both have only just started
            fleet.advance(cue)
        loud.write("x")
        assert cues.next(0.2).keys == set()
    with closing(Cues(fleet, busy_gap=0)) as cues:
        while (cue := cues.next(0.3)).keys or cue.poll:
            fleet.advance(cue)
        for _ in range(500):
            loud.write("x")
        assert eventually(lambda: cues.next(5).keys) == {key}


@pytest.mark.parametrize("lack", ["setting", "instances", "watches"])
def test_without_waking_the_poll_serves(lack, stage, rig, configure, monkeypatch):
    def refuse(*_):
        raise OSError(28, "No space left on device")

    configure(f"poll: 0.05\nwake_on_output: {lack != 'setting'}")
    if lack == "instances":
        monkeypatch.setattr(waking.Waker, "__init__", refuse)
    elif lack == "watches" and sys.platform == "linux":
        monkeypatch.setattr("inotify_simple.INotify.add_watch", refuse)
    pane, fleet = stage.show("ao-1", WORKING), rig().fleet
    fleet.look()
    with closing(Cues(fleet)) as cues:
        pane.paint(ERRORED)
        eventually(lambda: [w for w in fleet.advance(cues.next(5)) if w.state == "ERRORED"])


def test_looking_at_one_pane_gives_the_verdicts_of_the_poll(stage, rig):
    panes = [stage.show(f"ao-{number}", WORKING) for number in range(3)]
    woken, polled = rig(saving=False), rig(saving=False)
    keys, chance = list(woken.step() and polled.step() and woken.fleet.workers), random.Random(14)
    for _ in range(40):
        at = chance.randrange(3)
        panes[at].paint(chance.choice((DONE, ERRORED, IDLE, LIMITED, PERMISSION, QUEUED, WORKING)))
        looked = woken.fleet.advance(Cue(keys=[keys[at]]))
        assert [worker.key for worker in looked] == [keys[at]]
        polled.fleet.advance(Cue(poll=True))
        ours, theirs = (
            [(w.state, w.reason, w.record.episode) for w in each.fleet.workers.values()]
            for each in (woken, polled)
        )
        assert ours == theirs


def test_a_screen_caught_between_its_clearing_and_its_drawing_changes_nothing(stage, rig):
    pane, fleet = stage.show("ao-1", WORKING), rig().fleet
    cue = Cue(keys=[fleet.look()[0].key])
    pane.paint(Frame(""))
    assert fleet.advance(cue) == [] and fleet.deadlines
    assert fleet.advance(cue)[0].state == "UNKNOWN"


def test_the_scheduler_runs_each_chore_on_the_thread_of_the_pass(stage, rig, monkeypatch):
    stage.show("ao-1")
    ran, real = [], time.time
    with closing(Cues(rig().fleet, [(0.02, lambda: ran.append(1))])) as cues:
        eventually(lambda: cues.next(0.05) and len(ran) >= 2)
        monkeypatch.setattr(time, "time", lambda: real() - 3600)
        eventually(lambda: cues.next(0.05) and len(ran) >= 5)
