"""The JavaScript SDK reads our runs."""

import json
import subprocess

import pytest

from tests.support.runs import SDK, begin

pytestmark = pytest.mark.agents


def sdk(*words):
    done = subprocess.run([SDK, *words, "--json"], capture_output=True, check=True, timeout=60)
    return json.loads(done.stdout)


def test_the_sdk_reads_our_run_and_posts_to_it(home, monkeypatch):
    monkeypatch.chdir(home)
    run = begin("""
        ctx.log("é", ctx.now())
        await ctx.task(sh, {"command": "echo 1.0"})
        return await ctx.parallel.all([ctx.task(ask), ctx.breakpoint("Ship?")])
    """)

    def compare():
        ours, theirs = run("run:status"), sdk("run:status", run.folder)
        for key in ("state", "pendingByKind", "completionProof"):
            assert ours.get(key) == theirs[key]
        for command, listed, key in (
            ("run:events", "events", "type"),
            ("task:list", "tasks", "status"),
        ):
            ours, theirs = run(command)[listed], sdk(command, run.folder)[listed]
            assert sorted(row[key] for row in ours) == sorted(row[key] for row in theirs)

    compare()
    actions = run.settle()["nextActions"]
    compare()
    (home / "yes.json").write_text('{"approved": true}')
    for action in actions:
        sdk(
            "task:post",
            run.folder,
            action["effectId"],
            "--status",
            "ok",
            "--value",
            home / "yes.json",
        )
    assert run.settle()["output"] == [{"approved": True}] * 2
    compare()
