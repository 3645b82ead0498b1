import json
import sys
from importlib.metadata import PathDistribution

import pytest

from monitor.cli.upgrade_source import upgrade_command
from monitor.errors import BabysitError

GIT = {"url": "https://example.com/b.git", "vcs_info": {"vcs": "git", "requested_revision": "main"}}


@pytest.fixture
def command(home, monkeypatch):
    monkeypatch.setattr("monitor.cli.upgrade_source.find_program", lambda name: name)

    def of(origin, *, installer="pip", mark=None):
        (home / "INSTALLER").write_text(installer)
        if origin:
            (home / "direct_url.json").write_text(json.dumps(origin))
        if mark:
            (home / mark).touch()
        return upgrade_command(PathDistribution(home), home)

    return of


@pytest.mark.parametrize(
    ("installer", "mark", "start"),
    [
        ("pip", None, [sys.executable, "-P", "-m", "pip"]),
        ("pip", "pipx_metadata.json", ["pipx", "install"]),
        ("uv", "uv-receipt.toml", ["uv", "tool"]),
        ("uv", None, ["uv", "pip"]),
    ],
)
def test_the_same_installer_and_source(installer, mark, start, command):
    words = command(GIT, installer=installer, mark=mark)
    assert (words[: len(start)], words[-1]) == (start, "git+https://example.com/b.git@main")
    assert "babysit" not in words


def test_a_clone_stays_editable(command, home):
    (clone := home / "my clone").mkdir()
    assert command({"url": clone.as_uri(), "dir_info": {"editable": True}})[-2:] == [
        "--editable",
        str(clone),
    ]


@pytest.mark.parametrize("origin", [None, {"url": "babysit"}, {"url": "file:///gone/b.whl"}])
def test_never_by_bare_name(origin, command):
    with pytest.raises(BabysitError):
        command(origin)
