"""`run:retry`, a task's own `retry`, and edits under a running driver."""

from datetime import datetime
from pathlib import Path

import pytest

from tests.support.runs import begin, driving, files, logged, write_process
from tests.support.stage import eventually

STEP = (
    """step = lambda name: ctx.task(sh, {"command": f"echo {name} >> ran; test ! -e {name}"})\n"""
)


def failed(body, *broken):
    """A run that has failed, in which `step(NAME)` fails while the file NAME exists."""
    for name in broken:
        Path(name).touch()
    run = begin(STEP + body)
    run("run:drive", code=1)
    ran()
    return run


def ran():
    names = Path("ran").read_text().split() if Path("ran").exists() else []
    Path("ran").unlink(missing_ok=True)
    return "".join(names)


def retried(run, *mended, words=(), code=0):
    """The steps that a retry runs."""
    for name in mended:
        Path(name).unlink()
    before = files(run.folder / "journal")
    run("run:retry", *words)
    run("run:drive", code=code)
    run("run:rebuild-state")
    assert before.items() < files(run.folder / "journal").items()
    keys = [event["data"]["invocationKey"] for event in run.events("EFFECT_REQUESTED")]
    assert len(set(keys)) == len(keys)
    return ran()


def test_it_goes_on_from_the_failure_as_often_as_it_takes():
    run = failed("for name in 'abc': await step(name)", "b")
    assert run("run:retry", "--dry-run")["state"] == "failed"
    assert retried(run, code=1) == "b"
    assert retried(run, "b") == "bc"
    assert "Only a failed run" in run.refused("run:retry")


@pytest.mark.parametrize("limit", [None, 1])
def test_every_failed_branch_is_done_again_and_no_other(limit):
    body = f"""
async def branch(names):
    for name in names: await step(name)
await ctx.parallel.map(["ab", "cd", "ef", "gh"], branch, max_concurrency={limit})
await step("z")"""
    assert sorted(retried(failed(body, "a", "f"), "a", "f")) == list("abfz")


def test_a_failure_that_was_dealt_with_stays():
    body = "try: await step('a')\nexcept TaskFailed: await step('b')\nawait step('c')"
    assert retried(failed(body, "a", "c"), "a", "c") == "c"


def test_a_failure_that_the_process_put_in_its_own_words():
    body = "try: await step('a')\nexcept TaskFailed: raise ValueError('no') from None"
    assert retried(failed(body, "a"), "a") == "a"


def test_a_handler_runs_again_only_if_the_task_fails_again():
    body = "try: await step('a')\nexcept TaskFailed:\n  await step('u'); await step('v'); raise\n"
    run = failed(body + "await step('z')", "a")
    assert retried(run, code=1) == "auv"
    assert retried(run, "a") == "az"


def test_work_done_before_a_failure_was_raised_is_kept():
    body = """
try: error = await step('a') and None
except TaskFailed as caught: error = caught
await step('b')
if error: raise error
await step('c')"""
    assert retried(failed(body, "a"), "a") == "ac"


def test_a_typo_is_mended():
    run = failed("await step('a'); await stpe('b')")
    assert "NameError" in run.refused("run:retry")
    write_process(STEP + "await step('x'); await step('b')")
    assert "REPLAY_DIVERGED" in (said := run.refused("run:retry"))
    assert "--redo" in said
    write_process(STEP + "await step('a'); await step('b')")
    assert retried(run) == "b"


def test_the_failed_task_itself_is_mended():
    run = failed("await step('a'); await step('b')", "b")
    write_process(STEP + "await step('a'); await step('x'); await step('y')")
    assert retried(run) == "xy"


def test_a_finished_task_is_done_again_on_request_with_all_after_it():
    run = failed("for name in 'abc': await step(name)\nassert __import__('os').path.exists('ok')")
    second = run("task:list")["tasks"][1]["effectId"]
    Path("ok").touch()
    assert retried(run, words=("--redo", second)) == "bc"


def test_a_rejected_breakpoint_is_asked_again():
    run = begin("assert (await ctx.breakpoint('Go?'))['approved']")
    assert run.answer_all({"approved": False})["status"] == "failed"
    run("run:retry")
    assert run.answer_all({"approved": True})["status"] == "completed"


def test_each_failure_is_told():
    run = failed("await step('a')", "a")
    run("run:retry")
    run("run:drive", code=1)
    assert len(list(run.folder.glob("state/notified/failed*"))) == 2


def flaky(passes_at, retry):
    shell = {"command": f"echo x >> ran; test $(wc -l < ran) -ge {passes_at}"}
    task = {"kind": "shell", "shell": shell, "retry": retry}
    return begin(f"await ctx.task(given, {task})")


def test_attempts_have_growing_gaps():
    run = flaky(3, {"attempts": 3, "delay": 100, "factor": 3})
    run("run:drive")
    tasks = run("task:list")["tasks"]
    assert [task["kind"] for task in tasks] == ["shell", "sleep", "shell", "sleep", "shell"]
    for before, gap, wanted in zip(tasks[::2], tasks[1::2], (100, 300), strict=False):
        ended = datetime.fromisoformat(before["resolvedAt"]).timestamp() * 1000
        assert (
            f'"targetEpochMs": {round(ended) + wanted}'
            in (run.folder / gap["taskDefRef"]).read_text()
        )


def test_attempts_run_out_and_a_retry_gives_as_many_again():
    run = flaky(4, {"attempts": 2, "delay": 0})
    assert run.settle()["status"] == "failed"
    assert retried(run) == "xxxx"


WAITING = "await ctx.task(sh, {'command': 'touch began; until [ -e go ]; do sleep 0.05; done'})\n"


def test_edits_take_effect_under_a_driver():
    Path("helper.py").write_text("word = 'old'")
    run = begin(f"import helper\n{WAITING}return ['old', helper.word]")
    with driving(run) as driver:
        eventually(Path("began").exists)
        Path("helper.py").write_text("word = 'new'")
        write_process(f"import helper\n{WAITING}return ['new', helper.word]")
        Path("go").touch()
        assert driver.wait(20) == 0
    assert run("run:iterate")["output"] == ["new", "new"]


def test_a_faulty_edit_costs_no_running_task():
    body = f"async def slow():\n  {WAITING}await ctx.parallel.all([slow, ctx.task(ask)])\nreturn "
    run = begin(body + "1")
    with driving(run) as driver:
        eventually(Path("began").exists)
        (action,) = run.actions()
        write_process(body + "(")
        run.post(action["effectId"], 1)
        logged("SyntaxError")
        write_process(body + "2")
        Path("go").touch()
        assert driver.wait(20) == 0
    assert run("run:iterate")["output"] == 2
