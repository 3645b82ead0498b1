"""classify, demo, doctor, install-skill and the wheel."""

import json
import re
import resource
import shutil
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

import pytest
import yaml

from classifiers.screen import plain
from monitor.cli.root import SECTIONS
from tests.support.command import BABYSIT, babysit
from tests.support.frames import ROOT, TRUST_ON_NO, WORKING, Frame
from tests.support.stage import eventually


def test_classify_takes_a_file_or_standard_input(home):
    (home / "saved").write_bytes(
        b"\xef\xbb\xbf" + plain(WORKING.text).replace("\n", "\r\n").encode()
    )
    assert babysit("classify", home / "saved").stdout == "WORKING\n"
    answer = json.loads(babysit("classify", "--json", input=TRUST_ON_NO.text).stdout)
    assert (answer["state"], answer["reason"], answer["selected"]) == (
        "TUI-BLOCKED",
        "trust",
        "No, exit",
    )
    assert babysit("classify", "-", input="").stdout == "DEAD\n"
    assert "there are: " in babysit("classify", "--agent", "hal", input="", code=2).stderr


def test_the_demo_answers_alerts_and_leaves_nothing(home):
    shown = babysit("demo").stdout
    for words in ("STALLED-CMP", "RATE-LIMITED", "DEAD", "sent Down, Enter", "[NOTIFY] ao-6309"):
        assert words in shown
    assert not Path(re.search(r"-S (\S+)", shown)[1]).parent.exists()
    assert list(home.iterdir()) == []


def test_doctor_says_how_each_pane_counts(stage):
    stage.show("ao-1"), stage.show("mine"), stage.show("notes", Frame("$", command="bash"))
    report = babysit("doctor").stdout
    assert "ao-1 (claude): a worker of watch-all" in report
    assert re.search(r"mine \(claude\): an agent that watch-all leaves out\n +→ .*--agents", report)
    assert "notes (bash): not a worker" in report


def test_doctor_says_when_an_agent_is_newer_than_any_seen(stage, home):
    for number, version in enumerate(("2.1.100", "9.0.1")):
        shutil.copy(shutil.which("sleep"), home / version)
        stage.start(f"ao-{number}", home / version, "60")
    report = eventually(lambda: (said := babysit("doctor").stdout).count("(claude)") == 2 and said)
    assert re.findall(r"warn +claude +(\S+) is newer", report) == ["9.0.1"]


def test_doctor_reports_every_problem_with_a_remedy(configure, home):
    configure("pol: 1")
    (home / ".cache").touch()
    report = babysit("doctor", code=1).stdout
    assert re.findall(r"^fail +(\w+).*\n +→", report, re.MULTILINE) == ["config", "cache"]
    assert "No tmux server" in report


def test_install_skill_replaces_only_its_own_untouched_file(home):
    skill = home / ".claude/skills/babysit/SKILL.md"
    babysit("install-skill", env={"HOME": str(home), "PATH": str(home)})
    assert "is not on PATH" in skill.read_text()
    assert yaml.safe_load(skill.read_text().split("---")[1])["name"] == "babysit"
    on_path = {"HOME": str(home), "PATH": str(Path(sys.executable).parent)}
    assert "Installed" in babysit("install-skill", env=on_path).stdout
    assert "up to date" in babysit("install-skill", env=on_path).stdout
    for theirs in (skill.read_text().replace("90", "60"), "my own skill"):
        skill.write_text(theirs)
        assert "not written by babysit" in babysit("install-skill", code=1).stderr
        assert skill.read_text() == theirs


def test_the_wheel_holds_every_file_of_the_packages(home):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", home]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    sources = (path for top in ("classifiers", "monitor") for path in (ROOT / top).rglob("*.*"))
    expected = {
        str(path.relative_to(ROOT)) for path in sources if path.suffix != ".pyc" and path.is_file()
    }
    assert expected <= set(zipfile.ZipFile(next(home.glob("*.whl"))).namelist())


def test_the_help_fits_a_screen_and_every_command_is_in_the_manual():
    lines = babysit("--help").stdout.splitlines()
    assert len(lines) < 24 and max(map(len, lines)) <= 80
    manual = (ROOT / "docs/commands.md").read_text()
    for name in (name for section in SECTIONS.values() for name in section):
        assert f"`{name}" in manual or f"`babysit {name}" in manual


@pytest.mark.parametrize("command", ["--help", "list"])
def test_output_to_a_full_disk_is_a_sentence(command, home):
    full = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (0, 0))
    with (home / "out").open("w") as out:
        done = subprocess.run(
            [BABYSIT, command], stdout=out, stderr=subprocess.PIPE, text=True, preexec_fn=full
        )
    assert (done.returncode, done.stderr) == (1, "Error: File too large.\n")
