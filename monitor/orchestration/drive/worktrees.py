"""Gives an agent task a git worktree, and merges its work back.

Work that is not committed counts as much as work that is. So both sides are taken as snapshots,
through an index of our own, and the user's index and branch change only if the agent committed.
"""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from monitor.orchestration.errors import RunError
from monitor.support import locks
from monitor.support.files import make_folders

_HOME = ".a5c/worktrees"
_ELSEWHERE = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_IDENTITY = ("-c", "user.name=babysitter", "-c", "user.email=babysitter@localhost")
_MOST_NAMED = 10


class Worktree(Struct, frozen=True):
    project: str  # the top of the work tree that it was taken from
    folder: str
    head: str  # the project's commit then
    base: str  # the project's files then, as a tree
    runs: str  # the folder of runs, which is no part of the work


class WorktreeError(Exception):
    def __init__(self, message: str, name: str = "WorktreeError") -> None:
        super().__init__(message)
        self.name = name


def project_of(folder: Path) -> Path:
    """The top of its work tree. Raises RunError unless worktrees can be used there."""
    try:
        version = _git(folder, "version").split()[2]
        if [int(part) for part in version.split(".")[:2]] < [2, 38]:
            raise WorktreeError(f"git is {version}")
        return Path(_git(folder, "rev-parse", "--show-toplevel", "HEAD").partition("\n")[0])
    except WorktreeError as error:
        needs = f"--worktrees needs git 2.38 or later, and a repository with a commit in {folder}"
        raise RunError("NO_WORKTREES", f"{needs}: {error}.") from None


def make(project: Path, name: str, runs: Path) -> Worktree:
    """It starts as the project is, with the same changes uncommitted."""
    folder = project / _HOME / name
    make_folders(folder.parent)
    (folder.parent / ".gitignore").write_text("*\n")
    with locks.held(folder.parent), _own_index(project) as index:
        head, base = _git(project, "rev-parse", "HEAD"), _snapshot(project, index, runs)
        shutil.rmtree(folder, ignore_errors=True)  # a crash may have left it, before any agent came
        _git(project, "worktree", "add", "-f", "--detach", "--no-checkout", str(folder), head)
        _git(folder, "read-tree", "--reset", "-u", base)
        _git(folder, "reset", "-q")
    return Worktree(str(project), str(folder), head, base, str(runs))


def merge(tree: Worktree, spare: Path) -> None:
    """Raises WorktreeError, with the project as it was. After a crash it can be called again.

    An ignored file that the project has too goes to `spare`.
    """
    project, folder = Path(tree.project), Path(tree.folder)
    with locks.held(folder.parent), _own_index(project) as index:
        ours, theirs = _snapshot(project, index, Path(tree.runs)), _files_of(tree)
        base = _commit(project, tree.base, "The project as the task found it", tree.head)
        work = _commit(project, theirs, f"The work of {folder.name}", base)
        files = _merged(tree, _commit(project, ours, "The project", base), work, work)
        old, new = _git(project, "rev-parse", "HEAD"), _git(folder, "rev-parse", "HEAD")
        head = old if _has(project, old, new) else new
        if not _has(project, head, old):
            message = f"Merge {folder.name}"
            head = _commit(project, _merged(tree, old, new, work), message, old, new, as_user=True)
        _git(project, "read-tree", "-m", "-u", ours, files, index=index)
        if head != old:
            changed = _git(project, "diff-tree", "-r", "-z", "--name-only", old, head)
            paths = "--pathspec-from-file=-", "--pathspec-file-nul"
            if changed:
                _git(project, "--literal-pathspecs", "reset", "-q", head, *paths, given=changed)
            _git(project, "update-ref", "-m", f"babysitter: {folder.name}", "HEAD", head, old)
        for path in _ignored(folder):
            _bring_back(folder / path, project / path, spare / path)


def tidy(tree: Worktree, *, merged: bool) -> bool:
    """Remove it, unless it holds work that the project lacks. Returns whether it is kept."""
    folder = Path(tree.folder)
    with suppress(WorktreeError, OSError):
        if merged or (
            (_files_of(tree), _git(folder, "rev-parse", "HEAD")) == (tree.base, tree.head)
            and not _ignored(folder)
        ):
            _git(Path(tree.project), "worktree", "remove", "--force", "--force", tree.folder)
    return folder.exists()


def _merged(tree: Worktree, ours: str, theirs: str, work: str) -> str:
    project, folder = Path(tree.project), Path(tree.folder)
    words = "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs
    done = _run(project, *words)
    if done.returncode not in (0, 1) or not done.stdout:
        raise _failed(words[0], done)
    files, *conflicts = os.fsdecode(done.stdout).rstrip("\0").split("\0")
    if done.returncode == 0:
        return files
    branch = f"babysitter/{folder.name}"
    _git(project, "update-ref", f"refs/heads/{branch}", work)
    raise WorktreeError(
        f"it conflicts with the project in {', '.join(conflicts[:_MOST_NAMED]) or 'a folder'}. "
        f"The project is unchanged, and the work is the last commit of the branch {branch}",
        "MergeConflict",
    )


def _files_of(tree: Worktree) -> str:
    with _own_index(folder := Path(tree.folder)) as index:
        _git(folder, "read-tree", "--reset", tree.base, index=index)  # it may hold ignored files
        return _snapshot(folder, index, Path(tree.runs))


def _snapshot(top: Path, index: Path, runs: Path) -> str:
    _git(top, "add", "-A", index=index)
    if top in runs.parents:
        gone = "rm", "-rfq", "--cached", "--ignore-unmatch", "--", str(runs)
        _git(top, "--literal-pathspecs", *gone, index=index)
    return _git(top, "write-tree", index=index)


@contextmanager
def _own_index(top: Path) -> Iterator[Path]:
    """A copy, for it knows which files are unchanged."""
    with tempfile.TemporaryDirectory() as folder:
        with suppress(FileNotFoundError):
            shutil.copy2(top / _git(top, "rev-parse", "--git-path", "index"), f"{folder}/index")
        yield Path(folder, "index")


def _commit(top: Path, files: str, message: str, *parents: str, as_user: bool = False) -> str:
    named = as_user and _run(top, "var", "GIT_COMMITTER_IDENT").returncode == 0
    words = "commit-tree", files, "-m", message, *(f"-p{parent}" for parent in parents)
    return _git(top, *(() if named else _IDENTITY), *words)


def _has(top: Path, commit: str, ancestor: str) -> bool:
    return _run(top, "merge-base", "--is-ancestor", ancestor, commit).returncode == 0


def _ignored(folder: Path) -> list[str]:
    listed = _git(folder, "ls-files", "-zoi", "--exclude-standard", "--directory").split("\0")
    return [path.rstrip("/") for path in listed if path and not path.startswith(".a5c/")]


def _bring_back(source: Path, target: Path, spare: Path) -> None:
    if source.is_dir() and not source.is_symlink() and target.is_dir():
        for each in list(source.iterdir()):
            _bring_back(each, target / each.name, spare / each.name)
    elif os.path.lexists(source):
        place = spare if os.path.lexists(target) else target
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(source, place)


def _git(top: Path, *words: str, index: Path | None = None, given: str = "") -> str:
    done = _run(top, *words, index=index, given=given)
    if done.returncode:
        raise _failed(next(word for word in words if word[0] != "-" and "=" not in word), done)
    return os.fsdecode(done.stdout).removesuffix("\n")


def _run(
    top: Path, *words: str, index: Path | None = None, given: str = ""
) -> subprocess.CompletedProcess[bytes]:
    variables = {name: value for name, value in os.environ.items() if name not in _ELSEWHERE}
    # Without this, git would take a worktree that has lost its `.git` for a part of the project.
    variables |= {"GIT_CEILING_DIRECTORIES": str(top.parent)} if top.match(f"{_HOME}/*") else {}
    try:
        return subprocess.run(
            ["git", "-C", top, *words],
            input=os.fsencode(given),
            capture_output=True,
            env=variables | ({"GIT_INDEX_FILE": str(index)} if index else {}),
            start_new_session=True,  # so that Ctrl-C does not leave a file half written
        )
    except OSError as error:
        raise WorktreeError(f"git cannot be run: {error.strerror}") from error


def _failed(command: str, done: subprocess.CompletedProcess[bytes]) -> WorktreeError:
    said = " ".join(done.stderr.decode(errors="replace").split())[:300].rstrip(".")
    return WorktreeError(f"git {command} failed: {said}")
