"""Reads the files in which ao, the agent orchestrator, describes its workers."""

import re
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from classifiers.screen import plain
from monitor.observe.server import AO_SESSION

_MAX_BYTES = 1 << 20


class AoWorker(Struct, frozen=True):
    id: str
    session: str
    worktree: str | None = None
    branch: str | None = None
    pr_url: str | None = None

    @property
    def pr(self) -> int | None:
        number = re.search(r"(?:^|/|#)(\d{1,9})/?$", self.pr_url or "")
        return int(number[1]) if number else None


def id_in(session: str) -> str | None:
    """`ao-7` for the session `<12 hex digits>-ao-7`."""
    found = AO_SESSION.fullmatch(session)
    return found[1] if found else None


def read_workers() -> dict[str, AoWorker]:
    """ao's workers, by tmux session."""
    workers = {}
    for path in sorted(Path.home().glob(".agent-orchestrator/*/sessions/[!.]*")):
        with suppress(OSError):
            if path.is_file() and (worker := _read(path)):
                workers[worker.session] = worker
    return workers


def _read(path: Path) -> AoWorker | None:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = plain(file.read(_MAX_BYTES)).split("\n")
    pairs = (line.partition("=") for line in lines)
    values = {key.strip(): value.strip() for key, _, value in pairs if value.strip()}
    if not values:
        return None
    config_hash = path.parent.parent.name.partition("-")[0]
    return AoWorker(
        id=path.name,
        session=values.get("tmuxName", f"{config_hash}-{path.name}"),
        worktree=values.get("worktree"),
        branch=values.get("branch"),
        pr_url=values.get("pr"),
    )
