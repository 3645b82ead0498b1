"""ao's workers, and the commands that alerts suggest."""

import os
import subprocess
import sys

import pytest

from tests.support import ao
from tests.support.command import babysit, snapshot
from tests.support.frames import PERMISSION, WORKING
from tests.support.stage import eventually


@pytest.fixture
def worktree(repository, home):
    (repository / "agent-orchestrator.yaml").touch()
    subprocess.run(["git", "worktree", "add", "-q", home / "web-1"], cwd=repository, check=True)
    return home / "web-1"


@pytest.fixture
def paste(home):
    """Runs what an alert ends with, in another folder and without our tmux variables."""
    (home / "bin").mkdir()
    for name in ("ao", "curl", "claude"):
        (home / "bin" / name).write_text('#!/bin/sh\necho "$AO_CONFIG_PATH|$*|$PWD" > ~/ran\n')
        (home / "bin" / name).chmod(0o700)

    def run(alert):
        bare = {"HOME": str(home), "PATH": f"{home}/bin:{os.environ['PATH']}"}
        subprocess.run(alert.partition(" it: ")[2], shell=True, cwd="/", env=bare, check=True)
        return eventually(lambda: (home / "ran").exists() and (home / "ran").read_text().strip())

    return run


@pytest.mark.parametrize("layout", [ao.fork, ao.upstream, ao.upstream_in_go])
def test_each_layout_is_found(layout, stage, home, worktree, configure):
    configure()
    session = layout(home, worktree, "")
    stage.show(session, WORKING), stage.show("web-2", WORKING)
    worker = snapshot("web-1")[session]
    assert (worker["pr"], worker["branch"], worker["uncommitted"]) == (661, "web-1", False)
    assert babysit("watch-all", "--once").stdout.count("WORKING") == 1
    assert f"→ {session} (PR #661" in babysit("pr", 661, "--max-min", 0).stdout


@pytest.mark.parametrize(
    ("layout", "ran", "pane_stays"),
    [
        (ao.fork, "{config}|session restore web-1|/", True),
        (ao.upstream, "{config}|session restore web-1|/", False),
        (
            ao.upstream_in_go,
            "|-X POST http://127.0.0.1:3055/api/v1/sessions/web-1/resume-agent|/",
            True,
        ),
    ],
)
def test_a_dead_worker_is_restored_through_ao(
    layout, ran, pane_stays, stage, rig, home, worktree, repository, paste
):
    config = repository / "agent-orchestrator.yaml"
    stage.show("keep")
    session = layout(home, worktree, config)
    (home / "claude").symlink_to(sys.executable)
    (home / "frame").write_text(WORKING.painted())
    stage.start(session, "sh", "-c", "cat frame; ./claude -c 'input()'; exec cat >/dev/null")
    watch = rig()
    eventually(lambda: watch.step().seen.program.agent)
    os.kill(watch.workers[0].seen.program.pid, 9)
    eventually(lambda: watch.step(1) and watch.alerts)
    assert (watch.workers[0].state, watch.workers[0].reason) == ("DEAD", "exited")
    assert paste(watch.alerts[0]) == ran.format(config=config)
    assert (session in stage.tmux("ls")) == pane_stays


@pytest.mark.parametrize("what", ["agent", "pane", "session"])
def test_any_other_is_respawned_in_its_folder(what, stage, rig, home, paste):
    (folder := home / "it's #{here}").mkdir()
    stage.show("keep")
    pane, watch = stage.show("ao-1", WORKING, folder=str(folder).replace("#", "##")), rig()
    stage.start("ao-1", "sh", split=True)
    watch.step()
    stage.tmux("set", "-p", "-t", pane.id, "remain-on-exit", "on")
    os.kill(pane.pid, 9) if what == "agent" else stage.tmux(f"kill-{what}", "-t", pane.id)
    eventually(lambda: watch.step(1) and watch.alerts)
    assert paste(watch.alerts[0]) == f"||{folder}"


def test_the_way_to_a_dialog_works_outside_tmux_and_inside(stage, rig, home):
    stage.show("ao-1", WORKING)
    blocked, watch = stage.show("ao-1", PERMISSION, split=True), rig()
    watch.step(), watch.step(11)
    command = watch.alerts[0].partition("Answer it: ")[2]

    def shown():
        return stage.tmux("list-clients", "-F", "#{pane_id}").strip()

    stage.tmux("select-pane", "-t", "%0")
    stage.start("terminal", "sh", "-c", f"cd /; unset TMUX TMUX_PANE TMUX_TMPDIR; {command}")
    eventually(lambda: shown() == blocked.id)
    shell = stage.start("shell", "sh").split()[0]
    stage.tmux("switch-client", "-t", shell)
    assert shown() == shell
    stage.tmux("send-keys", "-t", shell, command, "Enter")
    eventually(lambda: shown() == blocked.id)
