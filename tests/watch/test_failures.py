"""Nothing that goes wrong in a watch passes in silence, or spreads."""

import json
import os
import shutil
import signal
import subprocess

import pytest

from monitor.observe import observer
from monitor.watch import supervisor
from tests.observe.test_identity import write_status
from tests.support.command import BABYSIT, Running, babysit, snapshot
from tests.support.frames import DONE, ERRORED, PERMISSION, TRUST_ON_YES, WORKING, Frame
from tests.support.stage import ENTER, Listener, Stage, eventually


@pytest.fixture
def told(configure, home):
    """Gives the alerts that have reached a channel."""
    configure("notify: {desktop: false, channels: [{command: cat >> ~/alerts}]}")
    (home / "alerts").touch()
    return lambda: [json.loads(line) for line in (home / "alerts").read_text().splitlines()]


@pytest.fixture
def failing(home, monkeypatch):
    """Makes tmux fail so many calls that hold the given words."""
    (shim := home / "bin/tmux").parent.mkdir()
    shim.write_text(
        f"""#!/bin/sh
read -r left words < {home}/failing
case "$*" in -u\\ -S*) ;; *"$words"*) if [ "$left" -gt 0 ]; then
    echo "$((left - 1)) $words" > {home}/failing; echo "it broke" >&2; exit 1; fi
esac
exec {shutil.which("tmux")} "$@"
"""
    )
    shim.chmod(0o700)
    monkeypatch.setenv("PATH", f"{shim.parent}:{os.environ['PATH']}")

    def fail(words, times):
        (home / "failing").write_text(f"{times} {words}\n")

    fail("nothing", 0)
    return fail


def heads(watch):
    return [" ".join(alert.split()[:2]) for alert in watch.alerts]


def test_a_listing_that_fails_once_is_one_warning(stage, rig, failing):
    stage.show("ao-1", WORKING)
    watch = rig("ao-1")
    for _ in range(2):
        failing("list-panes", 1)
        assert watch.tick(1) is None
    assert (len(watch.said("warning")), watch.alerts) == (1, [])


def test_a_tmux_that_goes_on_failing_is_one_alert_and_heals(stage, rig, failing):
    pane, watch = stage.show("ao-1", WORKING), rig("ao-1")
    watch.tick()
    failing("list-panes", 999)
    assert [watch.tick(after) for after in (0, 4, 60)] == [None] * 3
    failing("list-panes", 0)
    pane.paint(ERRORED)
    watch.tick()
    assert heads(watch) == ["tmux: HUNG", "ao-1: ERRORED"] and "it broke" in watch.alerts[0]


def test_a_failed_capture_is_no_death(stage, rig, failing):
    pane, other, watch = stage.show("ao-1", WORKING), stage.show("ao-2", WORKING), rig()
    watch.step()
    failing(f"capture-pane -pe -t {pane.id} ", 999)
    pane.paint(WORKING), other.paint(ERRORED)
    for after in (0, 4, 60):
        assert (watch.step(after).state, watch.workers[0].reason) == ("UNKNOWN", "unreadable")
    failing("capture-pane", 0)
    assert watch.step().state == "WORKING"
    assert heads(watch) == ["ao-2: ERRORED", "ao-1: UNKNOWN"]


@pytest.mark.parametrize("cron", [False, True], ids=["watch", "cron"])
def test_an_exception_in_one_pane_is_that_workers_problem(cron, stage, rig, monkeypatch):
    def read(screen, profile, real=observer.read):
        return 1 / 0 if "poison" in screen.text else real(screen, profile)

    monkeypatch.setattr(observer, "read", read)
    pane, _ = stage.show("ao-1", Frame("poison")), stage.show("ao-2", ERRORED)
    watches = [rig(once=cron)]
    for _ in range(3):
        watches[-1].step(4)
        watches += [rig(once=True)] * cron
    alerts = [alert for watch in watches for alert in watch.alerts]
    assert len(alerts) == 2 and "ao-1: UNKNOWN" in alerts[1] and "ZeroDivisionError" in alerts[1]
    pane.paint(WORKING)
    assert watches[-1].step().state == "WORKING"


def test_a_rule_that_refines_on_an_empty_footer(stage, home):
    (profile := home / ".config/babysit/agents/claude.yaml").parent.mkdir(parents=True)
    rule = "{id: mine, refines: WORKING, region: footer, state: QUEUED}"
    profile.write_text(f"extends: claude\nrules: [{rule}]")
    rows = ["❯ Go", "● Running", "     (ctrl+b to run in background)", "─" * 20, "❯", "─" * 20]
    stage.show("ao-1", Frame("\n".join(rows)))
    assert snapshot()["ao-1"]["state"] == "QUEUED"


def test_a_fault_in_dealing_with_one_worker_is_told_once(stage, rig, monkeypatch):
    def decide(worker, *rest, real=supervisor.decide):
        return {}["oops"] if worker.name == "ao-1" else real(worker, *rest)

    monkeypatch.setattr(supervisor, "decide", decide)
    stage.show("ao-1", ERRORED), stage.show("ao-2", ERRORED)
    watch = rig()
    watch.step(), watch.step(5)
    assert heads(watch) == ["babysit: UNWATCHED", "ao-2: ERRORED"]


def test_a_crash_tells_the_channels_once_however_often_cron_starts_it(stage, told):
    stage.show("ao-1", WORKING)
    crash = "from monitor.workers.fleet import Fleet; Fleet._update = None; import monitor.__main__"
    command = [BABYSIT.with_name("python"), "-c", crash, "watch-all", "--once"]
    assert [subprocess.run(command, capture_output=True).returncode for _ in range(2)] == [1, 1]
    (alert,) = told()
    assert alert["state"] == "UNWATCHED" and "crashed: TypeError" in alert["message"]


@pytest.mark.parametrize("other", [None, "watch", "cron", "a-watch-that-ended"])
def test_time_that_runs_out_is_told_unless_something_else_covers_the_worker(other, stage, rig):
    stage.show("ao-1", WORKING), stage.show("ao-2", DONE)
    if other:
        (cover := rig("ao-1", once=other == "cron")).step()
        if other != "watch":
            cover.supervisor.close()
    watch = rig()
    watch.tick()
    watch.clock.awake += 60
    watch.lifecycle._minutes = 1
    assert watch.tick().message.startswith("Time is up")
    expected = ["babysit: UNWATCHED — A watch has run its 1 min. Nothing is watching ao-1 now."]
    assert watch.alerts == ([] if other in ("watch", "cron") else expected)


def test_a_service_has_no_time_limit_and_a_lost_terminal_is_told(stage, told):
    stage.show("ao-1", WORKING)
    with Running("watch-all", "--forever") as watch:
        watch.expect("with no time limit")
        watch.expect("WORKING")
        watch.process.send_signal(signal.SIGHUP)
        assert watch.wait() == 0
    assert [alert["state"] for alert in told()] == ["UNWATCHED"]


def test_a_stalled_stdout_stalls_nothing_else(stage, told):
    pane = stage.show("ao-1", WORKING)
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with pytest.raises(BlockingIOError):
        while True:
            os.write(writer, b"x" * 4096)
    os.set_blocking(writer, True)
    with subprocess.Popen([BABYSIT, "watch-all"], stdout=writer, stderr=subprocess.PIPE) as watch:
        try:
            pane.paint(PERMISSION)
            assert watch.stderr.readline().startswith(b"[NOTIFY] ao-1")
            eventually(told)
            watch.terminate()
            assert watch.wait(10) == 0
        finally:
            watch.kill()
            os.close(reader), os.close(writer)


def test_after_a_reboot_cron_tells_of_the_lost_workers_once(stage, rig, clock):
    stage.show("ao-1", WORKING)
    rig(once=True).step(200_000)
    stage.close()
    clock.awake, runs = 0, []
    for after in (0, 60, 300_000):
        runs.append(rig(once=True))
        runs[-1].step(after)
    assert [heads(run) for run in runs] == [["tmux: DEAD"], [], []]


@pytest.mark.parametrize("witness", ["send", "status-file"])
def test_a_turn_that_began_and_crashed_between_cron_passes(witness, stage, rig, home):
    stage.show("keep")
    agent = Listener(stage.show("ao-1"))
    rig(once=True).step()
    if witness == "send":
        babysit("send", "-s", "ao-1", "next")
    else:
        write_status(home / ".claude", agent.pane)
    stage.tmux("kill-pane", "-t", agent.pane.id)
    cron = rig(once=True)
    cron.step(), cron.step(4)
    assert heads(cron) == ["ao-1: DEAD"]


def test_two_servers_keep_their_sentinels_apart(stage, home, configure):
    configure()
    (home / "second").mkdir()
    other = Stage(home / "second")
    try:
        for server in (stage, other):
            pane = server.show("ao-1", TRUST_ON_YES)
            with Running("-S", server.socket, "watch-all"):
                eventually(lambda pane=pane: pane.typed == ENTER)
    finally:
        other.close()
    found = {path.parent.parent.name for path in home.glob(".cache/**/ao-1.last_enter")}
    assert found == {".cache", "servers"}
