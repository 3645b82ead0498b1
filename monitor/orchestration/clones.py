"""Downloads a process library from a git repository, and brings it up to date."""

import re
import subprocess
from pathlib import Path

from monitor.orchestration.errors import RunError
from monitor.orchestration.store import disk
from monitor.orchestration.store.values import JsonObject, present


def clone(url: str, folder: Path, ref: str | None) -> JsonObject:
    if folder.exists():
        raise RunError("INVALID_LIBRARY", f"{folder} exists. Use process-library:update.")
    disk.make_folder(folder.parent)
    branch = [f"--branch={ref}"] if ref else []
    _git(Path.cwd(), "clone", "-q", "--depth=1", *branch, "--", url, str(folder))
    return _described(folder, url, ref)


def update(folder: Path, ref: str | None) -> JsonObject:
    if not (folder / ".git").exists():
        raise RunError("INVALID_LIBRARY", f"{folder} is not a clone. Use process-library:clone.")
    url = _git(folder, "remote", "get-url", "origin")
    if ref or not _git(folder, "branch", "--show-current"):
        return fetch(url, folder, ref)
    _git(folder, "pull", "-q", "--ff-only")
    return _described(folder, url, ref)


def fetch(url: str, folder: Path, ref: str | None) -> JsonObject:
    """Check that revision out, whatever the folder had. git refuses to lose an edit."""
    disk.make_folder(folder)
    _git(folder, "init", "-q")
    _git(folder, "fetch", "-q", "--depth=1", "--", url, ref or "HEAD")
    _git(folder, "checkout", "-q", "FETCH_HEAD")
    return _described(folder, url, ref)


def _described(folder: Path, url: str, ref: str | None) -> JsonObject:
    shown = re.sub(r"^(https?://)[^/]*@", r"\1", url)  # without any token
    return present(dir=str(folder), repo=shown, ref=ref, revision=_git(folder, "rev-parse", "HEAD"))


def _git(folder: Path, *words: str) -> str:
    done = subprocess.run(["git", "-C", folder, *words], capture_output=True, errors="replace")
    if done.returncode:
        raise RunError("INVALID_LIBRARY", f"git {words[0]} failed: {done.stderr.strip()}")
    return done.stdout.strip()
