"""Asks git, off the main thread, for a folder's branch and whether it has uncommitted work."""

import os
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path

from msgspec import Struct

from monitor.observe import scaffolding
from monitor.observe.git import TIMEOUT, Git
from monitor.observe.repository import top_folder

# git would enter a submodule under that one's own config, so each is asked by itself.
_STATUS = ("status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=dirty")
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}
_EDITED, _UNTRACKED = ".M", "?"
_MOST_PATHS = 1000  # on one command line


class Checkout(Struct, frozen=True):
    branch: str | None
    uncommitted: bool | None
    checked: float


class Checkouts:
    """The latest answer for each work tree. Asking never waits."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(min(8, 2 * (os.cpu_count() or 1)))
        self._tops: dict[str, tuple[Path | None, float]] = {}
        self._answers: dict[Path, Checkout] = {}
        self._asked: dict[Path, Future[None]] = {}

    def get(
        self, folder: str, not_before: float, now: float, *, of_ao: bool = False
    ) -> Checkout | None:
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
            self._asked[top] = self._pool.submit(self._ask, top, now, of_ao)
        return answer

    def is_asking(self, folder: str) -> bool:
        top, _ = self._tops.get(folder, (None, None))
        return top in self._asked and not self._asked[top].done()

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

    def _ask(self, top: Path, now: float, of_ao: bool) -> None:
        self._answers[top] = Checkout(*_examine(top, of_ao), checked=now)


def _examine(top: Path, of_ao: bool) -> tuple[str | None, bool | None]:
    """The branch, and whether there is uncommitted work."""
    git = Git(top)
    # Said outright, for a user's settings can hide untracked files.
    status = git(*_STATUS, "--untracked-files=normal", "--branch", "--no-ahead-behind")
    if status is None:
        return None, None
    head = status.partition("# branch.head ")[2].partition("\0")[0]
    branch = os.fsencode(head).decode(errors="replace") if head != "(detached)" else None
    changes = _changes(status)
    if changes and of_ao and all(map(scaffolding.may_hold, changes)):
        changes = _changes(git(*_STATUS, "--untracked-files=all") or status)
        changes = {
            path: how
            for path, how in changes.items()
            if not scaffolding.is_aos_doing(git, path, tracked=how != _UNTRACKED)
        }
    if changes:
        return branch, None if _only_filtered(git, changes) else True
    return branch, any(_examine(module, of_ao=False)[1] for module in _submodules(git))


def _changes(status: str) -> dict[str, str]:
    """By path: git's two letters, or `?`."""
    return {
        entry.split(" ", _FIELDS_BEFORE_PATH[entry[0]])[-1]: (
            _UNTRACKED if entry[0] == "?" else entry[2:4]
        )
        for entry in status.split("\0")
        if entry[:1] in _FIELDS_BEFORE_PATH
    }


def _only_filtered(git: Git, changes: dict[str, str]) -> bool:
    """Whether each file may only look edited because its filter was not run."""
    if not git.filters_off or set(changes.values()) != {_EDITED}:
        return False
    attributes = git("check-attr", "-z", "filter", "--", *list(changes)[:_MOST_PATHS]) or ""
    return git.filters_off.issuperset(attributes.split("\0")[2::3])


def _submodules(git: Git) -> list[Path]:
    """Those that are checked out, and that `.gitmodules` does not ask to ignore."""
    if not os.path.lexists(git.top / ".gitmodules"):
        return []
    listed = git("config", "--file=.gitmodules", "--no-includes", "--list", "-z") or ""
    values = dict(entry.partition("\n")[::2] for entry in listed.split("\0"))
    folders = {
        Path(os.path.realpath(git.top / path))
        for key, path in values.items()
        if key.endswith(".path") and values.get(f"{key[:-4]}ignore", "none") == "none"
    }
    top = Path(os.path.realpath(git.top))
    return [f for f in folders if top in f.parents and os.path.lexists(f / ".git")]
