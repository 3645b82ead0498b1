"""Real Claude Code carries a run through the plugin, and does a driven run's tasks."""

import json
import os
import re
import shlex
import subprocess
import threading

import psutil
import pytest

from tests.agents.launch import isolated, past_the_trust_dialog
from tests.agents.model import Reply
from tests.support.command import BABYSIT, Running, babysit
from tests.support.frames import LIMITED, ROOT
from tests.support.runs import BABYSITTER, Flow, begin, driving, write_process
from tests.support.stage import eventually

pytestmark = pytest.mark.agents


def allow_shell(home):
    """The user's own setting: we pass no flag for it."""
    (home / ".claude").mkdir(parents=True, exist_ok=True)
    (home / ".claude/settings.json").write_text('{"permissions": {"allow": ["Bash"]}}')


@pytest.mark.parametrize("install", ["claude", "claude-2.1.100"])
def test_the_plugin_carries_a_run_to_its_proof(install, launch, model, home, repository):
    cleared, _ = isolated(install, home / "dev", model)
    allow_shell(home / "dev")
    for _ in range(2):
        command = [*cleared, BABYSITTER, "harness:install-plugin", "claude-code"]
        subprocess.run(command, check=True, timeout=90)
    write_process(
        """
        await ctx.task(ask, "plan")
        gate = await ctx.breakpoint("Build it?")
        await ctx.task(sh, {"command": "touch built"})
        return [gate["approved"], await ctx.task(ask, "review")]
        """,
        repository / "main.py",
    )
    run = Flow(home / "dev/.a5c/runs/r1")
    drive = "babysitter run:drive r1 --no-wait --json"

    def post(value):
        effect = "$(babysitter task:list r1 --pending | sed -n 's/^- \\([^ ]*\\).*/\\1/p')"
        return f"babysitter task:post r1 {effect} --status ok --value-inline '{value}'"

    def turn(command, words):
        model.will("Working.", command=command)
        return model.will(words)

    create = "babysitter run:create --process-id p --entry main.py --run-id r1"
    turn(f"{create} --harness claude-code && {drive}; {post(1)}; cd /", "Planned.")
    asked = turn(drive, "Build it? Approve or Reject.")
    agent = launch(install)
    with Running("watch", "ao-1") as watch:
        past_the_trust_dialog(watch, agent)
        agent.say("/babysitter:call build the cart")
        assert asked.asked.wait(60)
        watch.expect("ao-1: COMPLETED", 40)
    assert "Never approve for the user" in json.dumps(model.requests[0])
    assert "The run is not finished" in json.dumps(model.requests[2])
    assert (len(model.requests), run("run:status")["pendingByKind"]) == (4, {"breakpoint": 1})

    turn(post('{"approved": true}'), "Approved.")
    turn(f"{drive}; {post(2)}", "Reviewed.")
    turn(drive, "All done. <promise>a guess</promise>")
    model.think = lambda _: Reply(f"<promise>{run('run:status')['completionProof']}</promise>")
    agent.say("Approve")
    eventually(lambda: not list(home.glob("dev/.a5c/state/*.bound")), 90)
    assert len(model.requests) == 11
    assert run("run:iterate")["output"] == [True, 2]


def test_the_skill_gets_its_arguments_and_its_command_works(launch, model, stage, home):
    allow_shell(home / "dev")
    babysit("install-skill", env=os.environ | {"HOME": str(home / "dev")})
    stage.show("ao-2", LIMITED)
    model.will("Looking.", command=f"{BABYSIT} -S {stage.socket} snapshot ao-2")
    answered = model.will("It is at a limit.")
    agent = launch("claude")
    with Running("watch", "ao-1") as watch:
        past_the_trust_dialog(watch, agent)
        agent.say("/babysit snapshot ao-2")
        assert answered.asked.wait(60)
    assert "The user asked for: `snapshot ao-2`" in json.dumps(model.requests[0])
    assert re.search("ao-2 +RATE-LIMITED", json.dumps(model.requests[1]))


def test_yolo_approves_its_own_breakpoints(launch, model, home, repository):
    cleared, _ = isolated("claude", home / "dev", model)
    allow_shell(home / "dev")
    command = [*cleared, BABYSITTER, "harness:install-plugin", "claude-code"]
    subprocess.run(command, check=True, timeout=90)
    write_process("return await ctx.breakpoint('Build it?')", repository / "main.py")
    create = "babysitter run:create --process-id p --entry main.py --run-id r1 --approve-all"
    model.will("Working.", command=f"{create} && babysitter run:drive r1 --no-wait --json")
    answered = model.will("Done.")
    agent = launch("claude")
    with Running("watch", "ao-1") as watch:
        past_the_trust_dialog(watch, agent)
        agent.say("/babysitter:yolo build the cart")
        assert answered.asked.wait(60)
    assert "`build the cart`" in json.dumps(model.requests[0])
    assert "--harness claude-code --approve-all" in json.dumps(model.requests[0])
    assert Flow(home / "dev/.a5c/runs/r1")("run:iterate")["output"]["approved"]


def test_the_repository_is_a_marketplace(model, home):
    cleared, _ = isolated("claude", home / "dev", model)
    for words in (("marketplace", "add", ROOT), ("install", "babysitter@babysit")):
        subprocess.run([*cleared, "claude", "plugin", *words], check=True, timeout=90)
    assert list(home.glob("dev/.claude/plugins/cache/babysit/babysitter/*/commands/call.md"))


def test_two_workers_finish_across_a_kill_of_their_driver(
    stage, model, home, repository, configure, monkeypatch
):
    configure()
    monkeypatch.chdir(repository)
    cleared, arguments = isolated("claude", home / "dev", model)
    allow_shell(home / "dev")
    hold, briefs = threading.Event(), []

    def think(request):
        last = json.dumps([m for m in request["messages"] if m["role"] == "user"][-1])
        if not (wanted := re.search(r"task: Job (\d).*?as JSON to (\S+)", last)):
            return Reply("Written.")
        briefs.append(wanted[1])
        return Reply("Working.", command=f"echo {wanted[1]} > {wanted[2]}", hold=hold)

    model.think = think
    run = begin("""
        jobs = [{"kind": "agent", "agent": {"prompt": f"Job {n}"}} for n in (1, 2)]
        return await ctx.parallel.map(jobs, lambda job: ctx.task(given, job))
    """)
    words = "run:drive", "--agent", shlex.join([*map(str, cleared), "claude", *arguments])
    words += ("--worktrees",)
    with run.start(*words, stdin=subprocess.DEVNULL) as first:
        try:
            eventually(lambda: len(briefs) == 2, 90)
        finally:
            first.kill()
    panes = stage.tmux("list-panes", "-aF", "#{pane_pid}")
    assert len(panes.split()) == 2
    with run.start(*words, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as second:
        try:
            assert all(b"WORKING" in second.stderr.readline() for _ in range(2))
            assert stage.tmux("list-panes", "-aF", "#{pane_pid}") == panes
            hold.set()
            assert second.wait(60) == 0
        finally:
            second.kill()
    assert sorted(briefs) == ["1", "2"]
    assert run("run:iterate")["output"] == [1, 2]
    assert stage.tmux("list-panes", "-a", check=False) == ""


@pytest.fixture
def drive(stage, model, home, repository, configure, monkeypatch):
    """The words that drive a run with real Claude Code, whose model runs a brief's `do:` line."""
    configure()
    monkeypatch.chdir(repository)
    cleared, arguments = isolated("claude", home / "dev", model)
    allow_shell(home / "dev")

    def think(request):
        last = [m for m in request["messages"] if m["role"] == "user"][-1]["content"]
        text = last if isinstance(last, str) else "\n".join(part.get("text", "") for part in last)
        if not (wanted := re.search(r"^do: ([^\n]*).*?as JSON to (\S+)", text, re.S | re.M)):
            return Reply("Written.")
        return Reply("Working.", command=f"{wanted[1]}; echo 1 > {wanted[2]}")

    model.think = think
    return "run:drive", "--agent", shlex.join([*map(str, cleared), "claude", *arguments])


@pytest.mark.parametrize("how", [(), ("--worktrees",)], ids=["in turn", "in worktrees"])
def test_two_parallel_tasks_edit_one_file(how, drive, repository, stage):
    (repository / "list").write_text("".join(f"{n}\n" for n in range(20)))
    edits = [f"sed s/^{n}$/edited/ list > new{n}; sleep 3; mv new{n} list" for n in (2, 17)]
    run = begin(f"await ctx.parallel.map({edits}, lambda edit: ctx.task(job, edit))")
    with driving(run, *drive[1:], *how) as driver:
        assert driver.wait(150) == 0
    assert (repository / "list").read_text().count("edited") == 2
    assert stage.tmux("list-panes", "-a", check=False) == ""


def test_a_failed_run_is_retried_and_then_cancelled(drive, repository, stage, model):
    run = begin("""
        await ctx.task(job, "echo x >> ran")
        await ctx.task(sh, {"command": "cat mended"})
        task = {"kind": "agent", "agent": {"prompt": {"do": "touch began; tail -f cart.py"}}}
        await ctx.task(given, task | {"execution": {"model": "claude-haiku-4-5"}})
    """)
    with driving(run, *drive[1:]) as driver:
        assert driver.wait(90) == 1
    (repository / "mended").touch()
    run("run:retry")
    with driving(run, *drive[1:]) as driver:
        eventually((repository / "began").exists, 90)
        assert [worker["state"] for worker in run("run:status")["workers"]] == ["WORKING"]
        run("run:cancel")
        assert stage.tmux("list-panes", "-a", check=False) == ""
        assert driver.wait(20) == 1
    assert (repository / "ran").read_text() == "x\n"
    assert model.requests[-1]["model"] == "claude-haiku-4-5"
    left = {"name": "tail", "cwd": str(repository)}
    eventually(lambda: all(each.info != left for each in psutil.process_iter(list(left))))
