import json
import os
import sys
from pathlib import Path

import pytest

from tests.support.frames import DONE, IN_TOOL


@pytest.fixture(autouse=True)
def project(home, monkeypatch, configure):
    configure()
    folder = home / "my project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def briefs(home, stage, configure, monkeypatch):
    """Puts a scripted `claude` on PATH, and gives a function that lists what it has been told."""
    configure("poll: 0.2s")
    frames = {"idle": DONE, "working": IN_TOOL, "done": DONE}
    painted = {name: f"\x1b[?2004h{frame.painted()}" for name, frame in frames.items()}
    (home / "frames").write_text(json.dumps(painted))
    (home / "briefs").touch()
    (program := home / "bin/claude").parent.mkdir()
    source = (Path(__file__).parents[1] / "support/working_claude.py").read_text()
    program.write_text(f"#!{sys.executable} -Xutf8\n{source}")
    program.chmod(0o700)
    monkeypatch.setenv("PATH", f"{program.parent}:{os.environ['PATH']}")
    return lambda: list(map(json.loads, (home / "briefs").read_text().splitlines()))
