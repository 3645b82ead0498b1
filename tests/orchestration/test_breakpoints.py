"""Breakpoints, and the rules that may approve them."""

from pathlib import Path

import pytest

from monitor.orchestration import approvals, questions
from monitor.orchestration.store.run import Run
from tests.support.runs import answer, babysitter, begin

GATE = "return await ctx.breakpoint('Ship?', breakpointId='confirm.ship', tags=['release'])"


@pytest.mark.parametrize("value", ['"maybe"', '{"approved": "yes"}', '{"approved": 1}', "{}"])
def test_only_true_or_false_is_an_answer(value):
    run = begin(GATE)
    said = run.refused("task:post", run.pending(), "--status", "ok", "--value-inline", value)
    assert '{"approved": true} or {"approved": false}' in said


def test_a_rule_is_only_advice_in_an_interactive_run():
    answer("breakpoint:approve-rule", "confirm.*")
    run = begin(GATE)
    (action,) = run.actions()
    assert action["taskDef"]["autoApproval"]["recommended"]
    assert action["taskDef"]["metadata"]["tags"] == ["release"]
    run.post(run.pending(), {"approved": False, "feedback": "Not yet"})
    assert run.settle()["output"] == {"approved": False, "feedback": "Not yet"}
    (entry,) = answer("breakpoint:history", "--breakpoint-id", "confirm.ship")["entries"]
    assert entry["approved"] is False
    assert answer("breakpoint:history", "--breakpoint-id", "other")["count"] == 0


def test_a_non_interactive_run_follows_the_rules_and_never_wins():
    run = begin(GATE, "--non-interactive")
    assert run.settle()["reason"] == "breakpoint-waiting"
    answer("breakpoint:approve-rule", "confirm.*")
    never = "*(tags contains 'release')", "--action", "never-auto-approve"
    rule = answer("breakpoint:approve-rule", *never)["rule"]
    assert run.settle()["status"] == "waiting"
    assert answer("breakpoint:remove-rule", rule["id"])["success"]
    assert run.settle()["output"]["approved"] is True


def test_a_rule_is_updated_in_place():
    first = answer("breakpoint:approve-rule", "a.*", "--note", "safe")["rule"]
    assert answer("breakpoint:should-auto-approve", "a.b")["recommended"]
    answer("breakpoint:approve-rule", "a.*", "--action", "never-auto-approve")
    assert answer("breakpoint:list-rules")["rules"] == [first | {"action": "never-auto-approve"}]
    assert not answer("breakpoint:should-auto-approve", "a.b")["recommended"]


@pytest.mark.parametrize("pattern", ["", "a(", "a()", "a(colour = 'x')", "a(tags contains x)"])
def test_a_bad_pattern_is_refused(pattern):
    assert answer("breakpoint:approve-rule", pattern, code=1)["error"] == "INVALID_PATTERN"
    assert not approvals.path().exists()


def test_damaged_rules_are_not_overwritten():
    answer("breakpoint:approve-rule", "a")
    approvals.path().write_text("{")
    assert (
        "rules.json is not valid JSON" in babysitter("breakpoint:approve-rule", "b", code=1).stderr
    )
    assert approvals.path().read_text() == "{"


@pytest.mark.parametrize(
    ("pattern", "id_", "approved"),
    [
        ("*.review(tags contains 'design')", "ui.review", True),
        ("*.review(tags contains 'des')", "ui.review", False),
        ("*(tags contains 'design' AND expert = 'owner')", "x", True),
        ("*(tags contains 'design' and expert = 'intern')", "x", False),
        ("confirm.*", "reconfirm.x", False),
        ("a?[b]", "axb", False),
        ("*", "destroy.database", False),
    ],
)
def test_what_a_pattern_matches(pattern, id_, approved):
    rules = approvals.with_rule([], pattern, approvals.APPROVE, None, None)
    assert approvals.verdict(rules, id_, ["design"], ["owner"])["recommended"] is approved


def test_a_non_interactive_run_names_the_flag_that_would_have_gone_on():
    assert "--approve-all" in begin(GATE, "--non-interactive").text("run:iterate")


@pytest.mark.parametrize(
    ("asked", "approved"),
    [
        ("ctx.breakpoint('Go?')", True),
        ("ctx.breakpoint('Go?', breakpointId='Delete.rows')", False),
        ("ctx.breakpoint('Go?', tags='prod')", False),
        ("ctx.task(given, {'kind': 'breakpoint', 'breakpointId': 'cred.read'})", False),
    ],
)
def test_approve_all_leaves_what_is_reserved_for_a_person(asked, approved):
    answer("breakpoint:approve-rule", "*(tags contains 'prod')", "--action", "never-auto-approve")
    report = begin(f"return await {asked}", "--approve-all").settle()
    assert report.get("output", {}).get("respondedBy") == ("approve-all" if approved else None)
    assert ("hint" in report) is not approved


OPTIONS = ["Approve — ship it", "Revise the plan", "Postgres"]


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("1", (True, OPTIONS[0], None)),
        ("2: too big", (False, OPTIONS[1], "too big")),
        ("Approve 3", (True, "Postgres", None)),
        ("reject 2 tests fail", (False, None, "2 tests fail")),
        *((typed, None) for typed in ("3", "4", "approve 2", "approved", "approve?", "1 more", "")),
    ],
)
def test_what_an_answer_means(typed, value):
    got = questions.answer(typed, OPTIONS)
    keys = "approved", "option", "feedback"
    assert value == (tuple(map(got.get, keys)) if isinstance(got, dict) else None)


def test_a_breakpoint_is_shown_whole_and_as_text():
    Path("plan.md").write_text("\ufeffStep \x1b[2Jone\r\n" + "more\n" * 99)
    context = {"summary": {"tests": 12}, "files": [{"path": "plan.md", "label": "Plan"}, "none"]}
    asked = {"title": "Review", "question": "Go?", "context": context, "options": OPTIONS[:1]}
    run = begin(f"await ctx.breakpoint({asked})")
    effect = run.pending()
    opened = Run(run.folder, whole=True)
    lines = questions.shown(questions.question_of(opened, opened.effect(effect)))
    assert lines[:2] == [f"File: {Path.cwd()}/plan.md (Plan)", "  │ Step one"]
    assert lines[-7:-5] == ["  │ …", f"File: {Path.cwd()}/none"]
    assert lines[-4:] == ["Review", "summary: tests: 12", "Go?", "1. Approve — ship it"]
    assert "[breakpoint] Review: Go?" in run.text("run:status")
