"""`run:drive` with a staged worker in real tmux."""

import re
import signal
from pathlib import Path

import pytest

from monitor.orchestration.drive.sessions import with_model
from tests.support.frames import DONE, PERMISSION
from tests.support.runs import Flow, begin, driving, logged
from tests.support.stage import Listener, eventually

SCORE = {"kind": "agent", "agent": {"prompt": "Score it.", "outputSchema": {"type": "integer"}}}


@pytest.fixture
def worker(stage, configure):
    configure("poll: 0.2s")
    return Listener(stage.show("w1"))


@pytest.fixture
def run():
    return begin(f"return await ctx.task(given, {SCORE})")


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


def gone(stage):
    return stage.tmux("list-panes", "-a", check=False) == ""


def test_tasks_in_one_folder_take_turns_across_runs_too(briefs):
    edit = "n=$(cat count); sleep 0.5; echo $((n + 1)) > count"
    Path("count").write_text("0")
    first = begin(f"await ctx.parallel.map('ab', lambda _: ctx.task(job, {edit!r}))")
    second = Flow.create("--process-id", "p", "--entry", "main.py")
    with driving(first, "--agent=claude") as other:
        second("run:drive", "--agent=claude")
        assert other.wait(60) == 0
    assert Path("count").read_text() == "4\n"


def test_a_worker_keeps_its_folder_when_its_driver_is_gone(briefs):
    first = begin("await ctx.task(job, 'sleep 60')")
    with driving(first, "--agent=claude"):
        eventually(briefs)
    second = begin("await ctx.task(job, 'true')")
    with driving(second, "--agent=claude") as driver:
        logged(f"the run {first.folder.name} has an agent in")
        first("run:cancel")
        assert driver.wait(30) == 0


def test_a_task_whose_tmux_server_was_lost_is_begun_again(briefs, stage):
    run = begin("return await ctx.task(job, 'test -e began || { touch began; sleep 60; }')")
    with driving(run, "--agent=claude"):
        eventually(Path("began").exists)
    stage.close()
    assert run("run:drive", "--agent=claude")["output"] == 1
    assert ["was cut off" in brief["text"] for brief in briefs()] == [False, True]


def test_a_timeout_closes_the_session(briefs, stage):
    task = {"kind": "agent", "agent": {"prompt": {"do": "sleep 60"}, "timeout": 1500}}
    run = begin(f"await ctx.task(given, {task})")
    error = run("run:drive", "--agent=claude", code=1)["error"]
    assert error["message"] == "given timed out after 1500 ms"
    assert gone(stage)


def test_an_interrupt_and_the_status_name_the_worker_and_a_cancel_closes_it(briefs, stage, home):
    run = begin("""
        await ctx.parallel.all([ctx.task(job, 'sleep 60'), ctx.task(sh, {'command': 'sleep 60'})])
    """)
    with driving(run, "--agent=claude") as driver:
        logged("WORKING")
        driver.send_signal(signal.SIGINT)
        assert driver.wait(20) == 130
    (worker,) = run("run:status")["workers"]
    assert (worker["label"], worker["state"]) == ("job", "WORKING")
    assert f"job: {worker['worker']} is WORKING" in run.text("run:status")
    said = f"to be done again: sh. Still running: job in {worker['worker']} (WORKING)"
    assert said in (home / "log").read_text()
    assert run("run:cancel")["notes"] == [f"Closed {worker['worker']}."]
    assert gone(stage)


def test_a_cancel_leaves_the_users_own_worker_alone(run, worker, stage):
    with driving(run, "--worker", "w1") as driver:
        logged("w1: WORKING")
        assert "w1 is your own worker" in run.text("run:cancel")
        assert driver.wait(20) == 1
    assert not gone(stage)


def test_every_part_of_a_task_is_in_its_brief(briefs):
    skill = {"name": "lint", "prompt": {"role": "R1"}, "outputSchema": {"type": "integer"}}
    agent = {"name": "A1", "skills": ["S1"], "prompt": "P1", "context": "C1" * 15_000}
    run = begin(f"""
        make = lambda task: define_task(task["kind"])(lambda args, _: task)
        await ctx.task(make({{"kind": "skill", "skill": {skill}, "description": "D1"}}), "G1")
        hints = {{"execution": {{"model": "opus"}}, "io": {{"outputs": ["O1"]}}}}
        await ctx.task(make({{"kind": "orchestrator_task", "agent": {agent}}} | hints), ["G2"])
    """)
    run("run:drive", "--agent", "claude --model=haiku --verbose")
    first, second = briefs()
    for part in ("skill named lint", "role: R1", '"integer"', "D1", "arguments: G1"):
        assert part in first["text"]
    for part in ("agent named A1", "S1", "task: P1", agent["context"], "O1", "G2"):
        assert part in second["text"]
    assert first["words"] == ["--model=haiku", "--verbose"]
    assert second["words"] == ["--model", "opus", "--verbose"]


@pytest.mark.parametrize(
    ("command", "model", "started"),
    [
        ("env A=codex codex -m x exec", "gpt-6", "env A=codex codex --model gpt-6 exec"),
        ("codex", "claude-opus-5", None),
        ("claude", "--dangerously-skip-permissions", None),
        ("my-agent", "opus", None),
    ],
)
def test_how_a_model_is_given(command, model, started, catalog):
    assert with_model(command.split(), model, catalog) == (started and started.split())
