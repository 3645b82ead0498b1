"""Each folder of fixtures/stored is a home folder as one release left it."""

import json
import os
import re
import shutil
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from classifiers import load_catalog
from monitor.claude import binding
from monitor.config import load_config
from monitor.history.database import Database
from monitor.orchestration.drive.job import Job
from monitor.tmux.address import Address
from monitor.tmux.client import Tmux
from monitor.workers.launches import Launches
from monitor.workers.store import RecordStore
from tests.support.command import babysit
from tests.support.frames import ROOT
from tests.support.rig import ShiftedClock
from tests.support.runs import Flow, answer

WRITTEN_IN = Path("/tmp/stored")  # the files name it; nothing here opens it
RELEASES = sorted((ROOT / "fixtures/stored").iterdir())
SINCE_0_2 = RELEASES[1:]


@pytest.fixture(autouse=True, params=RELEASES, ids=lambda path: path.name)
def stored(request, home):
    shutil.copytree(request.param, home, dirs_exist_ok=True)
    for meta in home.glob(".a5c/runs/*/run.json"):
        meta.write_text(meta.read_text().replace(str(WRITTEN_IN), str(home)))


def test_a_run_goes_on_from_its_breakpoint(home):
    run = Flow(home / ".a5c/runs/r1")
    assert run("run:status")["pendingByKind"] == {"breakpoint": 1}
    assert run("run:rebuild-state")["eventCount"] == 8
    assert run.answer_all({"approved": True})["output"] == [2027, ["app\n", "docs\n"], True]
    assert binding.load("s1").run == f"{WRITTEN_IN}/.a5c/runs/r1"


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_chains_whose_results_came_out_of_order_keep_their_steps(home):
    run = Flow(home / ".a5c/runs/chains")
    for action in reversed(run.actions()):
        run.post(action["effectId"], action["taskDef"]["inputs"].upper())
    assert run.settle()["output"] == [["A", "A2"], ["B", "B2"]]


def test_a_failed_run_is_retried(home):
    run = Flow(home / ".a5c/runs/failing")
    (home / "shop/mended").write_text("yes")
    assert run("run:retry")["kept"] == 1
    assert run("run:drive")["output"] == "yes"
    assert not (home / "shop/builds").exists()


def test_rules_config_and_a_profile():
    assert babysit("classify", input="you: Fix it\nacme: Fixed.\nacme>").stdout.startswith(
        "COMPLETED"
    )
    assert answer("breakpoint:should-auto-approve", "confirm.ship")["recommended"]
    assert load_config().after.idle == 1200


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
@pytest.mark.parametrize("stored", SINCE_0_2, indirect=True, ids=lambda path: path.name)
def test_a_cancelled_run_keeps_its_attempts_and_its_clock(stored, home):
    run = Flow(home / ".a5c/runs/later")
    (worker,) = run.folder.glob("tasks/*/worker.json")
    assert msgspec.json.decode(worker.read_bytes(), type=Job).worktree.project.endswith("/shop")
    worker.unlink()  # or the retry would look for its tmux server
    assert len(run("run:retry")["again"]) == 1
    assert run.answer_all(2)["output"] == [2027, 1, 2]


@pytest.mark.parametrize("stored", SINCE_0_2, indirect=True, ids=lambda path: path.name)
def test_launches_are_whole(stored):
    launches = Launches(Tmux(Address(path=WRITTEN_IN / "tmux")), load_catalog(), saving=False)
    assert sorted(launch.name for launch in launches.every()) == ["ao-1", "ao-2", "ao-3"]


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


def test_workers_records_are_whole(home):
    clock = ShiftedClock()
    clock.awake = 1e6  # later than they were written, or the machine would have started again
    store = RecordStore(Address(path=WRITTEN_IN / "tmux"), clock, saving=False)
    records = store.saved()
    assert sorted(record.session for record in records.values()) == ["ao-1", "ao-2", "ao-3"]
    for key, record in records.items():
        written = json.loads(store.path(key).read_text())
        assert written.items() <= json.loads(msgspec.json.encode(record)).items()


def test_cron_goes_on_from_records_and_delivers_what_was_queued(home, stage, monkeypatch):
    (folder,) = (home / ".cache/babysit/workers").iterdir()
    folder.rename(folder.with_name(Address().short_id))
    (cat := home / "cat").write_text(f"#!/bin/sh\n{shutil.which('cat')} >> ~/alerts\n")
    cat.chmod(0o755)  # the stored config's channel runs it
    monkeypatch.setenv("PATH", f"{home}:{os.environ['PATH']}")
    babysit("watch-all", "--once")
    queued, lost = map(json.loads, (home / "alerts").read_text().splitlines())
    assert re.fullmatch(r"[iI]ts pane has gone\. To .* ao-3", queued["message"])
    assert "Workers affected: ao-1, ao-2." in lost["message"]
