"""`run:drive`, without workers."""

import subprocess
from pathlib import Path

from tests.support.runs import BABYSITTER, babysitter, begin
from tests.support.stage import eventually

QUIET = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}


def test_a_process_is_started_once_however_many_steps_it_has():
    run = begin("""
        open("starts", "a").write("x")
        for n in range(5):
            await ctx.task(sh, {"command": "true"})
        await ctx.sleep_until(ctx.now().timestamp() * 1000 + 200)
        return "done"
    """)
    assert run("run:drive")["output"] == "done"
    assert Path("starts").read_text() == "x"


def test_jobs_bounds_the_tasks_at_once():
    body = {"command": "mkdir -p on/$$; ls on | wc -l >> seen; sleep 0.2; rmdir on/$$"}
    run = begin(f"await ctx.parallel.map(range(6), lambda n: ctx.task(sh, {body}))")
    run("run:drive", "--jobs", 2)
    assert max(map(int, Path("seen").read_text().split())) == 2


def test_what_it_cannot_do_goes_to_the_caller():
    run = begin("await ctx.task(given, {'kind': 'teleport'})\nawait ctx.breakpoint('Go?')")
    (action,) = run("run:drive", code=3)["nextActions"]
    run.post(action["effectId"], None)
    assert run("run:drive", "--no-wait", code=3)["reason"] == "breakpoint-waiting"


def test_a_breakpoint_alerts_with_the_command_that_answers_it(monkeypatch):
    monkeypatch.setenv("PATH", str(BABYSITTER.parent), prepend=":")
    run = begin("return await ctx.breakpoint('Ship?')")
    with run.start("run:drive", stderr=subprocess.PIPE, text=True, **QUIET) as driver:
        try:
            alert = next(line for line in driver.stderr if line.startswith("[NOTIFY]"))
            assert "BREAKPOINT — Ship?" in alert
            assert "already being driven" in run.refused("run:drive")
            command = alert.partition("Answer true or false: ")[2]
            subprocess.run(command, shell=True, check=True)
            assert driver.wait(20) == 0
        finally:
            driver.kill()


def test_a_failed_run_alerts_once():
    run = begin("raise ValueError('no cart')")
    assert "FAILED — no cart" in babysitter("run:iterate", run.folder).stderr
    assert babysitter("run:iterate", run.folder).stderr == ""
    assert "[NOTIFY]" in babysitter("run:drive", run.folder, code=1).stderr


def test_a_killed_driver_resumes_where_it_was():
    run = begin("await ctx.task(sh, {'command': 'echo x >> ran'})\nawait ctx.breakpoint('Go?')")
    with run.start("run:drive", **QUIET) as driver:
        eventually(lambda: len(run.events()) == 4)
        driver.kill()
    run.post(run.pending(), {"approved": True})
    assert run("run:drive")["status"] == "completed"
    assert Path("ran").read_text() == "x\n"


def test_only_a_typed_word_answers_a_breakpoint(stage):
    run = begin("""
        await ctx.task(sh, {"command": "until [ -e go ]; do sleep 0.05; done"})
        return await ctx.breakpoint("Ship?")
    """)
    stage.start("me", BABYSITTER, "run:drive", run.folder)

    def enter(text, until):
        stage.tmux("send-keys", "-t", "=me:", text, "Enter")
        eventually(until)

    def asked(times):
        return lambda: stage.screen("me").count("Type approve or reject") == times

    enter("approve", lambda: "approve" in stage.screen("me"))
    Path("go").touch()
    eventually(asked(1))
    enter("", asked(2))
    enter("y", asked(3))
    enter("Reject too slow", lambda: run("run:status")["state"] == "completed")
    output = run("run:iterate")["output"]
    assert (output["approved"], output["feedback"]) == (False, "too slow")
