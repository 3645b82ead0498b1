"""Installs the plugin into Claude Code, from a local marketplace that holds a copy of it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from monitor.errors import BabysitError
from monitor.support.files import private_folder, state_folder

PLUGIN = Path(__file__).with_name("plugin")
_ID = "babysitter@babysit"


def commands() -> list[list[str]]:
    return [
        ["claude", "plugin", "marketplace", "add", str(_folder())],
        ["claude", "plugin", "install", _ID],
    ]


def install() -> str:
    """What Claude Code said. An earlier copy is replaced."""
    if shutil.which("claude") is None:
        raise BabysitError("Claude Code is not installed, or `claude` is not on PATH.")
    _write_marketplace()
    # Claude Code keeps its own copy of a plugin, and refuses to add a marketplace twice.
    _run(["claude", "plugin", "uninstall", _ID])
    _run(["claude", "plugin", "marketplace", "remove", "babysit"])
    said = ""
    for command in commands():
        done = _run(command)
        if done.returncode:
            raise BabysitError(f"{' '.join(command)} failed: {done.stdout.strip()}")
        said += done.stdout
    return said


def _folder() -> Path:
    return state_folder() / "marketplace"


def _write_marketplace() -> None:
    from importlib.metadata import version

    private_folder((folder := _folder()) / ".claude-plugin")
    shutil.rmtree(folder / "plugin", ignore_errors=True)
    shutil.copytree(PLUGIN, folder / "plugin")
    # The hooks must reach this install, whatever is on Claude Code's PATH.
    (folder / "plugin/hooks/program").write_text(str(Path(sys.argv[0]).absolute()))
    plugin = {"name": "babysitter", "source": "./plugin", "version": version("babysit")}
    manifest = {"name": "babysit", "owner": {"name": "babysit"}, "plugins": [plugin]}
    (folder / ".claude-plugin/marketplace.json").write_text(json.dumps(manifest))


def _run(command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        check=False,
    )
