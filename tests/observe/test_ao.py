"""ao's workers, and the commands that alerts suggest."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support import ao
from tests.support.command import BABYSIT, babysit, snapshot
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
    (home / "bin/ao").write_text('#!/bin/sh\necho "$AO_CONFIG_PATH|$*|$PWD" > ~/ran\n')
    (home / "bin/ao").chmod(0o700)

    def run(alert):
        bare = {"HOME": str(home), "PATH": f"{home}/bin:{os.environ['PATH']}"}
        subprocess.run(alert.partition(" it back: ")[2], shell=True, cwd="/", env=bare, check=True)
        return (home / "ran").read_text().strip() if (home / "ran").exists() else None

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


@pytest.fixture
def daemon():
    """Listens as ao's does. Gives its port, and the paths that were posted to."""
    posted = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            posted.append(self.path)
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.server_port, posted
        server.shutdown()


@pytest.mark.parametrize("layout", [ao.fork, ao.upstream, ao.upstream_in_go])
def test_a_dead_worker_is_restored_through_ao(
    layout, stage, rig, home, worktree, repository, paste, daemon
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
    if layout is ao.upstream_in_go:
        (home / ".ao/running.json").write_text(f'{{"port": {daemon[0]}}}')
        assert paste(watch.alerts[0]) is None
        assert daemon[1] == ["/api/v1/sessions/web-1/resume-agent"]
    else:
        (home / "refusing").mkdir()
        (home / "refusing/ao").write_text("#!/bin/sh\nprintf 'A notice\\nNot now' >&2; exit 1")
        (home / "refusing/ao").chmod(0o700)
        path = {"PATH": f"{home}/refusing:{os.environ['PATH']}"}
        refused = babysit("restart", "-s", session, code=1, env=os.environ | path)
        assert "ao said: Not now" in refused.stderr and session in stage.tmux("ls")
        assert paste(watch.alerts[0]) == f"{config}|session restore web-1|/"
    assert (session in stage.tmux("ls")) == (layout is not ao.upstream)


def test_it_is_restored_after_a_reboot_too(home, worktree, paste):
    ao.fork(home, worktree, "/etc/ao.yaml")
    alert = f"To bring it back: TMUX_TMPDIR={home} {BABYSIT} restart -s web-1"
    assert paste(alert) == "/etc/ao.yaml|session restore web-1|/"


def test_the_way_to_a_dialog_works_outside_tmux_and_inside(stage, rig, home):
    stage.show("ao-1", WORKING)
    blocked, watch = stage.show("ao-1", PERMISSION, split=True), rig()
    watch.step(), watch.step(11)
    command = watch.alerts[0].partition("Go to it: ")[2].partition(" · ")[0]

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
