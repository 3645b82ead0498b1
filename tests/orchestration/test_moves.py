"""Projects that are copied, renamed, checked out and restored."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.frames import ROOT
from tests.support.runs import Flow, begin

BODY = "await ctx.task(ask); await ctx.task(sh, {'command': 'touch built'}); await ctx.task(ask)"


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize("how", [shutil.copytree, shutil.move])
def test_a_run_follows_its_project(how, released, project, home):
    run = begin(BODY, "--runs-dir", ".a5c/runs")
    if released:  # as 0.1.0 wrote it
        meta = json.loads((path := run.folder / "run.json").read_text())
        path.write_text(json.dumps({key: meta[key] for key in meta.keys() - {"createdIn"}}))
    run.pending()
    how(project, home / "other")
    Flow(home / "other/.a5c/runs" / run.folder.name).answer_all(1)
    assert list(home.glob("*/built")) == [home / "other/built"]


def test_a_run_that_is_moved_by_itself_stays_with_its_project(project, home):
    run = begin(BODY, "--runs-dir", ".a5c/runs")
    Flow(shutil.move(run.folder, home / "archived")).answer_all(1)
    assert (project / "built").exists()


def test_a_run_whose_project_has_gone_waits_for_it(project, home):
    run = begin(BODY)
    run.post(run.pending(), 1)
    project.rename(home / "other")
    assert "--cwd" in run.refused("run:iterate")
    run("run:assign-process", "--force", "--cwd", ".", "--entry", "main.py")
    run.settle()
    assert (home / "other/built").exists()


def test_a_checkout_with_crlf():
    Path("inputs.json").write_text('{"a": "b\\r\\n"}')
    run = begin("return [inputs, await ctx.task(ask), await ctx.task(ask)]", "--inputs=inputs.json")
    run.answer_all(1)
    for path in run.folder.rglob("*.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert run.answer_all(2)["output"] == [{"a": "b\r\n"}, 1, 2]


def test_an_old_copy_laid_over_a_run_hides_nothing(home):
    run = begin(BODY)
    effect = run.pending()
    subprocess.run(["cp", "-a", run.folder, home / "backup"], check=True)
    run.answer_all(1)
    subprocess.run(["cp", "-a", f"{home}/backup/.", run.folder], check=True)
    assert "ALREADY_RESOLVED" in run.refused("task:post", effect, "--status=ok")


def test_a_run_of_a_later_sdk_is_read_and_not_carried_on(home):
    run = Flow(shutil.copytree(ROOT / "fixtures/sdk-6.0.0", home / "run"))
    assert run("run:status")["pendingByKind"] == {"agent": 1}
    assert "Version 6.0.0" in run.refused("run:iterate")
