"""Breakpoints, and the rules that may approve them."""

import pytest

from monitor.orchestration import approvals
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
