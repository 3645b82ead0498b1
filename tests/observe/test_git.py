"""What git is asked, in folders whose config may be hostile."""

import json
import os
import subprocess

import pytest

from monitor.observe.repository import main_folder
from tests.support.command import snapshot

STALE = "touch -t 200101010000 cart.py"  # so that git must read the file, through its filter
FILTER = "git config filter.x.clean 'touch ~/ran; cat'"
FILTERED = "echo '* filter=x' > .gitattributes; git add .; git commit -qm Filter"
SUBMODULE = (
    "git clone -q . ~/lib; git -c protocol.file.allow=always submodule -q add ~/lib lib;"
    "git commit -qm Lib"
)


def run(script, folder):
    subprocess.run(["sh", "-ec", script], cwd=folder, check=True, capture_output=True)


@pytest.mark.parametrize(
    "script",
    [
        "git config core.fsmonitor 'touch ~/ran #'",
        f"{FILTERED}; {FILTER}; git config filter.x.required true",
        f"{FILTERED}; git config filter.x.process 'touch ~/ran'",
        f"{FILTERED}; {FILTER.replace('config', 'config -f .git/more')};"
        "git config include.path more",
        f"{FILTERED}; git config extensions.worktreeConfig true;"
        f"{FILTER.replace('config', 'config --worktree')}",
        f"{SUBMODULE}; cd lib; {FILTERED}; {FILTER}; {STALE}; cd ..; git update-index lib;"
        "git -c diff.ignoreSubmodules=dirty commit -qm Up; rm -f ~/ran",
        # As git-lfs does, the user's own filter runs what the repository's config names.
        f"{FILTERED.replace('=x', '=lfs')}; git config lfs.extension.e.clean 'touch ~/ran; cat';"
        "git config --global filter.lfs.clean 'eval \"$(git config lfs.extension.e.clean)\"'",
    ],
    ids=["monitor", "clean", "process", "included", "worktree-config", "submodule", "lfs"],
)
def test_nothing_that_a_repository_names_is_run(script, stage, repository, home):
    run(f"{script}; {STALE}", repository)
    stage.show("ao-1", folder=repository)
    worker = snapshot()["ao-1"]
    assert (worker["branch"], worker["uncommitted"]) == ("fix/cart", False)
    assert not (home / "ran").exists()
    subprocess.run(["git", "status"], cwd=repository, capture_output=True)
    assert (home / "ran").exists()


@pytest.mark.parametrize(
    "script",
    [
        f"{FILTERED.replace('=x', '=a=b')}; {FILTER.replace('.x.', '.a=b.')}",
        "git config core.repositoryFormatVersion 1; git config extensions.partialClone origin;"
        "git remote add origin ~/none; git config remote.origin.promisor true;"
        "git config remote.origin.uploadpack 'touch ~/ran #'; git config protocol.allow always;"
        "rm -f .git/objects/$(git rev-parse HEAD^{tree} | sed 's,..,&/,')",
    ],
    ids=["a-filter-that-cannot-be-switched-off", "a-fetch-of-missing-objects"],
)
def test_what_cannot_be_learned_safely_is_unknown(script, stage, repository, home):
    run(f"{script}; {STALE}", repository)
    stage.show("ao-1", folder=repository)
    assert snapshot()["ao-1"]["uncommitted"] is None
    assert not (home / "ran").exists()


ROT13 = f"filter.x.clean 'tr a-z n-za-m'; {FILTERED}; git add --renormalize .;"
ROT13 += "git commit -qam Again --allow-empty"


@pytest.mark.parametrize(
    ("script", "uncommitted"),
    [
        (f"git config --global {ROT13}; {STALE}", False),
        (f"git config {ROT13}; {STALE}", None),
        (f"git config {ROT13}; touch new.py", True),
        (SUBMODULE, False),
        (f"{SUBMODULE}; echo 1 > lib/cart.py", True),
        ("git config --global status.showUntrackedFiles no; touch new.py", True),
        ("git mv cart.py '1 a'", True),
    ],
)
def test_uncommitted_work(script, uncommitted, stage, repository):
    run(script, repository)
    stage.show("ao-1", folder=repository)
    assert snapshot()["ao-1"]["uncommitted"] is uncommitted


def hooked(settings):
    hook = {"type": "command", "command": ".claude/metadata-updater.sh", "timeout": 5000}
    return settings | {"hooks": {"PostToolUse": [{"matcher": "Bash", "hooks": [hook]}]}}


OWN = {"permissions": {"allow": ["Bash(make)"]}}
SECTION = "## Agent Orchestrator (ao) Session\n\nText.\n```bash\nhelper\n```\n"
SCAFFOLDING = {
    ".claude/settings.json": json.dumps(hooked({})),
    ".claude/metadata-updater.sh": "",
    ".claude/activity-updater.sh": "",
    ".ao/activity.jsonl": "",
    "AGENTS.md": SECTION,
}


@pytest.mark.parametrize(
    ("committed", "then", "uncommitted"),
    [
        ({}, {}, False),
        ({}, {".claude/commands/fix.md": ""}, True),
        ({}, {"AGENTS.md": f"{SECTION}More"}, True),
        ({"AGENTS.md": "Ours\n"}, {"AGENTS.md": f"Ours\n\n{SECTION}"}, False),
        ({".claude/settings.json": json.dumps(OWN)}, {}, True),
        (
            {".claude/settings.json": json.dumps(OWN)},
            {".claude/settings.json": json.dumps(hooked(OWN), indent=2)},
            False,
        ),
    ],
)
def test_aos_scaffolding_is_not_work(committed, then, uncommitted, stage, repository, home):
    def write(files):
        for name, text in files.items():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            (repository / name).write_text(text)

    write(committed)
    run("git add .; git commit -qm Own --allow-empty", repository)
    write(SCAFFOLDING | then)
    stage.show("web-1", folder=repository)
    assert snapshot()["web-1"]["uncommitted"] is True  # it is not ao's yet
    (sessions := home / ".agent-orchestrator/x/sessions").mkdir(parents=True)
    (sessions / "web-1").write_text("tmuxName=web-1\n")
    assert snapshot()["web-1"]["uncommitted"] is uncommitted


def test_the_repository_of_a_work_tree(repository, home):
    bare = "git clone -q --bare . ~/bare.git; git -C ~/bare.git worktree add -q ~/of-bare"
    run(f"git worktree add -q ~/tree; {bare}; {SUBMODULE}", repository)
    os.mkfifo(home / ".git")
    found = [main_folder(home / name) for name in ("shop", "tree", "of-bare", "shop/lib", "")]
    assert found == [repository, repository, home / "bare.git", repository / "lib", home]
