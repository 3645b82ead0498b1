"""`watch --detach` and `alerts`, as the skill uses them."""

import os
import signal

import pytest

from tests.support.command import Running, babysit
from tests.support.frames import DONE, ERRORED, PERMISSION, WORKING
from tests.support.stage import DOWN, ENTER, eventually


@pytest.fixture
def detach(stage, configure):
    configure("after: {blocked: 0s}")
    ids = []

    def start(*words):
        lines = babysit(*words, "--detach", "--poll-sec=0.1").stdout.splitlines()
        assert lines[-1].startswith("[MORE]")
        ids.append(lines[-1].split()[-1])
        return ids[-1]

    yield start
    for id_ in ids:
        babysit("alerts", id_, "--stop", code=None)


def heads(text):
    return [" ".join(line.split()[:3]) for line in text.splitlines()]


def test_the_watch_goes_on_between_readers_and_each_alert_is_read_once(stage, detach):
    pane = stage.show("ao-1", WORKING)
    trust = stage.show("ao-2")
    id_ = detach("watch", "ao-1", "ao-2")
    trust.act_out_trust_dialog()
    eventually(lambda: trust.typed == DOWN + ENTER)
    assert heads(babysit("alerts", id_, "--timeout=0.3").stdout) == ["[MORE] The watch"]
    pane.paint(PERMISSION)
    said = babysit("alerts", id_).stdout
    assert heads(said) == ["[NOTIFY] ao-1: TUI-BLOCKED", "[MORE] The watch"]
    with Running("alerts", id_, "-f") as one, Running("alerts", id_, "-f") as other:
        pane.paint(ERRORED)
        eventually(lambda: one.output + other.output)
        for reader in (one, other):
            reader.process.terminate()
            reader.wait()
    assert heads(one.output + other.output) == ["[NOTIFY] ao-1: ERRORED"]
    assert babysit("alerts", id_, "--stop").stdout == "[END] Stopped by SIGTERM.\n"


def test_the_end_comes_with_the_watchs_exit_code(stage, detach):
    stage.show("keep")
    pane = stage.show("ao-1", WORKING)
    id_ = detach("watch", "ao-1")
    stage.tmux("kill-pane", "-t", pane.id)
    said = babysit("alerts", id_, "--follow", code=3).stdout
    assert heads(said) == ["[NOTIFY] ao-1: DEAD", "[END] Ended: ao-1"]


def test_a_watch_that_was_killed_does_not_pass_for_a_quiet_one(stage, detach, home):
    stage.show("ao-1", DONE)
    id_ = detach("watch-all")
    folder = home / ".local/state/babysit/watches" / id_
    os.kill(int((folder / "pid").read_text()), signal.SIGKILL)
    assert babysit("alerts", id_, code=1).stdout.startswith("[END] It was killed")
    assert {path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())} == {0}


def test_mistakes_are_told_at_once(stage):
    stage.show("ao-1")
    assert "No worker is named 'ao-2'" in babysit("watch", "--detach", "ao-2", code=1).stderr
    assert "None is running" in babysit("alerts", "../..", code=1).stderr
    babysit("watch", "--detach", "--once", "ao-1", code=2)
