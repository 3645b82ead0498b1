import json
import os
import signal
import subprocess
from contextlib import ExitStack

import pytest

from classifiers.screen import plain
from tests.support.command import BABYSIT, Running, babysit
from tests.support.frames import ERRORED, PERMISSION, WORKING, frames
from tests.support.stage import DOWN, ENTER, eventually


@pytest.fixture
def desktop(home, monkeypatch):
    """A notify-send that logs its arguments, and fails while the file `down` exists."""
    (home / "bin").mkdir()
    program, log = home / "bin/notify-send", home / "desktop.log"
    program.write_text(f'#!/bin/sh\n[ ! -e {home}/down ] && printf "%s|%s\\n" "$1" "$2" >>{log}\n')
    program.chmod(0o755)
    log.touch()
    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")
    return lambda: log.read_text().splitlines()


linux = pytest.mark.skipif(os.uname().sysname != "Linux", reason="notify-send is Linux's")


def test_captured_screens_as_live_panes(stage, configure):
    """A sample, with all that could draw a key. `make accuracy` has the rest."""
    configure("after: {blocked: 0s}")
    still = {
        f"ao-{n}": frame
        for n, frame in enumerate(frames())
        if frame.still and (n % 29 == 0 or "trust" in plain(frame.text).lower())
    }
    panes = {name: stage.show(name, frame, wait=False) for name, frame in still.items()}
    for pane in panes.values():
        pane.wait_until_started()

    def misread():
        workers = json.loads(babysit("snapshot", "--json").stdout)["workers"]
        states = {worker["session"]: worker["state"] for worker in workers}
        return [frame.id for name, frame in still.items() if states[name] != frame.state]

    assert not misread() or misread() == []  # the last panes may still have been starting
    babysit("watch-all", "--once")
    typed = {name for name, pane in panes.items() if pane.typed}
    assert typed == {name for name, frame in still.items() if frame.reason == "trust"}


def test_once_confirms_within_the_run_and_is_then_silent(stage, configure):
    configure("after: {blocked: 2s}")
    stage.show("ao-1", PERMISSION)
    first, second = babysit("watch-all", "--once"), babysit("watch", "--all", "--once")
    assert first.stderr.startswith(
        '[NOTIFY] ao-1: TUI-BLOCKED — It waits on a permission dialog: "Do you'
    )
    assert first.stderr.count("\n") == 1
    assert second.stdout + second.stderr == ""


def test_once_without_a_server_or_a_match_is_silent(stage):
    for _ in range(2):
        done = babysit("watch-all", "--once")
        assert done.stdout + done.stderr == ""
        stage.show(f"mine{_}")


def test_a_named_watch_needs_its_server(stage):
    assert "No tmux server" in babysit("watch", "ao-1", code=1).stderr


@linux
def test_four_watchers_give_one_answer_and_one_desktop_alert(stage, desktop):
    trust, failing = stage.show("ao-1", wait=True), stage.show("ao-2", WORKING)
    with ExitStack() as stack:
        watches = [stack.enter_context(Running("watch-all", "--poll-sec", 0.1)) for _ in range(4)]
        for watch in watches:
            watch.expect("ao-2: WORKING")
        trust.act_out_trust_dialog()
        failing.paint(ERRORED)
        eventually(lambda: any("chose" in watch.output for watch in watches))
        for watch in watches:
            watch.expect("[NOTIFY] ao-2")
            watch.process.terminate()
        assert [watch.wait() for watch in watches] == [0] * 4
    assert trust.typed == DOWN + ENTER
    assert [watch.output.count("[NOTIFY]") for watch in watches] == [1] * 4
    assert len(desktop()) == 1


@linux
def test_the_next_cron_run_delivers_what_the_desktop_missed_as_text(stage, desktop, home):
    stage.show("ao-1", ERRORED.edited("external", "<b>&\\n"))
    (home / "down").touch()
    assert "desktop channel failed" in babysit("watch-all", "--once").stderr
    assert babysit("watch-all", "--once").stderr == ""
    (home / "down").unlink()
    babysit("watch-all", "--once")
    (shown,) = desktop()
    assert shown.startswith("babysit: ao-1 ERRORED|")
    assert "&lt;b&gt;&amp;&#92;n" in shown


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_watch_cleanly(number, stage):
    stage.show("ao-1", WORKING)
    with Running("watch", "ao-1", "--poll-sec", 600) as watch:
        watch.expect("WORKING")
        watch.process.send_signal(number)
        assert watch.wait(10) == 0
    assert watch.output.endswith(f"Stopped by {number.name}.\n")


def test_time_is_up_even_between_polls(stage, configure):
    configure()
    stage.show("ao-1", WORKING)
    lines = babysit("watch", "ao-1", "--max-min", 0.01, "--poll-sec", 600, "--json").stdout
    events = [json.loads(line) for line in lines.splitlines()]
    assert [event["event"] for event in events] == ["start", "state", "alert", "end"]
    assert (events[1]["session"], events[1]["state"]) == ("ao-1", "WORKING")
    assert events[3]["message"].startswith("Time is up")


def test_workers_that_appear_later_and_the_hint_when_none_match(stage):
    stage.show("mine")
    with Running("watch-all", "--match", "job-*", "--poll-sec", 0.1) as watch:
        watch.expect("Try --agents")
        stage.show("ao-1", WORKING), stage.show("job-1", WORKING)
        watch.expect("job-1: WORKING")
    assert "ao-1" not in watch.output


@pytest.mark.parametrize("closing", ["| true", ">&-"])
def test_a_closed_stdout_stops_no_answer(closing, stage, configure):
    configure()
    pane = stage.show("ao-1").act_out_trust_dialog()
    line = f"{BABYSIT} watch ao-1 --max-min 0.05 --poll-sec 0.1 {closing}"
    done = subprocess.run(["bash", "-o", "pipefail", "-c", line], capture_output=True, timeout=30)
    assert (done.returncode, pane.typed) == (0, DOWN + ENTER)
    assert [line.split()[2] for line in done.stderr.splitlines()] == [b"UNWATCHED"]


def test_a_watch_never_covers_its_own_pane(stage):
    pane = stage.show("ao-1", ERRORED)
    inside = os.environ | {"TMUX": f"{stage.socket},1,0", "TMUX_PANE": pane.id}
    assert babysit("watch-all", "--agents", "--once", env=inside).stderr == ""
    assert "itself runs in" in babysit("watch", "ao-1", env=inside, code=1).stderr


@pytest.mark.parametrize(
    "words",
    [
        "watch",
        "watch ao-1 --all",
        "watch ao-1 --max-min 181",
        "watch ao-1 --max-min nan",
        "watch ao-1 --poll-sec 0",
        "wach",
    ],
)
def test_misuse_exits_2(words):
    assert "Error: " in babysit(*words.split(), code=2).stderr


def test_bad_config_exits_1(configure, home):
    path = configure("after: {idle: soon}")
    assert f"{path}: `after.idle`" in babysit("watch-all", code=1).stderr
    assert "No such file" in babysit("snapshot", "--config", home / "absent", code=1).stderr
