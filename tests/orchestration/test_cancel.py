"""`run:cancel`."""

import os
import subprocess
from pathlib import Path

import pytest

from monitor.support import locks
from tests.support.processes import has_ended
from tests.support.runs import begin
from tests.support.stage import eventually

BODY = """
    await ctx.task(sh, {"command": "echo x >> ran"})
    await ctx.task(sh, {"command": "test -e pid || { sleep 60 & echo $! > p; mv p pid; wait; }"})
"""


@pytest.mark.parametrize("runner", ["run:drive", "run:iterate", "killed"])
def test_a_running_task_is_ended_and_the_run_can_be_retried(runner):
    run = begin(BODY)
    run("run:iterate")
    command = "run:drive" if runner == "killed" else runner
    with run.start(command, stdin=subprocess.DEVNULL) as process:
        eventually(Path("pid").exists)
        if runner == "killed":
            process.kill()
        assert run("run:cancel", "--reason", "Not needed")["tasks"] == 1
        assert not any(map(locks.is_held, run.folder.glob("tasks/*")))  # its files are closed
        eventually(lambda: has_ended(Path("pid").read_text()))
        assert process.wait(20) == {"run:drive": 1, "run:iterate": 0, "killed": -9}[runner]
    status = run("run:status")
    assert (status["state"], status["pendingByKind"]) == ("failed", {})
    assert run("run:drive", code=1)["error"] == {"name": "Cancelled", "message": "Not needed"}
    assert not (run.folder / "state/notified").exists()
    run("run:retry")
    run("run:drive")
    assert Path("ran").read_text() == "x\n"


def test_a_task_is_found_though_its_runner_was_killed_before_it_noted_the_pid():
    run = begin(BODY)
    run("run:iterate")
    with run.start("run:drive", stdin=subprocess.DEVNULL) as process:
        eventually(Path("pid").exists)
        process.kill()
    (started,) = run.folder.glob("tasks/*/.started")
    began = started.stat().st_mtime
    started.write_text("")
    os.utime(started, (began, began))
    run("run:cancel")
    eventually(lambda: has_ended(Path("pid").read_text()))


def test_a_second_cancel_adds_nothing_and_no_result_is_taken():
    run = begin("await ctx.task(ask)")
    effect = run.pending()
    assert not run("run:cancel", "--dry-run")["cancelled"]
    for _ in range(2):
        assert run("run:cancel")["cancelled"]
    assert len(run.events("RUN_FAILED")) == 1
    assert "RUN_ENDED" in run.refused("task:post", effect, "--status=ok")


def test_a_completed_run_is_not_cancelled():
    run = begin("return 1")
    run.settle()
    assert "has completed" in run.refused("run:cancel")
