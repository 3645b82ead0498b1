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

from monitor.ci.checks import ActionsJob, CheckRun, PullRequest
from monitor.errors import BabysitError
from monitor.support.programs import find_program
from monitor.support.text import one_line

TIMEOUT = 30.0
LOG_TIMEOUT = 120.0
_FIELDS = "number,url,state,headRefName,headRefOid,isCrossRepository,headRepositoryOwner"
_ESCAPES = "--allow-escape-sequences"  # gh needs it from 2.97, and refuses it before
_GONE = re.compile(r"HTTP 4(?:04|10)")
Value = TypeVar("Value")


class GitHubError(BabysitError):
    """`general` is true when every other call would fail in the same way."""

    def __init__(self, message: str, *, general: bool = False) -> None:
        super().__init__(message)
        self.general = general


class _Annotation(Struct, frozen=True):
    path: str = ""
    start_line: int | None = None
    annotation_level: str | None = None
    message: str | None = None


class _Origin(Struct, frozen=True):
    """Of a workflow's run, or of a job."""

    event: str | None = None
    run_attempt: int | None = None


_origins: dict[tuple[str, ...], _Origin] = {}
_MOST_ORIGINS = 5000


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

    def replaces(self, pr: PullRequest, later: CheckRun, earlier: CheckRun) -> bool:
        """Whether it is the same check run again, and not a twin. Only a doubt costs a call."""
        new, old = pr.job_of(later), pr.job_of(earlier)
        if new is None or old is None or new.run is None or old.run is None:
            return True
        if new.run != old.run:
            event = self._fact(old, f"actions/runs/{old.run}").event
            return event is not None and event == self._fact(new, f"actions/runs/{new.run}").event
        if later.start < (earlier.completed_at or ""):  # they ran side by side
            return False
        attempts = {self._fact(job, f"actions/jobs/{job.id}").run_attempt for job in (old, new)}
        return len(attempts) == 2 or attempts == {None}

    def read_log(
        self, pr: PullRequest, run: CheckRun, read: Callable[[IO[bytes]], Value | None]
    ) -> Value | None:
        """What `read` finds in the job's log, or else in its annotations.

        Raises GitHubError if neither gives anything, and the log may yet be had.
        """
        if (job := pr.job_of(run)) is None:  # not GitHub Actions
            return None
        trouble = None
        with _scratch_file() as log:
            try:
                self._fetch_log(job, log, by_name=pr.namesakes(run) == 1)
            except GitHubError as error:
                if error.general:
                    raise
                trouble = None if _GONE.search(str(error)) else error
            log.seek(0)
            found = read(log) or self._read_annotations(job, read)
        if found is None and trouble:
            raise trouble
        return found

    def _fetch_log(self, job: ActionsJob, log: IO[bytes], *, by_name: bool) -> None:
        """`gh run view` gives only the failed step, but picks a job's log by its name."""
        if by_name and job.run:
            words = "run", "view", job.run, "--job", job.id, "--log-failed"
            try:
                self._run(log, LOG_TIMEOUT, *words, "-R", f"{job.host}/{job.repository}")
            except GitHubError as error:
                if error.general:
                    raise
        if log.seek(0, os.SEEK_END) == 0:  # it gives nothing until the whole run is over
            request = _request(job, f"actions/jobs/{job.id}/logs")
            try:
                self._run(log, LOG_TIMEOUT, *request)
            except GitHubError as error:
                if _ESCAPES not in str(error):
                    raise
                self._run(log, LOG_TIMEOUT, *request, _ESCAPES)

    def _read_annotations(
        self, job: ActionsJob, read: Callable[[IO[bytes]], Value | None]
    ) -> Value | None:
        path = f"check-runs/{job.id}/annotations?per_page=100"
        commands = (
            f"::error file={quote(note.path)},line={note.start_line}::{quote(note.message or '')}\n"
            for note in self._if_there(list[_Annotation], *_request(job, path)) or ()
            if note.annotation_level == "failure"
        )
        return read(BytesIO("".join(commands).encode()))

    def _fact(self, job: ActionsJob, path: str) -> _Origin:
        """These never change, so each is asked for once."""
        if (request := _request(job, path)) not in _origins:
            if (found := self._if_there(_Origin, *request)) is None:
                return _Origin()
            if len(_origins) > _MOST_ORIGINS:
                _origins.clear()
            _origins[request] = found
        return _origins.get(request, _Origin())

    def _if_there(self, kind: type[Value], *arguments: str) -> Value | None:
        try:
            return self._json(kind, *arguments)
        except GitHubError as error:
            if error.general:
                raise
            return None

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
                    output.seek(0)
                    output.truncate()
                    general = timeout == TIMEOUT or self._cancelled()  # not just one long log
                    raise GitHubError(f"gh gave no answer in {timeout:.0f} s.", general=general)
                time.sleep(0.02)
            errors.seek(0)
            complaint = one_line(errors.read(500).decode(errors="replace")).strip()
        if process.returncode == 4 or re.search("HTTP 401|Bad credentials", complaint):
            raise GitHubError("gh is not logged in. Run: gh auth login", general=True)
        if process.returncode and "rate limit" in complaint.lower():
            raise GitHubError("GitHub's rate limit is reached.", general=True)
        if process.returncode:
            output.seek(0)
            output.truncate()
            raise GitHubError(f"gh failed: {complaint}")


def _request(job: ActionsJob, path: str) -> tuple[str, ...]:
    return "api", f"repos/{job.repository}/{path}", "--hostname", job.host


def _scratch_file() -> IO[bytes]:
    try:
        return tempfile.TemporaryFile()
    except OSError as error:
        message = f"There is nowhere to keep gh's answer: {error.strerror}."
        raise GitHubError(message, general=True) from error
