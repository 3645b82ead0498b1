from tests.support.command import babysit, snapshot
from tests.support.frames import DONE, ERRORED, PERMISSION, claude, frame


def test_a_muted_worker_raises_nothing_and_stays_listed(stage, rig):
    pane, watch = stage.show("ao-1", DONE), rig()
    watch.step()
    assert babysit("mute", "ao-1", "--for", "2h").stdout == "ao-1: muted for 2h\n"
    pane.paint(PERMISSION)
    watch.step(), watch.step(20)
    worker = snapshot()["ao-1"]
    assert (watch.alerts, worker["muted"], worker["needs_person"]) == ([], True, False)
    assert "[muted] Do you want" in babysit("snapshot").stdout
    watch.clock.wall += 7201
    watch.step()
    assert len(watch.alerts) == 1


def test_wait_still_returns_for_it_and_unmute_ends_it(stage, rig):
    stage.show("ao-1", ERRORED)
    babysit("mute", "ao-1")
    babysit("wait", "ao-1", "--timeout", 10)
    watch = rig()
    assert (watch.step(9999).muted, watch.alerts) == (True, [])
    babysit("unmute", "ao-1")
    assert (watch.step().muted, len(watch.alerts)) == (False, 1)


def test_a_turn_that_ends_on_a_question_alerts_like_a_dialog(stage, rig):
    stage.show("ao-1", frame("gemini-finished-asks-in-prose-120x40-1"))
    stage.show("ao-2", claude("done-short"))
    watch = rig()
    watch.step(), watch.step(2)
    (alert,) = watch.alerts
    assert alert.startswith('ao-1: COMPLETED — It asks: "Added test_quantity. Do you want me to')
