"""A process gets the same answers each time, or is stopped."""

import random
from pathlib import Path

import pytest

from monitor.orchestration.engine.replay import Scope
from tests.support.runs import Flow, begin, write_process


def test_waiting_is_not_seen_by_except_or_finally():
    run = begin("""
        try:
            return await ctx.task(ask)
        except BaseException:
            return "caught"
        finally:
            open("finally", "w").close()
    """)
    effect = run.pending()
    assert run.pending() == effect
    assert "completionProof" not in run("run:status")
    assert not Path("finally").exists()
    run.post(effect, 7)
    assert run("run:iterate")["output"] == 7
    assert Path("finally").exists()


@pytest.mark.parametrize("pick", [0, -1])
def test_branches_of_several_steps_keep_their_own_results(pick):
    run = begin("""
        async def branch(name):
            first = await ctx.task(ask, name + "1")
            inner = await ctx.parallel.map("xy", lambda end: ctx.task(ask, name + end))
            return [first, *inner]
        return [await ctx.parallel.map("ab", branch), await ctx.parallel.all([])]
    """)
    while actions := (report := run("run:iterate"))["nextActions"]:
        run.post(actions[pick]["effectId"], actions[pick]["taskDef"]["inputs"].upper())
    assert report["output"] == [[["A1", "AX", "AY"], ["B1", "BX", "BY"]], []]


def test_no_two_steps_share_an_id():
    def walk(scope, depth):
        for _ in range(chance.randrange(4)):
            if depth < 5 and chance.random() < 0.5:
                for branch in [scope.branch() for _ in range(chance.randrange(4))]:
                    yield from walk(branch, depth + 1)
            else:
                yield scope.step()

    chance = random.Random(1)
    for _ in range(500):
        steps = list(walk(Scope(), 0))
        assert len(set(steps)) == len(steps)


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ("await ctx.task(other)\nreturn await ctx.task(ask, 1)", "was ask, and the process now"),
        ("await ctx.task(ask, 0)\nreturn await ctx.task(ask, 1)", "has other arguments"),
        ("return 'nothing'", "no longer reaches"),
        ("try:\n    await ctx.task(other)\nexcept BaseException:\n    return 1", "was ask"),
    ],
)
def test_a_changed_step_stops_the_run_until_the_code_is_restored(edit, said):
    run = begin("return await ctx.task(ask, 1)")
    run.post(run.pending(), "kept")
    write_process(edit)
    refusal = run.refused("run:iterate")
    assert refusal.startswith("REPLAY_DIVERGED") and "S000001" in refusal and said in refusal
    write_process("ctx.log('new')\nreturn [await ctx.task(ask, 1), 'later edits are fine']")
    assert run("run:iterate")["output"] == ["kept", "later edits are fine"]


def test_the_clock_and_the_log_replay_exactly():
    run = begin("""
        now = ctx.now().isoformat()
        ctx.log("at", {"n": 1})
        return [now, await ctx.task(ask, now)]
    """)
    (action,) = run.actions()
    run.post(run.pending(), action["taskDef"]["inputs"])
    first, second = run("run:iterate")["output"]
    assert first == second
    assert [event["data"]["message"] for event in run.events("PROCESS_LOG")] == ['at {"n": 1}']


def test_a_new_log_line_does_not_move_the_clock():
    run = begin(body := "await ctx.task(ask, ctx.now().isoformat())")
    effect = run.pending()
    write_process(f"ctx.log('new')\n{body}")
    assert run.pending() == effect


def test_a_sleep_ends_when_its_time_has_come():
    run = begin("""
        await ctx.sleep_until("2020-01-01T00:00:00Z")
        await ctx.sleep_until(4102444800000)
    """)
    report = run("run:iterate")
    assert (report["reason"], report["until"]) == ("sleep-waiting", 4102444800000)
    assert len(run.events("EFFECT_RESOLVED")) == 1


def test_a_pending_sleep_is_resolved_by_a_later_iteration():
    run = begin("await ctx.sleep_until(ctx.now().timestamp() * 1000 + 400)\nreturn 'woke'")
    while (report := run("run:iterate"))["status"] == "waiting":
        pass
    assert report["output"] == "woke"
    assert len(run.events("EFFECT_REQUESTED")) == 1


@pytest.mark.parametrize("ending", ["return 1", "raise ValueError('no')"])
def test_a_finished_run_is_not_added_to(ending):
    run = begin(ending)
    first, events = run("run:iterate"), run.events()
    assert run("run:iterate") == first
    assert run.events() == events


def test_what_a_process_prints_stays_out_of_the_json():
    run = begin("import os\nprint('hello')\nos.system('echo there')\nreturn 1")
    assert run("run:iterate")["status"] == "completed"


def test_a_task_error_can_be_caught_and_otherwise_fails_the_run():
    run = begin("""
        try:
            await ctx.task(ask)
        except TaskFailed as error:
            await ctx.task(other, [error.name, error.message])
    """)
    Path("error.json").write_text('{"name": "BuildError", "message": "no compiler"}')
    failure = "--status", "error", "--error", "error.json"
    run("task:post", run.pending(), *failure)
    (action,) = run.actions()
    assert action["taskDef"]["inputs"] == ["BuildError", "no compiler"]
    run("task:post", action["effectId"], *failure)
    report = run("run:iterate")
    assert (report["status"], report["error"]["message"]) == ("failed", "no compiler")
    assert "completionProof" not in report


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return (", "main.py:8: SyntaxError"),
        ("import asyncio\nawait asyncio.gather(ctx.task(ask), ctx.task(ask))", "use asyncio"),
        ("import asyncio\nawait asyncio.sleep(1)", "use asyncio"),
        ("await ctx.task(ask, {1, 2})", "main.py:8: a set is not a JSON value"),
        ("await ctx.task(given, {'kind': 'shell'})", "needs `shell.command`"),
        (
            "await ctx.task(given, dict(kind='node', entry='a', io={'inputJsonPath': '..'}))",
            "inside",
        ),
        ("await ctx.sleep_until('2030-01-01')", "needs a zone"),
        ("await ctx.task(given, {'kind': 'x', 'retry': {'times': 3}})", "`retry` is a number"),
        ("await ctx.task(given, {'kind': 'agent', 'timeout': '5m'})", "number of milliseconds"),
        ("return float('nan')", "nan is not a JSON number"),
    ],
)
def test_a_faulty_process_is_explained_and_can_be_mended(body, said):
    run = begin(body)
    assert said in run.refused("run:iterate")
    write_process("return 1")
    assert run("run:iterate")["status"] == "completed"


def test_an_import_error_names_its_file_and_line():
    Path("main.py").write_text("import helper\n")
    Path("helper.py").write_text("\nimport no_such_module\n")
    run = Flow.create("--process-id", "p", "--entry", "main.py")
    assert "helper.py:2: ModuleNotFoundError" in run.refused("run:iterate")
