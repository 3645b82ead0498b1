"""One worker has one name, and a name never passes to a neighbour."""

import json

import pytest

from tests.support.command import babysit, snapshot
from tests.support.frames import DONE, ERRORED, WORKING, frame
from tests.support.stage import Listener


@pytest.fixture
def alerts(configure, home):
    configure("notify: {desktop: false, channels: [{command: cat >> ~/alerts}]}")
    (home / "alerts").touch()
    lines = lambda: map(json.loads, (home / "alerts").read_text().splitlines())  # noqa: E731
    return lambda: [(alert["name"], alert["state"]) for alert in lines()]


def refusal(*words):
    return babysit(*words, code=1).stderr.rstrip()


def test_every_name_that_is_printed_is_accepted_back(stage, alerts):
    session = "0123456789ab-ao-1"
    stage.show(session, ERRORED)
    second = Listener(stage.show(session, split=True))
    names = [row.split()[0] for row in babysit("snapshot").stdout.splitlines()[1:]]
    assert names == list(snapshot()) == [f"{session}.%0", f"{session}.%1"]
    babysit("watch-all", "--once")
    assert alerts() == [(names[0], "ERRORED")]
    for name in (names[1], "ao-1.%1", "%1"):
        assert list(snapshot(name)) == names[1:]
        assert f"Worker   {names[1]}," in babysit("explain", name).stdout
        history = json.loads(babysit("history", name, "--json").stdout)
        assert [worker["name"] for worker in history["workers"]] == names[1:]
    assert refusal("send", "-s", "ao-1", "x").endswith(f"Choose from: {', '.join(names)}.")
    assert babysit("send", "-s", "%1", "go").stdout == f"{names[1]}: submitted\n"
    assert second.messages == ["go"]


@pytest.mark.parametrize("looked", ["at-both", "at-the-first", "never"])
def test_the_name_of_a_dead_agent_does_not_reach_the_next(looked, stage):
    leftover = frame("claude-2.1.358-dead-kill9-at-prompt-80x24")
    first = stage.show("work", leftover if looked == "never" else WORKING)
    if looked == "at-the-first":
        assert list(snapshot()) == ["work"]
    second = stage.show("work", DONE, split=True)
    if looked == "at-both":
        snapshot()
    if looked != "never":
        stage.tmux("kill-pane", "-t", first.id)
        assert "has closed" in refusal("status", "-s", "work.%0")
    for words in (("send", "-s", "work", "x"), ("wait", "work"), ("jump", "work")):
        assert refusal(*words).endswith("Choose from: work.%1.")
    assert (list(snapshot()), second.typed) == (["work.%1"], b"")


@pytest.mark.parametrize("dying", ["%0", "%1"])
def test_cron_blames_the_one_that_died(dying, stage, rig):
    for split in (False, True):
        stage.show("ao-1", WORKING, split=split)
    rig(once=True).step()
    stage.tmux("kill-pane", "-t", dying)
    cron = rig(once=True)
    cron.step(), cron.step(4)
    assert [alert.split()[:2] for alert in cron.alerts] == [[f"ao-1.{dying}:", "DEAD"]]


def test_no_shell_stands_in_for_an_agent_whose_pane_has_closed(stage, rig):
    agent, watch = stage.show("ao-1", WORKING), rig()
    stage.start("ao-1", "sh", split=True)
    watch.step()
    stage.tmux("kill-pane", "-t", agent.id)
    watch.step(), watch.step(4)
    assert [(w.name, w.pane, w.reason) for w in watch.workers] == [("ao-1", "%0", "gone")]
    assert "has closed" in refusal("send", "-s", "ao-1", "x")


def test_history_follows_a_worker_that_gets_a_neighbour(stage, alerts):
    stage.show("ao-1", ERRORED)
    babysit("watch-all", "--once")
    stage.show("ao-1", WORKING, split=True)
    babysit("watch-all", "--once")
    history = json.loads(babysit("history", "ao-1", "--json").stdout)
    assert [worker["name"] for worker in history["workers"]] == ["ao-1.%0", "ao-1.%1"]
    assert [e["name"] for e in history["events"] if e["event"] == "alert"] == ["ao-1.%0"]


def test_a_pane_in_two_sessions_has_one_name(stage):
    pane = stage.show("work")
    stage.tmux("new-session", "-d", "-s", "a-mirror", "-t", "work")
    assert [list(snapshot(*names)) for names in ((), ("a-mirror",), (pane.id,))] == [["work"]] * 3


def in_a_window(stage, frame, *name):
    """A worker in a new window of `work`."""
    pane = stage.show("spare", frame)
    stage.tmux("move-window", "-d", "-s", "=spare:", "-t", "=work:")
    if name:
        stage.tmux("rename-window", "-t", pane.id, *name)
    return pane


def pane_named(name):
    return json.loads(babysit("status", "-s", name, "--json").stdout)["status"]["pane"]


def test_agents_in_windows_are_called_after_them(stage):
    panes = [stage.show("work", DONE), in_a_window(stage, DONE, "my api"), in_a_window(stage, DONE)]
    stage.tmux("new-window", "-d", "-t", "=work:", "-n", "logs", "cat")
    assert sorted(snapshot()) == ["work:0", "work:2", "work:my api"]
    names = ("work:0", "work:1", "work:my api", "tmux:work:2", f"work.{panes[1].id}")
    assert [*map(pane_named, names)] == [panes[at].id for at in (0, 1, 1, 2, 1)]
    assert "windows: 0 (" in babysit("read", "work:web", code=1).stderr


def test_a_windows_name_or_index_never_passes_to_a_neighbour(stage):
    first = stage.show("work", DONE)
    twins = in_a_window(stage, DONE, "api"), in_a_window(stage, DONE, "api")
    assert sorted(snapshot()) == ["work:0", "work:1", "work:2"]
    stage.tmux("kill-pane", "-t", twins[0].id, ";", "move-window", "-r", "-t", "=work:")
    for name in ("work:1", "work:api"):
        assert f"work.{twins[1].id}" in babysit("send", "-s", name, "Hello", code=1).stderr
    assert sorted(snapshot()) == [f"work.{twins[1].id}", "work:0"]
    assert (first.typed, twins[1].typed) == (b"", b"")


def test_history_follows_a_window_that_is_renamed(stage, alerts):
    stage.show("work", ERRORED), in_a_window(stage, DONE)
    babysit("watch", "work", "--once")
    stage.tmux("rename-window", "-t", "=work:0", "api")
    babysit("watch", "work", "--once")
    for name in ("work:api", "work:0", "work"):
        assert "alert  work:api: ERRORED" in babysit("history", name).stdout
