"""Workers and servers that die, and when a watch ends."""

import os
import shutil
import signal
import sys

import psutil
import pytest

from monitor.tmux import client, panes
from tests.support.frames import DONE, ERRORED, IDLE, LIMITED, WORKING, claude, frame
from tests.support.stage import eventually


@pytest.fixture
def shell(stage, home):
    """An interactive shell, with a program named `claude` at hand."""
    (home / "claude").symlink_to(sys.executable)
    stage.start("work", "bash", "--norc", "-i")
    eventually(lambda: stage.screen("work").strip())
    return lambda *keys: stage.tmux("send-keys", "-t", "=work:", *keys)


AGENT = "./claude -c 'import time; time.sleep(99)'"


def becomes(watch, state, reason=None):
    eventually(lambda: (worker := watch.step(0.1)).state == state and worker.reason == reason)
    return watch.workers[0]


def test_an_agent_under_a_shell_stopped_resumed_and_killed(shell, rig):
    watch = rig("work")
    shell(AGENT, "Enter")
    eventually(lambda: watch.step(0.1).seen.program.agent == "claude")
    pid = watch.workers[0].seen.program.pid
    shell("C-z")
    becomes(watch, "HUNG", "stopped")
    shell("fg", "Enter")
    becomes(watch, "UNKNOWN")
    os.kill(pid, signal.SIGKILL)
    becomes(watch, "DEAD", "shell")
    watch.step(4)
    assert "Killed" in watch.alerts[-1].partition("Its last words: ")[2]
    assert watch.alerts[-1].endswith(" -s work")


def test_an_agent_inside_a_launch_script_is_alive(shell, rig, home):
    (home / "launch").write_text(f"{AGENT}\necho done\n")
    watch = rig("work")
    shell("bash launch", "Enter")
    eventually(lambda: watch.step(1).seen.program.agent == "claude")
    assert watch.step(3600).state == "UNKNOWN"


def test_an_agent_in_the_background_does_not_hold_the_pane(shell, rig):
    watch = rig("work")
    shell(f"{AGENT} &", "Enter")
    parent = psutil.Process(watch.step().seen.pane.pid)
    (child,) = eventually(lambda: [c for c in parent.children() if "claude" in c.cmdline()[0]])
    assert watch.step(4).state == "DEAD"
    child.kill()


@pytest.mark.skipif(not shutil.which("/bin/ps"), reason="needs ps")
def test_ps_finds_the_foreground_where_there_is_no_proc(shell, rig, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    watch = rig("work")
    shell(AGENT, "Enter")
    eventually(lambda: watch.step(1).seen.program.agent == "claude")


def test_a_new_sessions_shell_gets_time_to_start_its_agent(shell, rig):
    watch = rig("work")
    assert [watch.tick(after) for after in (0, 11)] == [None, None]
    assert watch.alerts == []
    assert watch.tick(6).exit_code == 3
    assert len(watch.alerts) == 1


def test_a_shell_over_a_leftover_screen(stage, rig):
    stage.show("0123456789ab-app-7", frame("claude-2.1.358-dead-kill9-at-prompt-80x24"))
    watch = rig()
    assert watch.step().activity.startswith("(shell in the foreground")
    watch.step(4)
    assert watch.alerts[0].startswith("0123456789ab-app-7: DEAD")


@pytest.mark.parametrize(("last", "alerts", "code"), [(WORKING, 1, 3), (DONE, 0, 0)])
@pytest.mark.parametrize("cron", [False, True], ids=["watch", "cron"])
def test_a_session_that_vanishes(last, alerts, code, cron, stage, rig):
    stage.show("other")
    stage.show("ao-1", last)
    watch = rig("ao-1", once=cron)
    watch.step()
    stage.tmux("kill-session", "-t", "=ao-1")
    watch = rig("ao-1", once=True) if cron else watch
    watch.tick()
    assert watch.tick(11).exit_code == code
    assert len(watch.alerts) == alerts


def test_one_of_two_agents_in_a_session_vanishes(stage, rig):
    first, _ = (stage.show("ao-1", WORKING, split=split) for split in (False, True))
    watch = rig()
    watch.step()
    stage.tmux("kill-pane", "-t", first.id)
    watch.step()
    watch.step(4)
    assert {w.name: w.state for w in watch.workers} == {"ao-1.%0": "DEAD", "ao-1.%1": "WORKING"}
    assert len(watch.alerts) == 1


@pytest.mark.parametrize("cron", [False, True], ids=["watch", "cron"])
def test_a_new_session_under_an_old_name_starts_afresh(cron, stage, rig):
    stage.show("other")
    stage.show("ao-1", ERRORED)
    watches = [rig(once=cron)]
    watches[0].step()
    stage.tmux("kill-session", "-t", "=ao-1")
    stage.show("ao-1", ERRORED)
    for _ in range(3):
        watches += [rig(once=True)] * cron
        watches[-1].step(5)
    assert [alert.split()[1] for watch in watches for alert in watch.alerts] == ["ERRORED"] * 2


def test_a_renamed_session_is_followed(stage, rig):
    stage.show("ao-1", WORKING)
    watch = rig("ao-1")
    watch.step()
    stage.tmux("rename-session", "-t", "=ao-1", "cart")
    assert (watch.step(5).name, watch.workers[0].state, watch.alerts) == ("cart", "WORKING", [])


def test_a_pane_that_vanishes_between_listing_and_capture(stage, rig):
    staged = [stage.show(f"ao-{number}", WORKING) for number in range(4)]
    fleet = rig().fleet
    listed = panes.list_panes(fleet.tmux)
    stage.tmux("kill-pane", "-t", staged[0].id, ";", "kill-pane", "-t", staged[2].id)
    assert [(w.name, w.state) for w in fleet.look(panes=listed)] == [
        ("ao-1", "WORKING"),
        ("ao-3", "WORKING"),
    ]


def test_a_server_that_goes_down_is_one_alert_and_the_watch_goes_on(stage, rig):
    for name in ("ao-1", "ao-2"):
        stage.show(name, WORKING)
    watch, other = rig(), rig()
    watch.tick(), other.tick()
    stage.close()
    assert [each.tick(60) for each in (watch, other, watch, other)] == [None] * 4
    assert watch.alerts == other.alerts
    assert watch.alerts[0].startswith(
        "tmux: DEAD — The tmux server is down. Workers affected: ao-1, ao-2. To bring them back: "
    )
    assert watch.alerts[0].count(" restart -S ") == 2
    for name in ("ao-1", "ao-2"):
        stage.show(name, IDLE)
    assert watch.tick() is None
    assert (watch.step(60).state, len(watch.workers), len(watch.alerts)) == ("IDLE", 2, 1)
    for each in (watch, other):
        each.supervisor.close()
    assert len(watch.delivered + other.delivered) == 1


def test_cron_tells_of_a_restarted_server_once(stage, rig):
    stage.show("ao-1", WORKING), stage.show("ao-2", WORKING)
    rig(once=True).step()
    stage.close()
    stage.show("other")
    runs = [rig(once=True) for _ in range(3)]
    for run in runs:
        run.step(60)
    assert [len(run.alerts) for run in runs] == [1, 0, 0]
    assert "restarted" in runs[0].alerts[0]


def test_a_server_that_ends_with_its_last_finished_worker(stage, rig):
    stage.show("ao-1", DONE)
    watch = rig("ao-1")
    watch.tick()
    stage.close()
    watch.tick()
    assert (watch.tick(11).exit_code, watch.alerts) == (0, [])


@pytest.mark.parametrize("server_too", [False, True])
def test_an_agent_that_tidies_up_as_its_server_dies_is_still_missed(server_too, stage, rig, home):
    stage.show("other")
    pane = stage.show("ao-1", LIMITED)
    (status := home / f".claude/sessions/{pane.pid}.json").parent.mkdir(parents=True)
    status.write_text(f'{{"pid": {pane.pid}, "status": "idle"}}')
    watch = rig()
    watch.tick()
    status.unlink()
    stage.tmux(*(["kill-server"] if server_too else ["kill-pane", "-t", pane.id]))
    watch.tick(), watch.tick(5)
    assert any("affected: ao-1" in alert for alert in watch.alerts) is server_too
    assert not any(alert.startswith("ao-1: DEAD") for alert in watch.alerts)


def test_a_server_that_does_not_answer(stage, rig, monkeypatch):
    stage.show("ao-1", WORKING)
    watch = rig()
    watch.tick()
    server = int(stage.tmux("display", "-p", "#{pid}"))
    with monkeypatch.context() as patch:
        patch.setattr(client, "TIMEOUT", 0.3)
        os.kill(server, signal.SIGSTOP)
        try:
            assert [watch.tick(20) for _ in range(3)] == [None] * 3
        finally:
            os.kill(server, signal.SIGCONT)
    assert eventually(watch.step).state == "WORKING"
    assert [alert.split()[:2] for alert in watch.alerts] == [["tmux:", "HUNG"]]


def test_a_watch_ends_ten_seconds_after_the_work_and_names_what_is_uncommitted(
    stage, rig, repository
):
    pane, watch = stage.show("ao-1", WORKING, folder=repository), rig("ao-1")
    assert watch.tick() is None
    pane.paint(DONE)
    assert [watch.tick(after) for after in (1, 7)] == [None, None]
    (repository / "late.py").touch()
    assert watch.tick(4).message == "All workers have finished. Uncommitted work: ao-1."
    assert watch.alerts[0].startswith("ao-1: COMPLETED")
    assert "uncommitted changes" in watch.alerts[0]


@pytest.mark.parametrize(
    ("shown", "keep"), [(claude("done-background-shell"), False), (DONE, True), (IDLE, False)]
)
def test_what_does_not_end_a_watch_before_its_time(shown, keep, stage, rig):
    stage.show("ao-1", shown)
    watch = rig(keep_watching=keep)
    assert [watch.tick(60) for _ in range(3)] == [None] * 3
    assert watch.tick(90 * 60).message == "Time is up after 90 min."


def test_every_five_minutes_a_table_or_a_line(stage, rig):
    stage.show("ao-1", WORKING)
    everything, named = rig(), rig("ao-1")
    for watch in (everything, named):
        watch.tick()
        ((seconds, report),) = watch.lifecycle.chores()
        report()
    assert seconds == 300
    assert (len(everything.said("table")), len(named.said("progress"))) == (1, 1)


def test_a_fresh_file_in_yield_to_ends_the_watch(stage, rig, configure, home):
    configure("yield_to: [~/loop]")
    stage.show("ao-1", WORKING)
    watch = rig()
    (home / "loop").touch()
    os.utime(home / "loop", (0, 0))
    assert watch.tick() is None
    (home / "loop").touch()
    assert watch.tick().message.startswith("Yielding")
