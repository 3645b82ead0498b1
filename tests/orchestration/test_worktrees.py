"""Agent tasks side by side, in real git worktrees."""

import subprocess
from pathlib import Path

import pytest

from monitor.orchestration.drive import worktrees
from tests.support.runs import begin

DRIVE = "run:drive", "--agent=claude", "--worktrees"


def sh(line, folder="."):
    done = subprocess.run(line, shell=True, cwd=folder, check=True, capture_output=True, text=True)
    return done.stdout


@pytest.fixture(autouse=True)
def shop(project, repository, monkeypatch):
    monkeypatch.chdir(repository)
    sh("seq 20 > list; echo 'built*' > .gitignore; git add .; git commit -qm List")


@pytest.fixture
def make(repository):
    return lambda name: worktrees.make(repository, name, repository / ".a5c/runs")


def both(first, second):
    """Each goes on only when the other has begun."""
    meet = "touch ~/{}; until [ -e ~/{} ]; do sleep 0.1; done; {}"
    edits = [meet.format("a", "b", first), meet.format("b", "a", second)]
    return begin(f"await ctx.parallel.map({edits}, lambda edit: ctx.task(job, edit))")


def replacing(old, new):
    return f"sed s/^{old}$/{new}/ list > new; mv new list"


def test_two_tasks_edit_one_file(briefs):
    both(replacing(2, "two"), replacing(19, "nineteen"))(*DRIVE)
    assert {"two", "nineteen"} < set(Path("list").read_text().split())
    assert sh("git status --short") == " M list\n?? main.py\n"
    assert len(sh("git worktree list; git branch").splitlines()) == 2


def test_a_conflict_fails_one_task_and_keeps_both_sides(briefs):
    run = both(replacing(2, "left"), replacing(2, "right"))
    error = run(*DRIVE, code=1)["error"]
    (branch,) = sh("git branch --list 'babysitter/*' --format='%(refname:short)'").split()
    assert error["name"] == "MergeConflict"
    assert "in list." in error["message"]
    assert branch in error["message"]
    assert {sh("sed -n 2p list"), sh(f"git show {branch}:list | sed -n 2p")} == {
        "left\n",
        "right\n",
    }
    assert len(run("run:retry")["again"]) == 1
    run(*DRIVE)
    assert len(briefs()) == 3


def test_uncommitted_staged_and_ignored_files(make, home):
    sh("echo 1 > staged; git add staged; echo 2 > loose; echo ours > built1")
    sh("mkdir -p .a5c/runs/r; echo 1 > .a5c/runs/r/run.json")
    tree = make("t")
    assert sh("git status --short", tree.folder) == "?? loose\n?? staged\n"
    sh("echo 3 >> loose; rm cart.py; echo theirs | tee built1 built2 'é x'", tree.folder)
    for _ in range(2):  # as after a crash
        worktrees.merge(tree, home / "spare")
    assert sh("cat loose built1 built2 'é x' ~/spare/built1").split() == [
        *("2", "3", "ours"),
        *["theirs"] * 3,
    ]
    assert sh("git status --short -uno") == " D cart.py\nA  staged\n"
    assert Path(".a5c/runs/r/run.json").exists()


def test_the_agents_commits_reach_the_branch(make, home):
    trees = [make(name) for name in "ab"]
    sh("echo 1 > staged; git add staged")
    for name, tree in zip("ab", trees, strict=True):
        sh(f"touch {name} {name}2; git add {name}; git commit -qm 'Add {name}'", tree.folder)
    for tree in trees:
        worktrees.merge(tree, home / "spare")
        assert not worktrees.tidy(tree, merged=True)
    assert {"Add a", "Add b", "Merge b"} < set(sh("git log --format=%s fix/cart").splitlines())
    assert sh("git status --short") == "A  staged\n?? a2\n?? b2\n"


def test_only_a_worktree_without_work_is_removed_unmerged(make):
    assert not worktrees.tidy(make("idle"), merged=False)
    for name, work in {
        "a": "touch new",
        "b": "touch built",
        "c": "git commit --allow-empty -mx",
    }.items():
        sh(work, (tree := make(name)).folder)
        assert worktrees.tidy(tree, merged=False)


def test_outside_a_repository(briefs, project, monkeypatch):
    monkeypatch.chdir(project)
    assert "a repository with a commit" in begin("pass").refused(*DRIVE)
