"""The user's hooks."""

import json
from pathlib import Path

from tests.support.runs import BABYSITTER, babysitter, begin

POINTS = "run-start iteration-start iteration-end task-start task-complete breakpoint"


def hook(tier, point, script):
    path = Path(tier, "hooks", f"on-{point}", "hook")
    path.parent.mkdir(parents=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o700)


def test_each_event_fires_once_and_replay_fires_none():
    for point in (*POINTS.split(), "run-complete", "run-fail"):
        hook(".a5c", point, "tee -a fired")
    run = begin("await ctx.task(sh, {'command': 'true'})\nawait ctx.breakpoint('Ship?')\nreturn 3")
    run.settle()
    run.post(run.pending(), {"approved": True})
    assert run.settle()["metadata"]["hookStatus"] == "executed"
    run.settle()
    begin("raise ValueError('no')").settle()
    fired = [json.loads(line) for line in Path("fired").read_text().splitlines()]
    others = [told for told in fired if "iteration" not in told]
    assert [told["hookType"][3:] for told in others] == [
        *("run-start", "task-start", "task-complete", "breakpoint", "run-complete"),
        *("run-start", "run-fail"),
    ]
    assert len(fired) - len(others) == 2 * 5
    assert (others[3]["payload"], others[4]["output"]) == ({"question": "Ship?"}, 3)


def test_the_tiers_run_in_order(home):
    for number, tier in enumerate((".a5c", home / ".config/babysitter", "plugins/babysitter")):
        hook(tier, "run-start", f"echo {number} >> fired")
    begin("return 1")
    assert Path("fired").read_text().split() == ["0", "1", "2"]


def test_a_hook_that_fails_or_hangs_is_reported_and_loses_nothing(monkeypatch):
    monkeypatch.setenv("BABYSITTER_HOOK_TIMEOUT", "700")
    hook(".a5c", "iteration-start", "echo broken; exit 4")
    hook(".a5c", "run-complete", "sleep 99")
    done = babysitter("run:iterate", begin("return 1").folder, "--json")
    assert "exited with 4: broken" in done.stderr and "timed out after 700 ms" in done.stderr
    report = json.loads(done.stdout)
    assert (report["output"], report["metadata"]["hookStatus"]) == (1, "failed")


def test_a_hook_can_answer_its_own_run(monkeypatch):
    monkeypatch.setenv("CLI", str(BABYSITTER))
    ids = """sed 's/.*"runId": "\\([^"]*\\).*"effectId": "\\([^"]*\\).*/\\1 \\2/'"""
    hook(".a5c", "task-start", f'"$CLI" task:post $({ids}) --status ok --value-inline 9')
    run = begin("return await ctx.task(ask)")
    run("run:iterate")
    assert run("run:iterate")["output"] == 9


def test_a_driver_fires_the_iteration_hooks():
    for point in ("on-iteration-start", "on-iteration-end"):
        (script := Path(f".a5c/hooks/{point}/note")).parent.mkdir(parents=True)
        script.write_text("#!/bin/sh\ncat >> fired\n")
        script.chmod(0o700)
    begin("await ctx.task(sh, {'command': 'true'})")("run:drive")
    fired = map(json.loads, Path("fired").read_text().splitlines())
    told = [(each["iteration"], each.get("status")) for each in fired]
    assert told == [(1, None), (1, "waiting"), (2, None), (2, "completed")]
