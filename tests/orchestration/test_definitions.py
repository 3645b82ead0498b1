"""Definitions as people write them: what is let through, and what decides success."""

import json
from pathlib import Path

import pytest

from monitor.orchestration.tasks.schemas import misfit
from tests.support.runs import begin


def of(task):
    return begin(f"return await ctx.task(given, {task})")


@pytest.mark.parametrize(
    "task",
    [
        {"kind": "agent", "agent": {}},
        {"kind": "agent", "agent": {"prompt": ""}, "io": {"inputs": {"a": "string"}, "x": [1]}},
        {"kind": "skill", "io": "none"},
        {"kind": "node", "title": "Done by the caller"},
    ],
)
def test_a_task_for_the_caller_needs_only_a_kind(task):
    run = of(task)
    run.post(run("run:iterate", "--no-exec")["nextActions"][0]["effectId"], 1)
    assert run.settle()["output"] == 1


def test_a_node_task_with_no_entry_is_never_run():
    run = of({"kind": "node"})
    assert "needs `node.entry`" in run.refused("run:iterate")
    run("run:iterate", "--no-exec")
    assert run.settle()["error"]["name"] == "StartError"


@pytest.mark.parametrize(
    ("schema", "fits", "does_not"),
    [
        ({"properties": {"a": {"type": "any"}, "b": {"type": "string"}}}, {"a": 1}, {"b": 1}),
        ({"properties": {"a": "string", "b": "the total"}}, {"a": "x", "b": 1}, {"a": 1}),
        ({"properties": {"a": {"type": "array", "required": True}}}, {"a": []}, {"a": 1}),
        ({"type": "array", "items": [{"type": "string"}]}, ["a", 1], [1]),
        ({"type": "string", "nullable": True}, None, 1),
        ({"type": {"type": "string"}, "required": ["a"]}, {"a": 1}, {}),
    ],
)
def test_what_is_not_json_schema_is_passed_over(schema, fits, does_not):
    assert misfit(fits, schema) is None
    assert "does not fit" in misfit(does_not, schema)


@pytest.mark.parametrize(("code", "state"), [(0, "failed"), (3, "completed"), (4, "failed")])
@pytest.mark.parametrize("how", ["run", "ok", "error"])
def test_the_expected_exit_code_decides(how, code, state):
    run = of({"kind": "shell", "command": f"exit {code}", "expectedExitCode": 3})
    if how != "run":
        (action,) = run("run:iterate", "--no-exec")["nextActions"]
        given = "--value=-" if how == "ok" else "--error=-"
        value = json.dumps({"exitCode": code})
        run("task:post", action["effectId"], f"--status={how}", given, input=value)
    assert run.settle()["status"] == state


def test_output_that_is_cut_says_so():
    value = of({"kind": "shell", "shell": {"command": "seq 300000"}}).settle()["output"]
    assert value["stdoutTruncated"]
    assert Path(value["stdoutPath"]).read_text().split() == list(map(str, range(1, 300001)))


def test_branches_replay_in_the_order_in_which_they_finished():
    run = begin("""
        order = []
        async def branch(n):
            order.append(await ctx.task(ask, n))
        await ctx.parallel.map([1, 2], branch)
        return [order, await ctx.task(ask, order), ctx.artifacts_dir]
    """)
    for action in reversed(run.actions()):
        run.post(action["effectId"], action["taskDef"]["inputs"])
    assert run.answer_all(0)["output"] == [[2, 1], 0, str(run.folder / "artifacts")]
