"""The `babysitter` command line."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.support.frames import ROOT
from tests.support.runs import Flow, answer, babysitter, begin, files, write_process

OK = "--status", "ok", "--value-inline"


def test_the_text_lines(home):
    write_process("await ctx.task(ask, label='first\\x1b[2J\\nline')")
    said = babysitter("run:create", "--process-id", "a/b", "--entry", "main.py", "--run-id", "r")
    assert said.stdout == f"[run:create] runId=r runDir={home}/.a5c/runs/r\n"
    run = Flow(home / ".a5c/runs/r")
    effect = run.pending()
    assert re.fullmatch(
        r"\[run:status] state=waiting last=EFFECT_REQUESTED#0002 \S+Z "
        r"pending\[agent]=1 pending\[total]=1 stateVersion=2\n",
        babysitter("run:status", "r").stdout,
    )
    heading, line = run.text("task:list", "--pending").splitlines()
    assert heading == "[task:list] pending=1"
    assert re.fullmatch(rf"- {effect} \[agent requested] first[^\x1b]*line \(taskId=ask\)", line)
    assert re.fullmatch(
        rf"\[run:events] count=1\n#0002 \S+Z EFFECT_REQUESTED effectId={effect} label=first line\n",
        run.text("run:events", "--reverse", "--limit", 1),
    )
    assert run("run:events", "--filter-type", "run_created")["count"] == 1
    assert run("task:list", "--kind", "shell") == {"tasks": []}
    assert "- r [waiting] a/b" in babysitter("run:list").stdout


def test_a_bare_run_gets_its_process_once():
    run = Flow.create("--prompt", "Fix the cart")
    assert run("run:status")["state"] == "created"
    assert run.refused("run:iterate").startswith("NO_PROCESS")
    write_process("return 1")
    words = "run:assign-process", "--entry", "main.py#process", "--process-id", "p"
    done = run(*words)
    assert (done["assigned"], done["previousEntrypoint"]) == (True, {"importPath": "bare-run"})
    assert run.refused(*words).startswith("PROCESS_ALREADY_ASSIGNED")
    run(*words, "--force", "--process-revision", "2")
    assert json.loads((run.folder / "run.json").read_text())["processRevision"] == "2"
    assert run("run:iterate")["completionProof"] == run("run:status")["completionProof"]


def test_a_dry_run_changes_nothing(home):
    run = begin("await ctx.task(ask)\nawait ctx.task(sh, {'command': 'touch ran'})")
    effect = run.pending()
    before = files(home)
    assert run("task:post", effect, "--status", "ok", "--dry-run")["dryRun"]
    assert answer("--dry-run", "run:create")["dryRun"]
    assert answer("breakpoint:approve-rule", "a.*", "--dry-run")["dryRun"]
    assert run("run:assign-process", "--entry", "main.py", "--force", "--dry-run")["dryRun"]
    assert files(home) == before
    run.post(effect, 1)
    shutil.rmtree(run.folder / "state")
    before = files(home)
    assert run("run:iterate", "--dry-run")["wouldRequest"][0]["taskId"] == "sh"
    assert run("run:rebuild-state", "--dry-run")["status"] == "would-rebuild"
    assert files(home) == before


def test_payloads_are_hidden_unless_asked_for_twice(monkeypatch):
    run = begin("await ctx.task(ask, 'hunter2')")
    run.post(effect := run.pending(), "hunter2")
    for words in (("task:show", effect), ("task:list",), ("run:events",), ("run:status",)):
        assert "hunter2" not in run.text(*words, "--json", "--verbose")
    monkeypatch.setenv("BABYSITTER_ALLOW_SECRET_LOGS", "true")
    assert run("task:show", effect)["task"] is None
    shown = run("task:show", effect, "--verbose")
    assert shown["task"]["inputs"] == shown["result"]["value"] == "hunter2"


def test_a_post_keeps_its_particulars():
    run = begin("return await ctx.task(ask)")
    effect = run.pending()
    Path("out.txt").write_text("built\n")
    (run.folder / f"tasks/{effect}/output.json").write_bytes(b'\xef\xbb\xbf{"a": 1}\r\n')
    words = "--status", "ok", "--value", f"tasks\\{effect}\\output.json", "--stdout-file", "out.txt"
    assert "INVOCATION_MISMATCH" in run.refused("task:post", effect, *words, "--invocation-key", 1)
    committed = run("task:post", effect, *words, "--started-at", "2026-01-01T00:00:00Z")[
        "committed"
    ]
    assert committed["resultRef"] == f"tasks/{effect}/result.json"
    assert committed["startedAt"] == "2026-01-01T00:00:00Z"
    assert (run.folder / committed["stdoutRef"]).read_text() == "built\n"
    assert "ALREADY_RESOLVED" in run.refused("task:post", effect, *OK, "2")
    assert run("run:iterate")["output"] == {"a": 1}


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ((*OK, "{"), "not valid JSON"),
        ((*OK, "NaN"), "not a JSON number"),
        ((*OK, "[" * 5000 + "]" * 5000), "nested more than 100"),
        ((*OK, "1", "--value", "x"), "only one of"),
        (("--status", "ok", "--value", "none.json"), "There is no file"),
        (("--status", "done"), "'done' is not one of"),
        ((*OK, "1", "--finished-at", "soon"), "not an ISO 8601 time"),
    ],
    ids=range(7),
)
def test_a_bad_post_names_its_cause(words, said):
    run = begin("await ctx.task(ask)")
    assert said in run.refused("task:post", run.pending(), *words)


def test_misuse_exits_1():
    said = babysitter("run:events", "nope", code=1).stderr
    assert re.fullmatch(r"\[run:events] unable to read run metadata at \S+/nope\n", said)
    assert answer("run:assign-process", "nope", "--entry", "x", code=1)["error"] == "RUN_NOT_FOUND"
    assert "Did you mean run:status?" in babysitter("run:stats", code=1).stderr


def test_the_two_kinds_of_help():
    agents, people = babysitter("-h").stdout, babysitter("--help-human").stdout
    assert "run:iterate" in agents and "run:iterate" not in people
    assert "run:list" in people and "run:list" not in agents
    assert re.fullmatch(r"\d+\.\d+\S*\n", babysitter("-v").stdout)


@pytest.mark.parametrize("path", sorted(ROOT.glob("fixtures/runs/*.json")), ids=lambda p: p.stem)
def test_a_run_of_the_javascript_sdk_opens_with_the_same_state(path):
    theirs = json.loads(path.read_text())
    run = Flow(shutil.copytree(path.with_name(path.name.partition(".")[0]), "run"))
    for _ in range(2):
        ours = run("run:status")
        for key in ("state", "pendingByKind", "completionProof"):
            assert ours.get(key) == theirs[key]
        assert run("run:events")["events"][-1].items() >= theirs["lastEvent"].items()
        run("run:rebuild-state")


def test_events_show_labels_and_errors():
    run = begin("await ctx.task(sh, {'command': 'exit 3'}, label='unit tests')")
    run.settle()
    assert "label=unit tests error=TaskFailed: unit tests exited with 3" in run.text("run:events")
