"""`run:drive` with a staged worker in real tmux."""

import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.frames import DONE, PERMISSION
from tests.support.runs import begin
from tests.support.stage import Listener, eventually

SCORE = {"kind": "agent", "agent": {"prompt": "Score it.", "outputSchema": {"type": "integer"}}}


@pytest.fixture
def worker(stage, configure):
    configure("poll: 0.2s")
    return Listener(stage.show("w1"))


@pytest.fixture
def run():
    return begin(f"return await ctx.task(given, {SCORE})")


@contextmanager
def driving(run, *words):
    with (
        Path("log").open("w") as log,
        run.start("run:drive", *words, stdin=subprocess.DEVNULL, stderr=log) as driver,
    ):
        try:
            yield driver
        finally:
            driver.kill()
            print(Path("log").read_text())


def logged(text, times=1):
    eventually(lambda: Path("log").read_text().count(text) >= times)


def finish_turn(worker, number, value):
    eventually(lambda: len(worker.messages) == number)
    logged("w1: WORKING", number)
    Path(re.search(r"as JSON to (.*) and end", worker.messages[-1])[1]).write_text(value)
    worker.pane.paint(DONE.edited("one test file", f"{number + 1} test files"))


@pytest.mark.parametrize(("second", "code"), [("7", 0), ("{", 1)])
def test_a_wrong_result_gets_one_precise_retry(run, worker, second, code):
    with driving(run, "--worker", "w1") as driver:
        finish_turn(worker, 1, '"high"')
        finish_turn(worker, 2, second)
        assert driver.wait(20) == code
    assert "Score it." in worker.messages[0]
    assert "'high' is not of type 'integer'" in worker.messages[1]
    report = run("run:iterate")
    assert "asked twice" in report["error"]["message"] if code else report["output"] == 7


def test_a_restarted_driver_does_not_send_the_task_again(run, worker):
    with driving(run, "--worker", "w1"):
        eventually(lambda: worker.messages)
    with driving(run, "--worker", "w1") as driver:
        finish_turn(worker, 1, "7")
        assert driver.wait(20) == 0
    assert len(worker.messages) == 1


def test_a_blocked_worker_alerts_and_a_dead_one_fails_the_task(run, worker, stage):
    stage.show("other")
    worker.pane.paint(PERMISSION)
    with driving(run, "--worker", "w1") as driver:
        logged("[NOTIFY] w1: TUI-BLOCKED")
        worker.stop()
        stage.tmux("kill-session", "-t", "=w1")
        assert driver.wait(30) == 1
    assert worker.pane.typed == b""
    assert run("run:status")["error"]["name"] == "WorkerDied"


def test_an_agent_that_exits_is_not_started_again(run, stage):
    with driving(run, "--agent", "sh -c 'echo x >> starts'") as driver:
        assert driver.wait(30) == 1
    assert Path("starts").read_text() == "x\n"


def test_a_missing_agent_is_named(run):
    assert "'nosuch' is not installed" in run.refused("run:drive", "--agent", "nosuch")
