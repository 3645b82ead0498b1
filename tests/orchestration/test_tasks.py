"""Shell and node tasks, run by `run:iterate`."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.processes import has_ended
from tests.support.runs import begin, write_process
from tests.support.stage import eventually

GATE = "echo x >> started; until [ -e go ]; do sleep 0.05; done"


def task(**body):
    return begin(f"return await ctx.task(sh, {body!r})")


def test_a_task_runs_once_where_the_run_was_created(project, monkeypatch, home):
    (project / "sub").mkdir()
    command = 'echo x >> ../count; printf "%s|" "$PWD" "$A"'
    run = task(command=command, args=["$(id) ;"], cwd="sub", env={"A": "1 2"})
    monkeypatch.chdir(home)
    assert run.text("run:iterate", "--iteration", 3) == (
        "[run:iterate] iteration=3 status=executed action=executed-tasks count=1\n"
    )
    stdout = f"{project}/sub|1 2|$(id) ;|"
    assert run.settle()["output"] == {"success": True, "exitCode": 0, "stdout": stdout}
    assert (project / "count").read_text() == "x\n"


@pytest.mark.parametrize(
    "target",
    ['"$BABYSITTER_OUTPUT_JSON"', "tasks/{id}/result.json", "{run}/tasks/{id}/result.json"],
)
def test_the_value_is_the_json_that_the_task_wrote(target):
    run = begin(f"""
        def build(args, task):
            where = {target!r}.format(id=task.effect_id, run=task.run_dir)
            command = f'cat "$BABYSITTER_INPUT_JSON" > {{where}}'
            return {{"kind": "shell", "shell": {{"command": command}}}}
        return await ctx.task(define_task("copy")(build), {{"n": "é"}})
    """)
    assert run.settle()["output"] == {"n": "é"}
    assert not Path("tasks").exists()


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_a_node_task():
    Path("a.js").write_text("console.log(process.argv.slice(2), process.env.MODE)")
    node = {"entry": "a.js", "args": ["--x"], "env": {"MODE": "fast"}}
    run = begin(f"return await ctx.task(given, {{'kind': 'node', 'node': {node}}})")
    assert run.settle()["output"]["stdout"] == "[ '--x' ] fast\n"


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({"command": "exit 3"}, "exited with 3"),
        ({"command": "true", "cwd": "nowhere"}, "could not be started"),
        ({"command": 'echo { > "$BABYSITTER_OUTPUT_JSON"'}, "not valid JSON"),
        ({"command": "true", "outputSchema": {"required": ["score"]}}, "'score' is a required"),
    ],
)
def test_a_task_that_goes_wrong_is_an_error(body, said):
    assert said in task(**body).settle()["error"]["message"]


def test_a_timed_out_task_leaves_no_children():
    escape = "setsid " if shutil.which("setsid") else ""
    command = f"(sleep 99 & echo $! >> pids); {escape}sleep 99 & echo $! >> pids; wait"
    assert (
        "timed out after 500 ms" in task(command=command, timeout=500).settle()["error"]["message"]
    )
    first, second = Path("pids").read_text().split()
    eventually(lambda: has_ended(first) and has_ended(second))


def test_tasks_run_side_by_side():
    meet = "touch {0}; until [ -e {1} ]; do sleep 0.02; done"
    bodies = [{"command": meet.format(*names), "timeout": 20_000} for names in ("ab", "ba")]
    run = begin(f"return await ctx.parallel.map({bodies}, lambda body: ctx.task(sh, body))")
    assert run.settle()["status"] == "completed"


def test_no_exec_leaves_tasks_to_the_caller():
    run = task(command="touch ran")
    (action,) = run("run:iterate", "--no-exec")["nextActions"]
    run.post(action["effectId"], "mine")
    assert run.settle()["output"] == "mine"
    assert not Path("ran").exists()


def test_an_orphaned_task_is_not_run_twice_at_once():
    run = task(command=GATE)
    with run.start("run:iterate") as first:
        eventually(Path("started").exists)
        first.kill()
    try:
        assert run("run:iterate")["reason"] == "tasks-running-elsewhere"
        assert Path("started").read_text() == "x\n"
    finally:
        Path("go").touch()
    eventually(lambda: run("run:iterate")["status"] == "completed")
    assert Path("started").read_text() == "x\nx\n"


def test_an_orphan_is_ended_at_its_timeout_and_a_task_with_a_runner_is_left_to_it():
    run = task(command=f"echo $$ >> pids; {GATE}", timeout=3_600_000)
    try:
        with run.start("run:iterate") as first:
            try:
                eventually(Path("started").exists)
                (mark,), pid = run.folder.glob("tasks/*/.started"), Path("pids").read_text()
                os.utime(mark, (0, 0))
                assert run("run:iterate")["reason"] == "tasks-running-elsewhere"
            finally:
                first.kill()
        mark.touch()
        run("run:iterate")
        assert not has_ended(pid)
        os.utime(mark, (0, 0))
        run("run:iterate")
        eventually(lambda: has_ended(pid))
    finally:
        Path("go").touch()
    eventually(lambda: run("run:iterate")["status"] == "completed")
    assert Path("started").read_text() == "x\nx\n"


def test_a_running_task_does_not_block_a_post():
    run = task(command=GATE)
    with run.start("run:iterate", stdout=subprocess.DEVNULL):
        try:
            eventually(Path("started").exists)
            run.post(run("task:list")["tasks"][0]["effectId"], "posted")
        finally:
            Path("go").touch()
    assert run.settle()["output"] == "posted"


def test_an_interrupted_iteration_ends_its_tasks_and_leaves_them_pending():
    run = task(command="echo $$ > draft; mv draft pid; sleep 99")
    with run.start("run:iterate") as iteration:
        eventually(Path("pid").exists)
        iteration.terminate()
    assert iteration.returncode == 130
    eventually(lambda: has_ended(Path("pid").read_text()))
    assert run("run:status")["pendingByKind"] == {"shell": 1}


def test_an_agent_task_carries_its_hints_and_its_result_is_checked():
    agent = {"prompt": {"task": "Score."}, "outputSchema": {"type": "integer"}}
    definition = {"kind": "agent", "agent": agent, "labels": ["qa"], "execution": {"model": "m"}}
    run = begin(f"return await ctx.task(given, {json.dumps(definition)})")
    (action,) = run.actions()
    assert (action["label"], action["taskDef"]["execution"]) == ("qa", {"model": "m"})
    words = action["effectId"], "--status", "ok", "--value-inline", '"high"'
    assert "not of type 'integer'" in run.refused("task:post", *words)
    write_process(f"return 2 * await ctx.task(given, {json.dumps(definition)})")
    run.post(action["effectId"], 4)
    assert run.settle()["output"] == 8
