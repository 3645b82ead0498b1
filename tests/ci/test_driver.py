"""DRIVER mode and `pr`, with the real gh, real git worktrees and real tmux."""

import os

import pytest

from monitor.ci import policy
from tests.ci.conftest import URL, git
from tests.support.command import Running, babysit
from tests.support.frames import DONE, PERMISSION, WORKING, claude
from tests.support.stage import Listener, eventually


@pytest.fixture
def agent(stage, worktree, configure):
    configure("driver: {enabled: true}")
    return Listener(stage.show("ao-1", folder=worktree))


def poll(watch, times=1, after=61):
    """Let a CI poll, and any delivery that follows from it, run to its end."""
    for _ in range(times):
        watch.clock.awake += after
        eventually(lambda: not watch.supervisor.step().unconfirmed)


def finish_turn(agent, watch):
    agent.pane.paint(DONE)
    watch.step()


def push(worktree, github, log=None):
    git(worktree, "commit", "--allow-empty", "-m", "Try again")
    github.commit, github.job = git(worktree, "rev-parse", "HEAD"), github.job + 1
    github.log = github.saved(log) if log else github.log


def test_failure_second_poll_one_message_then_silence(agent, github, configure, home):
    configure("driver: {poll: 0.5s}")
    with Running("driver", "ao-1", "--poll-sec", 0.1) as watch, Running("driver", "ao-1") as other:
        eventually(lambda: "submitted" in watch.output + other.output)
        agent.pane.paint(DONE)
        asked = github.requests.count("/graphql")
        eventually(lambda: github.requests.count("/graphql") >= asked + 7)
    (message,) = agent.messages
    assert message.startswith("DRIVER (babysit): types failing 2+ ticks.\nFailure: mypy (arg-type)")
    assert message.endswith(
        "\nFix: change shop/cart.py:5 — pass an argument "
        "of the type that the function expects.\nVerify: mypy ."
    )
    assert sum(path.endswith("/logs") for path in github.requests) == 1
    assert (home / ".cache/babysit/ao-1.last_driver_types").read_text().strip().isdigit()


def test_a_branch_that_tracks_main_as_aos_do(agent, github, worktree, rig):
    git(worktree, "config", "branch.fix/cart.remote", "origin")
    git(worktree, "config", "branch.fix/cart.merge", "refs/heads/main")
    poll(rig(), 2)
    assert len(agent.messages) == 1


def test_a_plain_watch_asks_github_nothing(agent, github, configure, rig):
    configure()
    poll(rig(), 3)
    assert github.requests == agent.messages == []


@pytest.mark.parametrize("cron", [False, True], ids=["watch", "cron"])
def test_the_first_poll_sends_nothing(cron, agent, github, rig):
    watch = rig(once=cron)
    poll(watch)
    poll(watch, after=5)
    assert agent.messages == []
    poll(rig(once=True) if cron else watch)
    assert len(agent.messages) == 1


def test_if_it_did_not_help_the_person_is_told_once(agent, github, worktree, rig):
    watch = rig()
    poll(watch, 2)
    finish_turn(agent, watch)
    push(worktree, github)
    poll(watch, 4)
    (alert,) = watch.alerts
    assert "in the same way after the worker was told" in alert
    poll(watch, after=3600)
    assert len(agent.messages) == 1


def test_another_class_is_told_at_once_and_the_same_only_after_a_pass_and_half_an_hour(
    agent, github, worktree, rig
):
    watch = rig()
    poll(watch, 2)
    finish_turn(agent, watch)
    push(worktree, github, "ruff-1")
    poll(watch, 2)
    assert "F401" in agent.messages[1]
    finish_turn(agent, watch)
    github.conclusion = "SUCCESS"
    poll(watch)
    github.conclusion = "FAILURE"
    poll(watch, 3)
    assert len(agent.messages) == 2
    poll(watch, after=1800)
    assert len(agent.messages) == 3


@pytest.mark.parametrize("log", ["The runner lost its connection", "other/x.py:1: error: Bad"])
def test_without_a_file_and_line_only_the_person_hears(log, agent, github, rig):
    github.log = log
    watch = rig()
    poll(watch, 4)
    (alert,) = watch.alerts
    assert "names no file and line" in alert
    assert agent.pane.typed == b""


def test_a_run_that_is_still_going_and_annotations(agent, github, rig):
    github.run_over, github.log = False, "##[error]Lint failed"
    note = {"path": "shop/cart.py", "start_line": 8, "annotation_level": "failure", "message": "No"}
    github.annotations = [note | {"annotation_level": "warning", "start_line": 1}, note]
    poll(rig(), 2)
    assert "shop/cart.py:8" in agent.messages[0]


@pytest.mark.parametrize(
    "busy", [WORKING, PERMISSION, claude("done-with-draft")], ids=lambda f: f.scenario
)
def test_it_waits_for_an_empty_prompt(busy, agent, github, rig):
    agent.pane.paint(busy)
    watch = rig()
    poll(watch, 3)
    assert agent.pane.typed == b""
    finish_turn(agent, watch)
    poll(watch, after=3)
    assert len(agent.messages) == 1


def test_nothing_is_said_about_a_commit_that_was_replaced(agent, github, worktree, rig):
    agent.pane.paint(WORKING)
    watch = rig()
    poll(watch, 2)
    git(worktree, "commit", "--amend", "-m", "Fixed")
    finish_turn(agent, watch)
    poll(watch, after=3)
    poll(watch, 3)
    assert (agent.pane.typed, watch.alerts) == (b"", [])
    assert "waiting for a push" in watch.said("note")[-1]


def test_aos_worker_gets_it_from_us_and_not_through_ao(
    agent, github, rig, home, worktree, monkeypatch
):
    sessions = home / ".agent-orchestrator/x/sessions"
    sessions.mkdir(parents=True)
    (sessions / "app-3").write_text(f"tmuxName=ao-1\nworktree={worktree}\npr={URL}/pull/661\n")
    (home / "bin").mkdir()
    (home / "bin/ao").write_text(f"#!/bin/sh\ntouch {home}/ao.ran\n")
    (home / "bin/ao").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")
    watch = rig()
    poll(watch, 3)
    assert watch.said("sent") == [f"submitted: {agent.messages[0]}"]
    assert not (home / "ao.ran").exists()


@pytest.mark.parametrize(
    ("refusal", "says"),
    [((401, "Bad credentials"), "not logged in"), ((403, "API rate limit exceeded"), "rate limit")],
)
def test_trouble_with_gh_is_one_line_and_a_longer_pause(refusal, says, agent, github, rig):
    github.refusal = refusal
    watch = rig()
    poll(watch, 15)
    (warning,) = watch.said("warning")
    assert says in warning
    assert len(github.requests) <= 4
    github.refusal = None
    poll(watch, 2, after=901)
    assert len(agent.messages) == 1


def test_gh_missing(agent, rig, monkeypatch):
    monkeypatch.setattr("monitor.ci.github.find_program", lambda _: None)
    watch = rig()
    poll(watch, 4)
    assert [line[:20] for line in watch.said("warning")] == ["gh is not installed,"]


def test_no_temporary_folder_is_one_line_too(agent, github, rig, home, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(home / "gone"))
    watch = rig()
    poll(watch, 4)
    assert [line[:16] for line in watch.said("warning")] == ["There is nowhere"]


def test_a_slow_github_delays_no_pass_and_no_exit(agent, github, rig):
    github.gate.clear()
    watch = rig()
    eventually(lambda: watch.step() and github.requests)
    agent.pane.paint(PERMISSION)
    assert watch.step().state == "TUI-BLOCKED"
    watch.supervisor.close()


def test_a_watch_stays_until_ci_has_passed(agent, github, rig):
    github.job, github.conclusion = 0, None
    watch = rig()
    for _ in ("no checks", "running"):
        poll(watch, 2)
        assert [watch.tick(11), watch.tick(11)] == [None, None]
        github.job = 100
    github.conclusion = "SUCCESS"
    poll(watch, 2)
    watch.tick()
    assert watch.tick(11).exit_code == 0
    assert [note.removeprefix("PR #661 ") for note in watch.said("note")] == [
        "has no checks yet",
        "has checks still running",
        "passes",
    ]


def test_a_cancelled_check_is_told_once(agent, github, rig):
    github.conclusion = "CANCELLED"
    poll(watch := rig(), 3)
    assert sum("were cancelled" in alert for alert in watch.alerts) == 1


def test_fifty_workers_use_a_quarter_of_the_quota():
    assert 50 * 3600 / policy.interval(60, 50, 0) <= 1250


@pytest.mark.parametrize("query", ["661", "#661", "fix/cart", f"{URL}/pull/661/files"])
def test_pr_finds_the_worker_without_ao(query, stage, github, worktree, repository):
    stage.show("mine", WORKING, folder=worktree), stage.show("other", WORKING, folder=repository)
    lines = babysit("pr", query, "--max-min", 0).stdout.splitlines()
    assert lines[0] == f"Resolved {query} → mine (branch fix/cart), in {worktree}"
    assert lines[1].startswith("Watching mine")


def test_pr_does_not_take_a_strangers_branch_of_the_same_name(stage, github, worktree):
    stage.show("ao-1", DONE, folder=worktree)
    github.fork = "stranger"
    assert "No worker has 661" in babysit("pr", 661, "--once", code=1).stderr


def test_pr_lists_the_candidates(stage, github, worktree):
    stage.show("one", folder=worktree)
    for query in ("5", "https://github.com/else/where/pull/661", "fix"):
        assert "The workers are:\n  one (branch fix/cart)" in babysit("pr", query, code=1).stderr
    stage.show("two", folder=worktree)
    assert "Several workers have 661" in babysit("pr", "661", code=1).stderr


def test_pr_needs_no_gh_for_aos_workers(stage, home):
    sessions = home / ".agent-orchestrator/0123456789ab-shop/sessions"
    sessions.mkdir(parents=True)
    (sessions / "ao-6").write_text(f"branch=fix/x\npr={URL}/pull/661\n")
    stage.show("0123456789ab-ao-6", WORKING)
    for query in ("661", "fix/x", f"{URL}/pull/661"):
        assert "→ 0123456789ab-ao-6 (PR #661" in babysit("pr", query, "--max-min", 0).stdout
