"""Passes of two processes that interleave."""

import pytest

from monitor.workers.fleet import EVERYTHING
from tests.support.frames import ERRORED, PERMISSION, WORKING


def meanwhile(monkeypatch, owner, method, action):
    """Do `action` once, just after the next call of that method."""
    real = getattr(owner, method)

    def and_then(*arguments):
        monkeypatch.setattr(owner, method, real)
        result = real(*arguments)
        action()
        return result

    monkeypatch.setattr(owner, method, and_then)


@pytest.mark.parametrize("shown", [ERRORED, PERMISSION], ids=["error", "dialog"])
def test_a_worker_that_moves_on_in_mid_pass_is_not_told_again_after_a_restart(
    shown, stage, rig, monkeypatch
):
    stage.show("ao-old", WORKING)
    watch = rig(keep_watching=True)
    watch.step()
    stage.close()
    pane = stage.show("ao-1", shown)
    watch.step(), watch.step(20)
    assert len(watch.alerts) == 2
    cron = rig(once=True)
    meanwhile(monkeypatch, cron.fleet, "advance", lambda: (pane.paint(WORKING), watch.step()))
    cron.step()
    assert cron.alerts == []


def test_a_look_that_began_later_but_read_sooner_does_not_undo_a_change(stage, rig, monkeypatch):
    pane = stage.show("ao-1", ERRORED)
    first, second = rig("ao-1"), rig("ao-1")
    first.step(), second.step()
    began = first.clock.now()
    observe = second.fleet.observer.observe

    def read_and_be_overtaken(*arguments):
        looked = observe(*arguments)
        pane.paint(WORKING)
        keys = list(first.fleet.workers)
        first.fleet._refresh(EVERYTHING._replace(keys=keys), began)
        return looked

    monkeypatch.setattr(second.fleet.observer, "observe", read_and_be_overtaken)
    worker = second.step()
    assert (worker.state, worker.stale) == ("WORKING", True)
    assert worker.key in second.fleet.deadlines


def test_a_worker_that_takes_a_lost_ones_name_replaces_it(stage, rig):
    stage.show("ao-1", WORKING), stage.show("ao-1", WORKING, window=True)
    rig(once=True).step()
    stage.close()
    stage.show("ao-1", WORKING)
    rig(once=True).step()
    stage.show("ao-1", WORKING, window=True)
    (cron := rig(once=True)).step()
    assert sorted((w.name, w.state) for w in cron.workers) == [
        ("ao-1:0", "WORKING"),
        ("ao-1:1", "WORKING"),
    ]
