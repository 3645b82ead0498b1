"""Reads the files in which ao, the agent orchestrator, describes its workers."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path

import msgspec

from classifiers.screen import plain
from monitor.observe.sources.database import rows
from monitor.support.files import json_in, small_file

_SESSION = re.compile(r"[0-9a-f]{12}-(.+-\d+)")
_FROM_DATABASE = """
SELECT id, runtime_handle_id, workspace_path, branch,
    (SELECT url FROM pr WHERE session_id = sessions.id
     ORDER BY pr_state IN ('open', 'draft') DESC, updated_at DESC)
FROM sessions WHERE NOT is_terminated AND runtime_handle_id != ''
"""


class AoLayout(Enum):
    LINES = auto()  # the fork, and upstream before 0.3: `key=value` files
    JSON = auto()  # upstream's later TypeScript releases
    DATABASE = auto()  # upstream in Go


class AoWorker(msgspec.Struct, frozen=True):
    id: str
    session: str
    worktree: str | None
    branch: str | None
    pr_url: str | None
    layout: AoLayout
    project: Path  # the folder of its project's files, or of the database

    @property
    def pr(self) -> int | None:
        number = re.search(r"(?:^|/|#)(\d{1,9})/?$", self.pr_url or "")
        return int(number[1]) if number else None


def id_in(session: str) -> str | None:
    """`ao-7` for the session `<12 hex digits>-ao-7`."""
    found = _SESSION.fullmatch(session)
    return found[1] if found else None


def read_workers() -> dict[str, AoWorker]:
    """ao's workers, by tmux session."""
    root = Path.home() / ".agent-orchestrator"
    found = (
        *map(_from_lines, sorted(root.glob("*/sessions/[!.]*"))),
        *map(_from_json, sorted(root.glob("projects/*/sessions/[!.]*.json"))),
        *_from_database(Path.home() / ".ao/data/ao.db"),
    )
    return {worker.session: worker for worker in found if worker}


def _from_lines(path: Path) -> AoWorker | None:
    pairs = (line.partition("=") for line in plain(_text_in(path)).split("\n"))
    values = {key.strip(): value.strip() for key, _, value in pairs if value.strip()}
    project = path.parent.parent
    session = values.get("tmuxName", f"{project.name.partition('-')[0]}-{path.name}")
    facts = values.get("worktree"), values.get("branch"), values.get("pr")
    return AoWorker(path.name, session, *facts, AoLayout.LINES, project) if values else None


def _from_json(path: Path) -> AoWorker | None:
    values = json_in(path)
    session = _at(values, "tmuxName") or path.stem
    pr = _at(values, "lifecycle", "pr", "url") or _at(values, "pr")
    facts = _at(values, "worktree"), _at(values, "branch"), pr
    return (
        AoWorker(path.stem, session, *facts, AoLayout.JSON, path.parent.parent) if values else None
    )


def _from_database(path: Path) -> Iterator[AoWorker]:
    for id_, session, worktree, branch, pr in rows(path, _FROM_DATABASE):
        facts = _at(worktree), _at(branch), _at(pr)
        yield AoWorker(str(id_), str(session), *facts, AoLayout.DATABASE, path.parent)


def _at(value: object, *keys: str) -> str | None:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return plain(value) or None if isinstance(value, str) else None


def _text_in(path: Path) -> str:
    return (small_file(path) or b"").decode("utf-8-sig", "replace")
