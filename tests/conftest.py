"""Every test gets a home folder and a tmux socket of its own, and no desktop."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from classifiers import load_catalog
from tests.support.rig import clock, rig  # noqa: F401
from tests.support.scripted import agent  # noqa: F401
from tests.support.stage import Stage


@pytest.fixture(autouse=True)
def home(monkeypatch):
    # Short, because a socket's path is limited to about a hundred bytes.
    folder = Path(tempfile.mkdtemp(prefix="bs", dir="/tmp")).resolve()
    for name in list(os.environ):
        if name.startswith(("XDG_", "TMUX", "DBUS_", "CLAUDE", "GIT_", "GH_", "AO_", "BABYSIT")):
            monkeypatch.delenv(name)
    for name in ("HOME", "TMUX_TMPDIR", "XDG_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def stage(home):
    stage = Stage(home)
    yield stage
    stage.close()


@pytest.fixture(scope="session")
def catalog():
    return load_catalog()


@pytest.fixture
def configure(home):
    """Writes the default config file, with the desktop off unless the text says otherwise."""

    def write(text=""):
        path = home / ".config/babysit/config.yaml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text if "notify:" in text else f"notify: {{desktop: false}}\n{text}")
        return path

    return write


@pytest.fixture
def repository(home):
    folder = home / "shop"
    folder.mkdir()
    (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    (folder / "cart.py").write_text("total = 0\n")
    for words in (("init", "-qb", "fix/cart"), ("add", "."), ("commit", "-qm", "Start")):
        subprocess.run(["git", *words], cwd=folder, check=True)
    return folder
