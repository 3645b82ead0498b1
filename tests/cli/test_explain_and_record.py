import re

from tests.support.command import babysit, snapshot
from tests.support.frames import LIMITED, PERMISSION, QUEUED, TRUST_ON_NO, WORKING, frames


def test_explain_marks_the_regions_and_the_deciding_row(stage):
    pane = stage.show("ao-1", QUEUED)
    text = babysit("explain", "ao-1").stdout
    assert re.search(r"status +\d+ ▶ ✢ Calculating…", text)
    assert re.search(r"draft +\d+ │ ❯ one more thing", text)
    assert "spinner gives WORKING" in text
    assert "queued-above-the-spinner refines that to QUEUED" in text
    assert f"claude (pid {pane.pid}), the agent" in text
    assert re.search(r"would alert in (9|10)m", text)


def test_explain_says_what_would_be_typed_or_why_not_and_types_nothing(stage, configure):
    pane = stage.show("ao-1", TRUST_ON_NO)
    assert 'would choose "Yes, I trust this folder"' in babysit("explain", "ao-1").stdout
    configure("trust: {enabled: false}")
    assert "would press no key: trust.enabled is false" in babysit("explain", "ao-1").stdout
    assert pane.typed == b""


def test_explain_knows_what_was_already_raised(stage, configure):
    configure()
    stage.show("ao-1", LIMITED)
    assert "would alert now" in babysit("explain", "ao-1").stdout
    babysit("watch", "ao-1", "--once")
    text = babysit("explain", "ao-1").stdout
    assert "would not alert again yet" in text
    assert f"resets at {snapshot()['ao-1']['resets_at']}" in text


def test_explain_a_file(home):
    (home / "saved").write_text(PERMISSION.text)
    assert "permission gives TUI-BLOCKED" in babysit("explain", "saved", cwd=home).stdout
    assert "none fits this screen" in babysit("explain", "-", input="hello").stdout
    assert "Cannot read absent.txt" in babysit("explain", "absent.txt", code=1).stderr


def test_a_recording_is_a_fixture(stage, home):
    stage.show("ao-1", WORKING)
    assert "secrets" in babysit("record", "ao-1", cwd=home).stdout
    babysit("record", "ao-1", "--state", "idle", cwd=home)
    babysit("record", "ao-1", "--scenario", "../../up", cwd=home)
    first, second, third = frames(home / "babysit-screens")
    assert (first.state, first.needs, first.title) == ("WORKING", "screen", WORKING.title)
    assert (second.state, second.id) == ("IDLE", "claude-recorded-80x24-2")
    assert third.screen.rows == WORKING.screen.rows
    assert all(path.stat().st_mode & 0o077 == 0 for path in (home / "babysit-screens").iterdir())
    stage.show("ao-2", first)
    assert snapshot()["ao-2"]["state"] == "WORKING"


def test_a_broken_profile_is_named(home):
    path = home / ".config/babysit/agents/x.yaml"
    path.parent.mkdir(parents=True)
    path.write_text("rules: [{id: a}]")
    assert f"{path}: rule 'a'" in babysit("classify", input="", code=1).stderr
