"""The plugin's hooks, through the script that Claude Code runs."""

import json
import subprocess
from pathlib import Path

import pytest

from monitor.claude.marketplace import PLUGIN
from tests.support.runs import BABYSITTER, answer, begin

BOUND = "--harness", "claude-code", "--session-id", "s1"


@pytest.fixture(autouse=True)
def on_path(monkeypatch):
    monkeypatch.setenv("PATH", str(BABYSITTER.parent), prepend=":")


def hook(kind="stop", text=None, **given):
    text = json.dumps({"session_id": "s1"} | given) if text is None else text
    command = ["sh", PLUGIN / "hooks/run.sh", kind]
    done = subprocess.run(command, input=text, capture_output=True, text=True, cwd="/", check=True)
    return json.loads(done.stdout or "{}")


def test_a_session_learns_its_id(monkeypatch, project):
    monkeypatch.setenv("CLAUDE_ENV_FILE", str(project / "env"))
    assert hook("session-start") == hook("session-start", session_id="a; id") == {}
    assert Path("env").read_text() == "export BABYSITTER_SESSION_ID=s1\n"


def test_only_the_bound_session_is_held_and_only_until_the_proof(project):
    assert hook() == {}
    run = begin("await ctx.task(ask)", *BOUND)
    assert str(run.folder) in hook()["reason"]
    assert hook(session_id="s2") == {}
    proof = run.answer_all(1)["completionProof"]
    assert hook(last_assistant_message="<promise>guess</promise>")["decision"] == "block"
    said = {
        "type": "assistant",
        "message": {"content": [{"text": f"<promise> {proof}\n</promise>"}]},
    }
    Path("transcript").write_text(json.dumps(said) + '\n{"type": "system"}\n')
    assert hook(transcript_path=str(project / "transcript")) == hook() == {}


@pytest.mark.parametrize(
    ("body", "held"),
    [
        ("await ctx.breakpoint('Go?')", False),
        ("await ctx.sleep_until('2100-01-01T00:00Z')", False),
        ("raise ValueError", False),
        ("await ctx.sleep_until(ctx.now().timestamp() * 1000 + 30_000)", True),
        ("await ctx.parallel.all([ctx.breakpoint('Go?'), ctx.task(ask)])", True),
    ],
)
def test_when_claude_may_stop(body, held):
    begin(body, *BOUND).settle()
    assert ("decision" in hook()) is held


def test_a_stall_is_judged_by_the_journal_alone():
    run = begin("for n in range(9):\n    await ctx.task(ask, n)", *BOUND)
    for _ in range(5):
        run.answer_all(1)
        assert "decision" in hook()
    assert [set(hook()) for _ in range(4)] == [{"decision", "reason"}] * 2 + [
        {"systemMessage"},
        set(),
    ]
    run.answer_all(1)
    assert "decision" in hook()


def test_a_resumed_run_leaves_its_old_session():
    run = begin("return 1", *BOUND)
    run("session:bind", "--session-id", "s2")
    assert (hook(), hook(session_id="s2")["decision"]) == ({}, "block")
    answer("session:bind", "--session-id", "s2")
    assert hook(session_id="s2") == {}


def test_our_errors_never_hold_claude(monkeypatch):
    run = begin("return 1", *BOUND)
    assert hook(text="{") == hook(text="[]") == hook(session_id="../s1") == {}
    (run.folder / "run.json").unlink()
    assert hook() == {}
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    assert hook() == {}


def test_no_run_is_created_without_a_session(home):
    assert "--session-id" in answer("run:create", "--harness", "claude-code", code=1)["message"]
    assert not (home / ".a5c").exists()


def test_a_state_folder_that_the_user_chose_stays_as_open_as_it_was(home, monkeypatch):
    (shared := home / "shared").mkdir()
    shared.chmod(0o755)
    monkeypatch.setenv("BABYSITTER_STATE_DIR", str(shared))
    begin("return 1", "--harness", "claude-code", "--session-id", "s1")
    modes = [path.stat().st_mode & 0o777 for path in (shared, shared / "s1.bound")]
    assert modes == [0o755, 0o600]
