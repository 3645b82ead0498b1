"""Finds the worker that has a pull request or a branch."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from monitor.ci.checks import PullRequest
from monitor.ci.github import GitHub, GitHubError
from monitor.ci.poll import repositories_of
from monitor.errors import BabysitError
from monitor.observe.repository import top_folder
from monitor.workers.worker import Worker

_URL = re.compile(r"https?://[^/\s]+/([^/\s]+/[^/\s]+)/pull/(\d{1,9})(?:[/?#].*)?")


def worker_for(query: str, workers: Sequence[Worker]) -> Worker:
    url, number = _URL.fullmatch(query), re.fullmatch(r"#?(\d{1,9})", query)
    trouble = ""
    if url or number:
        pool = [w for w in workers if not url or url[1].lower() in _repositories(w)]
        wanted = int(url[2] if url else query.lstrip("#"))
        found = [worker for worker in pool if worker.pr == wanted]
        if not found:
            found, trouble = _by_asking_github(query if url else str(wanted), pool)
    else:
        found = []
    found = found or [worker for worker in workers if worker.branch == query]
    if len(found) == 1:
        return found[0]
    if found:
        raise BabysitError(f"Several workers have {query}. Watch one by name:{_listed(found)}")
    candidates = f" The workers are:{_listed(workers)}" if workers else " There are no workers."
    raise BabysitError(f"No worker has {query}.{trouble}{candidates}")


def _by_asking_github(which: str, workers: Sequence[Worker]) -> tuple[list[Worker], str]:
    """One question for each repository, since a number means another PR in each."""
    branches: dict[frozenset[str], str | None] = {}
    found, trouble = [], ""
    for worker in workers:
        folder, repositories = top_folder(worker.folder), _repositories(worker)
        if folder is None or worker.branch is None:
            continue
        if repositories not in branches:
            try:
                pr = GitHub(folder).pull_request(which, checks=False)
            except GitHubError as error:
                pr, trouble = None, f" {error}"
                if error.general:
                    break
            branches[repositories] = _branch_in(repositories, pr) if pr else None
        if branches[repositories] == worker.branch:
            found.append(worker)
    return found, trouble


def _branch_in(repositories: frozenset[str], pr: PullRequest) -> str | None:
    """A stranger's fork may well have a branch of the same name."""
    owner = pr.head_repository_owner.login.lower() if pr.head_repository_owner else ""
    is_ours = not pr.is_cross_repository or any(r.startswith(f"{owner}/") for r in repositories)
    return pr.head_ref_name if is_ours else None


def _repositories(worker: Worker) -> frozenset[str]:
    """Each `owner/name` that the worker's checkout or ao's file points to."""
    folder, ao = top_folder(worker.folder), worker.identity.ao
    known = _URL.fullmatch(ao.pr_url or "") if ao else None
    return frozenset(
        [*(_remotes(folder) if folder else ()), *([known[1].lower()] if known else ())]
    )


@cache
def _remotes(folder: Path) -> list[str]:
    return [each.lower() for each in repositories_of(folder)]


def _listed(workers: Sequence[Worker]) -> str:
    return "".join(f"\n  {worker.description}" for worker in workers)
