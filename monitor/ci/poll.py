"""One look at a worker's CI. It is slow, and runs off the main thread."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path

from msgspec import Struct

from monitor.ci import advice
from monitor.ci.checks import CheckRun, PullRequest, standing
from monitor.ci.github import GitHub, GitHubError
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
    needs_person: bool = False  # checks were stopped, and nothing else will happen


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
        name = f"PR #{pr.number}"
        if pr.state != "OPEN":
            return Poll(f"{name} is {pr.state.lower()}", settled=True)
        if pr.head_ref_oid != head_of(folder):
            return Poll(f"{name} is not at the worker's latest commit; waiting for a push")
        checks = standing(pr, partial(github.replaces, pr))
        failing = {
            title: _read(github, folder, pr, title, run, known.get(title), verify)
            for title, run in checks.items()
            if run.failed
        }
    except GitHubError as error:
        return error
    passed = frozenset(title for title, run in checks.items() if run.passed)
    stopped = [title for title, run in checks.items() if run.stopped]
    over = bool(checks) and len(passed) + len(stopped) == len(checks)
    if failing:
        note = f"{name} fails {_named(failing)}"
    elif not over:
        note = f"{name} has checks still running" if checks else f"{name} has no checks yet"
    elif stopped:
        note = (
            f"{name} has checks that were cancelled or went stale: {_named(stopped)}. See {pr.url}"
        )
    else:
        note = f"{name} passes"
    return Poll(note, pr.head_ref_oid, failing, passed, over, over and bool(stopped))


def repositories_of(folder: Path) -> list[str]:
    """Each `owner/name` that a remote points to."""
    remotes = Git(folder)("remote", "-v") or ""
    return list(dict.fromkeys(re.findall(r"[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/? \(", remotes)))


def _named(titles: Iterable[str]) -> str:
    return ", ".join(map(advice.short_name, list(titles)[:5]))


def _heads(folder: Path) -> list[str | None]:
    """How to ask for the folder's PR. With None, gh goes by the branch that this one tracks.

    ao starts each branch from `origin/main`, which it tracks until a `git push -u`. A fork's PR is
    known by its owner too, which gh works out only from such a push.
    """
    git = Git(folder)
    branch = (git("symbolic-ref", "--short", "HEAD") or "").strip()
    tracked = (git("config", f"branch.{branch}.merge") or "").strip()
    if not branch or tracked == f"refs/heads/{branch}" or tracked.startswith("refs/pull/"):
        return [None]
    owners = [each.partition("/")[0] for each in repositories_of(folder)]
    of_forks = [f"{owner}:{branch}" for owner in owners] if owners[1:] else []
    is_plain = tracked and not branch.lstrip("#").isdigit()
    return [*([branch] if is_plain else ()), *of_forks, None]


def _read(
    github: GitHub,
    folder: Path,
    pr: PullRequest,
    title: str,
    run: CheckRun,
    known: Check | None,
    verify: Mapping[str, str],
) -> Check:
    commit = pr.head_ref_oid
    if known and (known.job, known.commit, known.unread) == (run.url, commit, False):
        return known  # a job's log is fetched once
    files = files_of(folder)
    try:
        found: Failure | None = github.read_log(
            pr, run, partial(find_failure, check=run.title, files=files)
        )
    except GitHubError as error:
        if error.general:
            raise
        return Check(run.url, commit, "unlocated", unread=True)
    failure = located(found, files) if found else None
    if failure is None:
        return Check(run.url, commit, "unlocated")
    return Check(run.url, commit, failure.kind, advice.message(title, failure, verify))
