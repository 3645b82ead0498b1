"""Pure: a pull request as gh gives it, and which run of each check counts."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct

_FAILED = {"FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE", "ACTION_REQUIRED"}
_PASSED = {"SUCCESS", "NEUTRAL", "SKIPPED"}
_STOPPED = {"CANCELLED", "STALE"}
# The second form is that of older Enterprise servers.
_JOB = re.compile(r"([\w.-]+/[\w.-]+)/(?:actions/runs/(\d+)/jobs?|runs)/(\d+)")


class ActionsJob(NamedTuple):
    host: str
    repository: str
    run: str | None
    id: str


class CheckRun(Struct, frozen=True, rename="camel"):
    """A check run or a commit status: gh gives both in one list."""

    name: str | None = None
    workflow_name: str | None = None
    conclusion: str | None = None
    details_url: str | None = None
    started_at: str | None = None
    completed_at: str | None = None
    context: str | None = None
    state: str | None = None
    target_url: str | None = None

    @property
    def title(self) -> str:
        return self.name or self.context or "unnamed check"

    @property
    def url(self) -> str:
        return self.details_url or self.target_url or ""

    @property
    def failed(self) -> bool:
        return (self.conclusion or self.state) in _FAILED

    @property
    def passed(self) -> bool:
        return (self.conclusion or self.state) in _PASSED

    @property
    def stopped(self) -> bool:
        """It has no verdict, and will get none unless it is run again."""
        return self.conclusion in _STOPPED

    @property
    def start(self) -> str:
        """One that has not started is the newest, and gh gives its time as the year 1."""
        return self.started_at if self.started_at and self.started_at[0] == "2" else "never"


class Owner(Struct, frozen=True):
    login: str = ""


class PullRequest(Struct, frozen=True, rename="camel"):
    number: int
    url: str = ""
    state: str = "OPEN"
    head_ref_name: str = ""
    head_ref_oid: str = ""
    is_cross_repository: bool = False
    head_repository_owner: Owner | None = None
    status_check_rollup: list[CheckRun] | None = None

    def job_of(self, run: CheckRun) -> ActionsJob | None:
        """Whoever posts a check chooses its link, and gh would send a token to that host."""
        server = re.match(r"https?://([\w.-]+)(?::\d+)?/", self.url)
        if server is None or not run.url.startswith(server[0]):
            return None
        found = _JOB.match(run.url, server.end())
        return ActionsJob(server[1], *found.groups()) if found else None

    def namesakes(self, run: CheckRun) -> int:
        return sum(_key(other) == _key(run) for other in self.status_check_rollup or ())


Replaces = Callable[[CheckRun, CheckRun], bool]  # whether the first takes the second's place


def standing(pr: PullRequest, replaces: Replaces) -> dict[str, CheckRun]:
    """By name, the run that decides each check: the worst of those that no later one replaces.

    A workflow that runs for both a push and its pull request gives twins, which both count.
    """
    namesakes = defaultdict(list)
    for run in sorted(pr.status_check_rollup or (), key=lambda run: run.start):
        namesakes[_key(run)].append(run)
    titles = Counter(title for _, title in namesakes)
    return {
        title if titles[title] == 1 else f"{source} / {title}": _deciding(runs, replaces)
        for (source, title), runs in namesakes.items()
    }


def _key(run: CheckRun) -> tuple[str, str]:
    return "status" if run.context else run.workflow_name or "check", run.title


def _deciding(runs: list[CheckRun], replaces: Replaces) -> CheckRun:
    worst_first = sorted(enumerate(runs), key=lambda each: (_mildness(each[1]), -each[0]))
    return next(
        run for at, run in worst_first if not any(replaces(later, run) for later in runs[at + 1 :])
    )


def _mildness(run: CheckRun) -> int:
    """A twin that was cancelled in favour of the other does not count against it."""
    return 0 if run.failed else 3 if run.stopped else 2 if run.passed else 1
