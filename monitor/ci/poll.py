"""One look at a worker's CI. It is slow, and runs off the main thread."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from msgspec import Struct

from monitor.ci import advice
from monitor.ci.github import CheckRun, GitHub, GitHubError
from monitor.ci.logs.failures import Failure, located
from monitor.ci.logs.scan import find_failure
from monitor.observe.git import Git
from monitor.workers.record import Check


class Poll(Struct, frozen=True):
    note: str  # how things stand, in a line
    commit: str = ""
    failing: dict[str, Check] = {}  # with only what this poll saw
    passed: frozenset[str] = frozenset()
    settled: bool = False


def head_of(folder: Path) -> str:
    return (Git(folder)("rev-parse", "HEAD") or "").strip()


def files_of(folder: Path) -> set[str]:
    return set((Git(folder)("ls-files", "-z") or "").split("\0")) - {""}


def poll(
    folder: Path,
    which: str | None,
    known: Mapping[str, Check],
    verify: Mapping[str, str],
    cancelled: Callable[[], bool],
) -> Poll | GitHubError:
    github = GitHub(folder, cancelled)
    try:
        asked = (
            github.pull_request(w, checks=True) for w in ([which] if which else _heads(folder))
        )
        pr = next(filter(None, asked), None)
        if pr is None:
            return Poll("its branch has no pull request yet")
        checks, name = pr.checks(), f"PR #{pr.number}"
        if pr.state != "OPEN":
            return Poll(f"{name} is {pr.state.lower()}", settled=True)
        if pr.head_ref_oid != head_of(folder):
            return Poll(f"{name} is not at the worker's latest commit; waiting for a push")
        failing = {
            title: _read(github, folder, title, run, known.get(title), pr.head_ref_oid, verify)
            for title, run in checks.items()
            if run.failed
        }
    except GitHubError as error:
        return error
    passed = frozenset(title for title, run in checks.items() if run.passed)
    if failing:
        note = f"{name} fails {', '.join(map(advice.short_name, list(failing)[:5]))}"
    elif not checks:
        note = f"{name} has no checks yet"
    else:
        note = (
            f"{name} passes" if len(passed) == len(checks) else f"{name} has checks still running"
        )
    return Poll(note, pr.head_ref_oid, failing, passed, bool(checks) and len(passed) == len(checks))


def _heads(folder: Path) -> list[str | None]:
    """How to ask for the folder's PR. With None, gh goes by the branch that this one tracks.

    ao starts each branch from `origin/main`, which it tracks until a `git push -u`.
    """
    git = Git(folder)
    branch = (git("symbolic-ref", "--short", "HEAD") or "").strip()
    tracked = (git("config", f"branch.{branch}.merge") or "").strip()
    differs = tracked.startswith("refs/heads/") and tracked != f"refs/heads/{branch}"
    return [branch, None] if differs and not branch.lstrip("#").isdigit() else [None]


def _read(
    github: GitHub,
    folder: Path,
    title: str,
    run: CheckRun,
    known: Check | None,
    commit: str,
    verify: Mapping[str, str],
) -> Check:
    if known and (known.job, known.commit) == (run.url, commit):  # a job's log is fetched once
        return known
    found: Failure | None = github.read_log(run, partial(find_failure, check=run.title))
    failure = located(found, files_of(folder)) if found else None
    if failure is None:
        return Check(run.url, commit, "unlocated")
    return Check(run.url, commit, failure.kind, advice.message(title, failure, verify))
