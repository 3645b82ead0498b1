"""Crashes, full disks, races and edits."""

import itertools
import json
import random
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from monitor.orchestration.errors import RunError
from monitor.orchestration.store import disk
from monitor.orchestration.store.run import Run
from tests.support import forking
from tests.support.runs import BABYSITTER, Flow, answer, babysitter, begin, files, write_process

OK = "--status", "ok", "--value-inline"


def faults(how, *words):
    """Runs the command once for each of its write steps, failing there."""
    for step in itertools.count(1):
        done = forking.run(BABYSITTER, words, fault=(how, step))
        if "fault injected" not in done.stderr:
            assert step > 10
            return
        assert done.returncode in ((-9,) if how == "kill" else (0, 1)), done.stderr
        yield done


@pytest.fixture
def rewind(home):
    def keep(run):
        shutil.copytree(run.folder, home / "kept")
        return lambda: shutil.rmtree(run.folder) or shutil.copytree(home / "kept", run.folder)

    return keep


@pytest.mark.parametrize("how", ["kill", "full"])
def test_a_run_is_created_whole_or_not_at_all(how, home):
    folder = home / "runs/r"
    words = "run:create", "--run-id", "r", "--runs-dir", folder.parent
    for done in faults(how, *words):
        if not folder.exists():
            assert done.returncode != 0
            babysitter(*words)
        assert Run(folder, whole=True).ledger.state == "created"
        shutil.rmtree(folder)


@pytest.mark.parametrize("how", ["kill", "full"])
def test_a_post_that_fails_at_any_step_can_be_repeated(how, rewind):
    run = begin("return await ctx.task(ask)")
    effect = run.pending()
    restore = rewind(run)
    for done in faults(how, "task:post", run.folder, effect, *OK, "5"):
        if Run(run.folder, whole=False).ledger.pending:
            assert done.returncode != 0
            run.post(effect, 5)
        assert run("run:iterate")["output"] == 5
        restore()


@pytest.mark.parametrize("how", ["kill", "full"])
@pytest.mark.parametrize("body", ["await ctx.task(sh, {'command': 'true'})", "pass"])
def test_an_iteration_that_fails_at_any_step_heals(how, body, rewind):
    run = begin(f"{body}\nreturn 5")
    restore = rewind(run)
    for _ in faults(how, "run:iterate", run.folder):
        assert run.settle()["output"] == 5
        assert len(run.events()) == (2 if body == "pass" else 4)
        restore()


@pytest.mark.parametrize("how", ["kill", "full"])
@pytest.mark.parametrize("command", ["run:retry", "run:cancel"])
def test_a_retry_or_a_cancel_that_fails_at_any_step_can_be_repeated(how, command, rewind):
    run = begin("return [await ctx.task(ask, 1), await ctx.task(ask, 2)]")
    run.post(run.pending(), 1)
    second = run.pending()
    if command == "run:retry":
        run("task:post", second, "--status=error")
        run.settle()
    restore, head = rewind(run), len(run.events())
    for done in faults(how, command, run.folder):
        if len(run.events()) == head:
            assert done.returncode != 0
            run(command)
        ledger = Run(run.folder, whole=True).ledger
        assert (ledger.head.seq, ledger.cancelled) == (head + 1, command == "run:cancel")
        if command == "run:retry":
            assert [action["taskDef"]["inputs"] for action in run.actions()] == [2]
        restore()


def test_kills_at_random_never_repeat_a_committed_task():
    run = begin("""
        async def branch(n):
            return [await ctx.task(sh, {"command": f"echo {n}{i} | tee -a ran"}) for i in "abcd"]
        return [r["stdout"] for rs in await ctx.parallel.map(range(6), branch) for r in rs]
    """)
    chance, ran, counts = random.Random(2), Path("ran"), {}
    ran.touch()
    for _ in range(30):
        with run.start("run:iterate", stdout=subprocess.DEVNULL) as iteration:
            time.sleep(chance.uniform(0.04, 0.2))
            iteration.kill()
        opened = Run(run.folder, whole=True)
        for effect in (e for e in opened.ledger.effects.values() if e.resolution):
            name = opened.definition(effect)["shell"]["command"].split()[1]
            counts.setdefault(name, ran.read_text().split().count(name))
    assert run.settle()["output"] == [f"{n}{i}\n" for n in range(6) for i in "abcd"]
    assert all(ran.read_text().split().count(name) == count for name, count in counts.items())


def test_twenty_posts_at_once():
    run = begin("return await ctx.parallel.map(range(20), lambda n: ctx.task(ask, n))")
    posts = [
        run.start("task:post", action["effectId"], *OK, str(n), stdout=subprocess.DEVNULL)
        for n, action in enumerate(run.actions())
    ]
    assert [post.wait(60) for post in posts] == [0] * 20
    assert run("run:iterate")["output"] == list(range(20))
    assert [event["seq"] for event in run("run:events")["events"]] == list(range(1, 43))


def test_racing_iterations_and_posts_take_effect_once():
    run = begin("await ctx.task(sh, {'command': 'echo x >> ran'})\nawait ctx.task(ask)")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    assert {p.wait(60) for p in [run.start("run:iterate", **quiet) for _ in range(6)]} == {0}
    effect = run.pending()
    posts = [run.start("task:post", effect, *OK, "1", **quiet) for _ in range(4)]
    assert sorted(post.wait(60) for post in posts) == [0, 1, 1, 1]
    assert Path("ran").read_text() == "x\n"


@pytest.mark.parametrize(
    ("pattern", "old", "new"),
    [
        ("journal/000003.*", '"ok"', '"error"'),
        ("journal/000002.*", "\n}", ',\n"type": "X"}'),
        ("tasks/*/result.json", "41", "42"),
        ("inputs.json", "41", "42"),
    ],
)
def test_an_edit_is_reported_by_name(pattern, old, new):
    Path("inputs.json").write_text("41")
    run = begin("return await ctx.task(ask)", "--inputs", "inputs.json")
    run.post(run.pending(), 41)
    (path,) = run.folder.glob(pattern)
    path.write_text(path.read_text().replace(old, new))
    for command in ("run:iterate", "run:rebuild-state"):
        assert f"{path.relative_to(run.folder)} has been edited" in run.refused(command)


def test_an_edited_task_is_not_run():
    run = begin("await ctx.task(sh, {'command': 'true'})")
    run("run:iterate", "--no-exec")
    (path,) = run.folder.glob("tasks/*/task.json")
    path.write_text(path.read_text().replace("true", "touch ran"))
    assert "task.json has been edited" in run.refused("run:iterate")
    assert not Path("ran").exists()


@pytest.mark.parametrize("number", ["000001", "000002", "000003"])
def test_a_missing_event_is_reported_by_name(number):
    run = begin("return await ctx.task(ask)")
    run.post(run.pending(), 1)
    next(run.folder.glob(f"journal/{number}.*")).unlink()
    for command in ("run:status", "run:iterate", "task:list"):
        assert number in (said := run.refused(command)) and "is missing" in said


def test_state_is_only_a_cache():
    run = begin("return {'kept': 1}")
    run("run:iterate")
    status = run("run:status")
    shutil.rmtree(run.folder / "state")
    assert run("run:rebuild-state")["reason"] == "missing-state-file"
    assert json.loads((run.folder / "state/output.json").read_text()) == {"kept": 1}
    cache = run.folder / "state/state.json"
    for text in ("", "[]", cache.read_text().replace("RUN_COMPLETED", "RUN_FAILED")):
        cache.write_text(text)
        assert run("run:status") == status


def test_a_run_id_is_not_reused():
    run = begin("return 1", "--run-id", "mine")
    before = files(run.folder)
    assert answer("run:create", "--run-id", "mine", code=1)["error"] == "RUN_EXISTS"
    assert files(run.folder) == before


@pytest.mark.parametrize("name", ["../out", "/tmp/out", "a/b", "..", "", "a\\b"])
def test_a_run_id_is_not_a_path(name, home):
    assert answer("run:create", "--run-id", name, code=1)["error"] == "INVALID_RUN_ID"
    assert not (home / ".a5c").exists()


def test_refs_stay_inside_the_run(project):
    run = begin("await ctx.task(ask)")
    effect = run.pending()
    (run.folder / "link").symlink_to(project)
    for ref in ("../x", "/etc/hostname", "link/main.py"):
        assert "INVALID_REF" in run.refused("task:post", effect, *OK, "1", "--stdout-ref", ref)
    assert "EFFECT_NOT_FOUND" in run.refused("task:post", "../..", *OK, "1")


def test_a_ref_names_the_file_that_its_links_lead_to(tmp_path):
    top = tmp_path.resolve()
    (folder := top / "run").mkdir()
    (folder / "tasks").mkdir()
    for name, target in {"out": top, "in": "tasks", "root": "/", "gone": "../nothing"}.items():
        (folder / name).symlink_to(target)
    (folder / "tasks" / "up").symlink_to("..")
    parts = ["out", "in", "root", "gone", "tasks", "up", "run", "new", "..", ".", "", str(folder)]
    chance, kept = random.Random(3), 0
    for _ in range(3000):
        ref = "/".join(chance.choices(parts, k=chance.randint(1, 5)))
        real, ref = (folder / ref).resolve(), ref.replace("/", chance.choice("/\\"))
        if folder in real.parents:
            assert disk.inside(folder, ref) == real
            kept += 1
        else:
            with pytest.raises(RunError, match="does not name a file inside"):
                disk.inside(folder, ref)
    assert 500 < kept < 2500


def test_a_run_is_private_to_its_user():
    write_process("return await ctx.task(sh, {'command': 'echo secret'})")
    run = Flow.create("--process-id", "p", "--entry", "main.py")
    run.settle()
    assert {path.stat().st_mode & 0o77 for path in [run.folder, *run.folder.rglob("*")]} == {0}
