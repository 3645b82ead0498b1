"""Where a run's project and process are now, for a project can be copied, moved or checked out."""

import os
from pathlib import Path

from monitor.orchestration.store.values import JsonObject


def workspace(folder: Path, facts: JsonObject) -> Path:
    """The folder that the run was created from. If the run is kept in that project, it follows."""
    home = _project_of(folder)
    if not facts.get("cwd"):  # the SDK's
        return home or Path.cwd()
    cwd = Path(facts["cwd"])
    if not facts.get("createdIn"):
        moved = not cwd.exists() or (cwd / ".a5c/runs" / folder.name).exists()
        return home if home and home != Path.home().resolve() and moved else cwd
    was = Path(facts["createdIn"])
    project = _project_of(was)
    within = project is not None and project != Path.home().resolve() and project in cwd.parents
    if was == folder or not (within or cwd in was.parents):
        return cwd
    # Only the part of its path that lay inside the project has to be the same.
    inside = was.relative_to(project if project and within else cwd).parent.parts
    if inside and folder.parent.parts[-len(inside) :] != inside:
        return cwd
    return Path(os.path.normpath(folder / os.path.relpath(cwd, was)))


def entry(folder: Path, facts: JsonObject) -> Path:
    """The process's file. One outside the project stays behind when that moves."""
    ref = facts["entrypoint"]["importPath"]
    found = [Path(base, ref).resolve() for base in (folder, facts.get("createdIn") or folder)]
    then = Path(facts.get("cwd") or folder)
    left_behind = then in found[1].parents and workspace(folder, facts) != then
    return found[0] if left_behind or found[0].exists() or not found[1].exists() else found[1]


def _project_of(folder: Path) -> Path | None:
    return folder.parents[2] if folder.parent.parent.name == ".a5c" else None
