"""Each folder of fixtures/stored is a home folder as one release left it."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from monitor.claude import binding
from monitor.config import load_config
from monitor.history.database import Database
from tests.support.command import babysit
from tests.support.frames import ROOT
from tests.support.runs import Flow, answer

WRITTEN_IN = Path("/tmp/stored")  # the files name it; nothing here opens it


@pytest.fixture(
    autouse=True, params=sorted((ROOT / "fixtures/stored").iterdir()), ids=lambda path: path.name
)
def stored(request, home):
    shutil.copytree(request.param, home, dirs_exist_ok=True)
    meta = home / ".a5c/runs/r1/run.json"
    meta.write_text(meta.read_text().replace(str(WRITTEN_IN), str(home)))


def test_a_run_goes_on_from_its_breakpoint(home):
    run = Flow(home / ".a5c/runs/r1")
    assert run("run:status")["pendingByKind"] == {"breakpoint": 1}
    assert run("run:rebuild-state")["eventCount"] == 8
    assert run.answer_all({"approved": True})["output"] == [2027, ["app\n", "docs\n"], True]
    assert binding.load("s1").run == f"{WRITTEN_IN}/.a5c/runs/r1"


def test_rules_and_config():
    assert answer("breakpoint:should-auto-approve", "confirm.ship")["recommended"]
    assert load_config().after.idle == 1200


def test_a_wrapped_command_and_its_history():
    assert json.loads(babysit("status", "-s", "ci", "--json").stdout)["status"]["exit_code"] == 2
    assert babysit("log", "-s", "ci").stdout == "compiling\n"
    with closing(Database(WRITTEN_IN / "tmux", 5)) as store:
        entries, watched = store.read(0)
    assert {(entry.kind, entry.state) for entry in entries} == {
        ("state", "ERRORED"),
        ("alert", "ERRORED"),
    }
    assert [period.name for period in watched] == ["ci"]
