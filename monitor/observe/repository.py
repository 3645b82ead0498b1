"""Finds a folder's work tree and repository from their files, without running git."""

import os
from pathlib import Path

from monitor.support.files import small_file


def top_folder(folder: str) -> Path | None:
    """The root of the work tree that holds `folder`."""
    path = Path(folder)
    if not path.is_absolute():
        return None
    return next((top for top in (path, *path.parents) if os.path.lexists(top / ".git")), None)


def git_folders(top: Path) -> tuple[Path, Path]:
    """A work tree's own git folder, and the one with its config, which linked worktrees share."""
    own = _follow(top / ".git", top) or top / ".git"
    return own, _follow(own / "commondir", own) or own


def main_folder(top: Path) -> Path:
    """The checkout or bare repository that `top` is a linked worktree of, or else `top`."""
    own, common = git_folders(top)
    if own == common:
        return top
    common = Path(os.path.realpath(common))
    return common.parent if common.name == ".git" else common


def _follow(link: Path, base: Path) -> Path | None:
    text = (small_file(link) or b"").partition(b"\0")[0].removeprefix(b"gitdir: ").rstrip(b"\r\n")
    return base / os.fsdecode(text) if text else None
