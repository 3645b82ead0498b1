"""Saves a pane as a fixture: its coloured text, and a line in the folder's index."""

import json
import os
import re
import socket
from itertools import count
from pathlib import Path

from msgspec import Struct

from monitor.tmux.panes import Pane


class Label(Struct, frozen=True):
    agent: str
    scenario: str
    state: str
    reason: str | None
    version: str
    needs: str = "screen"  # or "process" or "time", when the frame alone cannot show the state
    selected: str | None = None


def save(folder: Path, pane: Pane, text: str, label: Label) -> Path:
    """Returns its path. No earlier fixture is overwritten."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    parts = (label.agent, label.version, label.scenario, f"{pane.width}x{pane.height}")
    stem = "-".join(re.sub(r"[^\w.]+", "-", part)[:40].strip(".-") for part in parts if part)
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    id_ = next(n for n in names if not (folder / f"{n}.ansi").exists())
    _write(folder / f"{id_}.ansi", text, os.O_EXCL)
    line = {
        "id": id_,
        "agent": label.agent,
        "version": label.version,
        "scenario": label.scenario,
        "cols": pane.width,
        "rows": pane.height,
        "state": label.state,
        "reason": label.reason,
        "decoy": label.scenario.startswith("decoy"),
        "title": "host" if pane.title == socket.gethostname() else pane.title,  # tmux's default
        "command": pane.command,
        "cursor_x": pane.cursor_x,
        "cursor_y": pane.cursor_y,
        "cursor_flag": int(pane.cursor_shown),
        "alternate_on": int(pane.alternate),
        "pane_dead": int(pane.dead),
        "needs": label.needs,
        "selected": label.selected,
    }
    index = folder / "index.jsonl"
    unfinished = index.exists() and index.read_bytes()[-1:] not in (b"", b"\n")
    _write(index, "\n" * unfinished + json.dumps(line, ensure_ascii=False) + "\n", os.O_APPEND)
    return folder / f"{id_}.ansi"


def _write(path: Path, text: str, flag: int) -> None:
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | flag, 0o600), "wb") as file:
        file.write(text.encode())
