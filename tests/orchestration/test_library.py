"""The process library, and the processes that it comes with."""

import json
import subprocess
from pathlib import Path

from tests.support.runs import Flow, answer

DONE = {"summary": "Done."}


def listed():
    return {found["name"]: found["source"] for found in answer("process-library:list")["processes"]}


def bundled(name, **inputs):
    Path("inputs.json").write_text(json.dumps(inputs))
    return Flow.create("--process-id", name, "--entry", name, "--inputs", "inputs.json")


def test_with_nothing_bound_there_are_three_and_nothing_is_written(home):
    assert answer("process-library:active")["bindingScope"] == "bundled"
    assert listed() == dict.fromkeys(("green_pr", "plan_build", "tdd"), "bundled")
    assert not (home / ".a5c").exists()


def test_the_order_of_discovery(home):
    roots = {
        "project": ".a5c/processes",
        "library": "lib",
        "plugin": home / ".claude/skills/a/process",
    }
    for root in roots.values():
        Path(root).mkdir(parents=True)
        Path(root, "tdd.js").write_text("export async function process() {}")
    answer("process-library:use", "lib")
    for source, root in roots.items():
        assert listed()["tdd"] == source
        Path(root, "tdd.js").unlink()


def test_a_git_repository_is_bound(repository):
    (repository / "library/ops").mkdir(parents=True)
    (repository / "library/ops/ship.py").write_text("async def process(inputs, ctx): return 1")
    subprocess.run("git add . && git commit -qm Add", shell=True, cwd=repository, check=True)
    bound = answer("process-library:use", f"file://{repository}", "--ref", "fix/cart")["binding"]
    assert "git fetch failed" in answer("process-library:use", "file:///nowhere", code=1)["message"]
    assert answer("process-library:active")["binding"] == bound
    assert bundled("ops/ship").settle()["output"] == 1
    assert answer("process-library:use")["bindingScope"] == "bundled"


def test_tdd_goes_on_until_green():
    run = bundled("tdd", feature="coupons", test="test -e green")
    assert run.answer_all(DONE, DONE)["nextActions"][0]["label"] == "Fix 2"
    Path("green").touch()
    assert run.answer_all(DONE)["output"] == {"success": True, "rounds": 2}


def test_a_rejected_plan_is_redone():
    run = bundled("plan_build", goal="coupons")
    (action,) = run.answer_all(DONE, {"approved": False, "feedback": "Smaller"})["nextActions"]
    assert action["taskDef"]["agent"]["prompt"]["rejected"]["feedback"] == "Smaller"
    assert run.answer_all(DONE, {"approved": True}, DONE)["output"]["success"]


def test_a_pull_request_that_stays_red_fails_the_run(project, monkeypatch):
    Path("gh").write_text('#!/bin/sh\necho "$@"; exit 1')
    Path("gh").chmod(0o700)
    monkeypatch.setenv("PATH", str(project), prepend=":")
    run = bundled("green_pr", pr=12, rounds=1)
    (action,) = run.settle()["nextActions"]
    assert action["taskDef"]["inputs"]["failure"]["stdout"] == "pr checks --watch -- 12\n"
    assert run.answer_all(DONE)["error"]["name"] == "StillFailing"


def test_the_flags_of_the_sdk(repository, home):
    state = "--state-dir", home / "state"
    cloned = answer("process-library:clone", "--repo", f"file://{repository}", *state)
    assert "exists" in answer("process-library:clone", "--repo=x", *state, code=1)["message"]
    subprocess.run("git commit -qm More --allow-empty", shell=True, cwd=repository, check=True)
    assert answer("process-library:update", *state)["revision"] != cloned["revision"]
    assert answer("process-library:active", *state)["binding"]["dir"] == cloned["dir"]
    answer("process-library:use", "--dir", repository, "--run-id=r", *state)
    answer("process-library:use", "--dir", home, "--session-id=s", *state)
    for words, scope in (("--run-id=r", "run"), ("--run-id=other", "session")):
        found = answer("process-library:active", words, "--session-id=s", *state)
        assert (found["bindingScope"], found["bindingKey"]) == (scope, scope[0])
    assert answer("process-library:active")["bindingScope"] == "bundled"
