from dataclasses import replace

from tests.support.frames import DONE, ERRORED, WORKING
from tests.support.stage import Listener, eventually

RULE = "─" * 80
OVERLOADED = replace(
    ERRORED,
    text=f"❯ Go\n  ⎿  API Error: 529 Overloaded\n\n{RULE}\n❯\xa0\n{RULE}\n  ? for shortcuts",
    cursor_flag=0,
)


def test_it_is_told_to_go_on_with_growing_gaps_and_alerts_when_those_are_spent(
    stage, rig, configure
):
    configure("retry: {enabled: true, tries: 2, gap: 1m, message: Go on}")
    worker, watch = Listener(stage.show("ao-1"), OVERLOADED), rig()
    for tries, gap in enumerate((60, 120)):
        watch.step()
        assert not watch.step(gap - 10).needs_person
        assert len(worker.messages) == tries
        watch.step(11)
        eventually(lambda tries=tries: watch.step() and len(watch.said("sent")) > tries)
        watch.step(200)  # the agent retries by itself for minutes
        assert watch.alerts == []
        worker.pane.paint(OVERLOADED)
    watch.step(), watch.step(1000)
    assert worker.messages == ["Go on"] * 2
    assert "It was told to go on 2 times." in watch.alerts[0]
    for shown in (WORKING, DONE, OVERLOADED):
        worker.pane.paint(shown)
        watch.step(5)
    assert not watch.workers[0].needs_person


def test_nothing_is_typed_by_default_or_for_a_lasting_error(stage, rig, configure):
    panes = stage.show("ao-1", OVERLOADED), stage.show("ao-2", ERRORED)
    by_default = rig("ao-1")
    configure("retry: {enabled: true}")
    for watch in (by_default, rig("ao-2")):
        watch.step()
        assert len(watch.alerts) == 1
        watch.step(1000)
    assert [pane.typed for pane in panes] == [b"", b""]


def test_a_retry_that_nothing_makes_ends_in_an_alert(stage, rig, configure):
    configure("retry: {enabled: true}")
    pane, watch = stage.show("ao-1", OVERLOADED), rig()
    stage.tmux("select-pane", "-d", "-t", pane.id)
    watch.step()
    eventually(lambda: watch.step(30) and watch.alerts)
    assert pane.typed == b""
