"""What one poll makes of GitHub's answers, through the real gh."""

import pytest

from monitor.ci import github as asking
from monitor.ci.poll import poll
from tests.ci.conftest import git


@pytest.fixture
def look(github, worktree):
    asking._origins.clear()
    return lambda known=None: poll(worktree, None, known or {}, {}, lambda: False)


@pytest.mark.parametrize(
    ("later", "facts", "note"),
    [
        ({"run": 8, "minute": 9}, {"actions/runs/8": {"event": "pull_request"}}, "fails types"),
        ({"run": 8, "minute": 9}, {"actions/runs/8": 500}, "fails types"),
        ({"run": 8, "minute": 9}, {"actions/runs/8": {"event": "push"}}, "passes"),
        ({"minute": 9}, {"actions/jobs/101": {"run_attempt": 2}}, "passes"),
        ({"minute": 9}, {"actions/jobs/101": {"run_attempt": 1}}, "fails types"),
        ({"minute": 1}, {}, "fails types"),
    ],
    ids=["twin", "unknown", "triggered again", "re-run", "matrix in turn", "matrix at once"],
)
def test_a_pass_hides_a_failure_only_if_it_replaces_it(later, facts, note, github, look):
    github.others, github.more = [github.check("SUCCESS", 101, **later)], facts
    assert (found := look()).note == f"PR #661 {note}"
    assert all("shop/cart.py:5" in check.message for check in found.failing.values())


@pytest.mark.parametrize("conclusion", ["CANCELLED", "STALE"])
def test_a_stopped_check_is_over(conclusion, github, look):
    github.conclusion = conclusion
    assert ((found := look()).settled, found.needs_person) == (True, True)
    assert "cancelled or went stale: types" in found.note
    github.others = [github.check(None, 101, name="lint")]
    assert look().note.endswith("still running")
    github.others = [github.check("SUCCESS", 101, run=8)]
    assert look().note.endswith("passes")


@pytest.mark.parametrize("status", [404, 410, 502])
def test_one_log_that_is_missing_hides_no_other(status, github, look):
    github.others = [github.check("FAILURE", job, name=f"j{job}", run=8) for job in (101, 102)]
    note = {"path": "cart.py", "start_line": 1, "annotation_level": "failure", "message": "Bad"}
    github.more = {f"actions/jobs/{job}/logs": status for job in (101, 102)}
    github.more["check-runs/102/annotations"] = [note]
    first = look().failing
    assert [bool(check.message) for check in first.values()] == [True, False, True]
    github.more["actions/jobs/101/logs"] = github.log.encode()
    assert bool(look(first).failing["j101"].message) is (status == 502)


def test_a_status_from_elsewhere_is_named_and_its_link_is_never_asked(github, look):
    link = "https://ci.example.com/acme/shop/actions/runs/7/job/100"
    status = {"__typename": "StatusContext", "context": "types", "targetUrl": link}
    github.conclusion, github.others = "SUCCESS", [status | {"state": "FAILURE"}]
    ((name, check),) = look().failing.items()
    assert (name, check.job, check.message) == ("status / types", link, None)
    assert set(github.requests) == {"/graphql"}


def test_an_enterprise_server(github, look, worktree, monkeypatch):
    github.url = "https://git.example.com/acme/shop"
    git(worktree, "remote", "set-url", "origin", github.url)
    monkeypatch.setenv("GH_HOST", "git.example.com")
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", "dummy")
    github.run_over = False
    assert "shop/cart.py:5" in look().failing["types"].message
    assert all(path.startswith("/api/") for path in github.requests)


def test_a_forks_branch_that_was_pushed_without_tracking(github, look, worktree):
    git(worktree, "remote", "rename", "origin", "upstream")
    git(worktree, "remote", "add", "origin", "git@github.com:dev/shop.git")
    github.fork = "dev"
    assert look().note == "PR #661 fails types"
