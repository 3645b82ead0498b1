"""Asks git, off the main thread, for a folder's branch and whether it has uncommitted work."""

import os
import subprocess
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path

from msgspec import Struct

from monitor.observe.server import find_program

TIMEOUT = 5.0


class Checkout(Struct, frozen=True):
    branch: str | None
    uncommitted: bool | None
    checked: float


def git(folder: Path, *arguments: str) -> str | None:
    """What git printed, or None if it failed."""
    # A repository's file-system monitor is a program, and the folder may not be trusted yet.
    options = ["--no-optional-locks", "-c", "core.fsmonitor=false", "-C", str(folder)]
    elsewhere = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    try:
        done = subprocess.run(
            [find_program("git") or "git", *options, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env={name: value for name, value in os.environ.items() if name not in elsewhere},
            timeout=TIMEOUT,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode == 0 else None


def top_folder(folder: str) -> Path | None:
    """The root of the work tree that holds `folder`."""
    path = Path(folder)
    if not path.is_absolute():
        return None
    return next((top for top in (path, *path.parents) if os.path.lexists(top / ".git")), None)


class Checkouts:
    """The latest answer for each work tree. Asking never waits."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(min(8, 2 * (os.cpu_count() or 1)))
        self._tops: dict[str, tuple[Path | None, float]] = {}
        self._answers: dict[Path, Checkout] = {}
        self._asked: dict[Path, Future[None]] = {}

    def get(self, folder: str, not_before: float, now: float) -> Checkout | None:
        """What is known. git is asked again if that dates from before `not_before`."""
        top, found = self._tops.get(folder, (None, None))
        if found is None or found < not_before:
            top, _ = self._tops[folder] = top_folder(folder), now
        if top is None:
            return None
        asked = self._asked.get(top)
        idle = asked is None or asked.done()
        answer = self._answers.get(top)
        if idle and (answer is None or answer.checked < not_before):
            self._asked[top] = self._pool.submit(self._ask, top, now)
        return answer

    def keep_only(self, folders: Collection[str]) -> None:
        """Forget the rest, so that workers which come and go leave nothing behind."""
        if len(self._tops) > 2 * len(folders):
            self._tops = {name: found for name, found in self._tops.items() if name in folders}
            for top in self._asked.keys() - {top for top, _ in self._tops.values()}:
                del self._asked[top]
                self._answers.pop(top, None)

    def wait(self) -> None:
        """Until git has answered, or has given no answer at all for as long as it may take."""
        pending = set(self._asked.values())
        while pending:
            done, pending = wait(pending, TIMEOUT - 0.5)
            if not done:
                return

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _ask(self, top: Path, now: float) -> None:
        status = git(top, "status", "--porcelain=v2", "--branch", "--no-ahead-behind")
        lines = (status or "").splitlines()
        heads = [line.split(" ", 2)[2] for line in lines if line.startswith("# branch.head ")]
        self._answers[top] = Checkout(
            branch=heads[0] if heads and heads[0] != "(detached)" else None,
            uncommitted=None if status is None else any(line[:1] != "#" for line in lines),
            checked=now,
        )
