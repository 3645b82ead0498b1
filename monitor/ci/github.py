"""Asks gh about a pull request, its checks and their logs."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import IO, TypeVar
from urllib.parse import quote

import msgspec
from msgspec import Struct

from monitor.errors import BabysitError
from monitor.support.programs import find_program
from monitor.support.text import one_line

TIMEOUT = 30.0
LOG_TIMEOUT = 120.0
_FIELDS = "number,url,state,headRefName,headRefOid"
_FAILED = {"FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE", "ACTION_REQUIRED"}
_PASSED = {"SUCCESS", "NEUTRAL", "SKIPPED"}
_JOB = re.compile(r"https?://([\w.-]+)(?::\d+)?/([\w.-]+/[\w.-]+)/actions/runs/(\d+)/jobs?/(\d+)")
Value = TypeVar("Value")


class GitHubError(BabysitError):
    """`general` is true when every other call would fail in the same way."""

    def __init__(self, message: str, *, general: bool = False) -> None:
        super().__init__(message)
        self.general = general


class CheckRun(Struct, frozen=True, rename="camel"):
    """A check run or a commit status: gh gives both in one list."""

    name: str | None = None
    workflow_name: str | None = None
    conclusion: str | None = None
    details_url: str | None = None
    started_at: str | None = None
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


class PullRequest(Struct, frozen=True, rename="camel"):
    number: int
    url: str = ""
    state: str = "OPEN"
    head_ref_name: str = ""
    head_ref_oid: str = ""
    status_check_rollup: list[CheckRun] | None = None

    def checks(self) -> dict[str, CheckRun]:
        """The newest run of each check. A name that two workflows use gets its workflow's."""
        # A run that has not started is the newest, and its time is given as the year 1.
        runs = sorted(
            self.status_check_rollup or (),
            key=lambda run: (not (run.started_at or "").startswith("2"), run.started_at or ""),
        )
        newest = {(run.workflow_name, run.title): run for run in runs}
        titles = [title for _, title in newest]
        return {
            title if titles.count(title) == 1 else f"{workflow} / {title}": run
            for (workflow, title), run in newest.items()
        }


class _Annotation(Struct, frozen=True):
    path: str = ""
    start_line: int | None = None
    annotation_level: str | None = None
    message: str | None = None


class GitHub:
    def __init__(self, folder: Path, cancelled: Callable[[], bool] = lambda: False) -> None:
        self._folder, self._cancelled = folder, cancelled

    def pull_request(self, which: str | None, *, checks: bool) -> PullRequest | None:
        """By number or URL, or else for the folder's branch. None if there is none."""
        fields = f"{_FIELDS},statusCheckRollup" if checks else _FIELDS
        try:
            return self._json(
                PullRequest, "pr", "view", *([which] if which else []), "--json", fields
            )
        except GitHubError as error:
            if re.search("no (?:open )?pull requests|resolve to a PullRequest", str(error)):
                return None
            raise

    def read_log(self, run: CheckRun, read: Callable[[IO[bytes]], Value | None]) -> Value | None:
        """What `read` finds in the job's log, or else in its annotations."""
        job = _JOB.match(run.url)
        if job is None:  # not GitHub Actions
            return None
        host, repository, run_id, job_id = job.groups()
        with _scratch_file() as log:
            try:
                self._run(
                    log,
                    LOG_TIMEOUT,
                    "run",
                    "view",
                    run_id,
                    "--job",
                    job_id,
                    "--log-failed",
                    "-R",
                    f"{host}/{repository}",
                )
            except GitHubError as error:
                if error.general:
                    raise
            if log.seek(0, os.SEEK_END) == 0:  # gh gives nothing until the whole run is over
                self._run(
                    log,
                    LOG_TIMEOUT,
                    "api",
                    f"repos/{repository}/actions/jobs/{job_id}/logs",
                    "--hostname",
                    host,
                )
            log.seek(0)
            return read(log) or self._read_annotations(host, repository, job_id, read)

    def _read_annotations(
        self, host: str, repository: str, job: str, read: Callable[[IO[bytes]], Value | None]
    ) -> Value | None:
        try:
            path = f"repos/{repository}/check-runs/{job}/annotations"
            notes = self._json(list[_Annotation], "api", path, "--hostname", host)
        except GitHubError as error:
            if error.general:
                raise
            return None
        commands = (
            f"::error file={quote(note.path)},line={note.start_line}::{quote(note.message or '')}\n"
            for note in notes
            if note.annotation_level == "failure"
        )
        return read(BytesIO("".join(commands).encode()))

    def _json(self, kind: type[Value], *arguments: str) -> Value:
        with _scratch_file() as output:
            self._run(output, TIMEOUT, *arguments)
            output.seek(0)
            try:
                return msgspec.json.decode(output.read(), type=kind)
            except msgspec.DecodeError as error:
                raise GitHubError(f"gh gave an answer that cannot be read: {error}.") from error

    def _run(self, output: IO[bytes], timeout: float, *arguments: str) -> None:
        program = find_program("gh")
        if program is None:
            raise GitHubError("gh is not installed, so GitHub cannot be asked.", general=True)
        quiet = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}
        environment = {
            k: v for k, v in os.environ.items() if k not in ("GH_FORCE_TTY", "CLICOLOR_FORCE")
        }
        deadline = time.monotonic() + timeout
        with _scratch_file() as errors:
            try:
                process = subprocess.Popen(
                    [program, *arguments],
                    cwd=self._folder,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=errors,
                    env=environment | quiet,
                )
            except OSError as error:
                raise GitHubError(f"gh could not be run: {error}.") from error
            while process.poll() is None:
                if self._cancelled() or time.monotonic() > deadline:
                    process.kill()
                    process.wait()
                    raise GitHubError(f"gh gave no answer in {timeout:.0f} s.", general=True)
                time.sleep(0.02)
            errors.seek(0)
            complaint = one_line(errors.read(300).decode(errors="replace")).strip()
        if process.returncode == 4 or re.search("HTTP 401|Bad credentials", complaint):
            raise GitHubError("gh is not logged in. CheckRun: gh auth login", general=True)
        if process.returncode and "rate limit" in complaint.lower():
            raise GitHubError("GitHub's rate limit is reached.", general=True)
        if process.returncode:
            output.seek(0)
            output.truncate()
            raise GitHubError(f"gh failed: {complaint}")


def _scratch_file() -> IO[bytes]:
    try:
        return tempfile.TemporaryFile()
    except OSError as error:
        message = f"There is nowhere to keep gh's answer: {error.strerror}."
        raise GitHubError(message, general=True) from error
