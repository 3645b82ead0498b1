import json
import os
import shutil

import pytest

from monitor.errors import TmuxError
from monitor.support import programs
from monitor.tmux import client
from tests.support.command import BABYSIT, babysit, snapshot
from tests.support.frames import DONE, IDLE, WORKING, Frame, claude
from tests.support.stage import Stage, eventually

SHELL = Frame("$ ", command="bash")


def test_the_table_is_plain_in_a_pipe(stage):
    stage.show("ao-1", claude("statusline-done").edited("for 2s", "for 42m"))
    heading, row = babysit("snapshot").stdout.splitlines()
    assert heading == "Session         State           PR      Uncommitted  Last activity"
    assert row.startswith("ao-1            STALLED-CMP     #661    yes          ✻ Worked for 42m")


def test_the_table_is_coloured_and_fits_a_terminal(stage):
    stage.show("ao-1", claude("error-billing"))
    stage.start("viewer", "sh", "-c", f"{BABYSIT} snapshot; echo end; read _")
    eventually(lambda: "end" in stage.screen("viewer"))
    assert stage.screen("viewer").split("\n")[1].endswith("…")
    assert "\x1b[31mERRORED" in stage.tmux("capture-pane", "-pe", "-t", "=viewer:")


def test_json_has_every_key_and_a_snapshot_writes_nothing(stage, repository, home):
    pane = stage.show("ao-1", WORKING, folder=repository)
    worker = snapshot()["ao-1"]
    assert worker.pop("since")[:2] == "20"
    assert worker == {
        "name": "ao-1",
        "session": "ao-1",
        "pane": pane.id,
        "agent": "claude",
        "state": "WORKING",
        "reason": None,
        "needs_person": False,
        "muted": False,
        "muted_until": None,
        "activity": "✽ Computing…",
        "task": "Explain how the cart total is computed",
        "dialog": None,
        "pr": None,
        "branch": "fix/cart",
        "uncommitted": False,
        "resets_at": None,
    }
    assert not (home / ".cache").exists() and not (home / ".local").exists()


def test_it_shows_aos_workers_and_every_agent(stage, home):
    sessions = home / ".agent-orchestrator/0123456789ab-shop-1a2b3c4d/sessions"
    (sessions / "archive").mkdir(parents=True)
    (sessions / "app-9").write_bytes(
        b"\xef\xbb\xbftmuxName=named\r\nbranch=a=b\r\npr=https://github.com/o/r/pull/77\r\n"
    )
    for name in ("ao-1", "0123456789ab-web-2", "named", "notes"):
        stage.show(name, SHELL)
    stage.show("mine", IDLE)
    workers = snapshot()
    assert set(workers) == {"ao-1", "0123456789ab-web-2", "named", "mine"}
    assert (workers["named"]["pr"], workers["named"]["branch"]) == (77, "a=b")
    assert set(snapshot("app-9", "web-2")) == {"named", "0123456789ab-web-2"}


def test_a_name_is_never_a_prefix(stage):
    pane = stage.show("ao-6312")
    assert "Did you mean: ao-6312?" in babysit("snapshot", "ao-63", code=1).stderr
    assert set(snapshot(pane.id)) == {"ao-6312"}


def test_an_ao_id_that_two_sessions_have(stage):
    stage.show("0123456789ab-ao-1"), stage.show("ba9876543210-ao-1")
    assert "could be" in babysit("snapshot", "ao-1", code=1).stderr


def test_in_a_split_the_worker_is_the_agents_pane(stage):
    stage.show("ao-1", SHELL)
    agent = stage.show("ao-1", DONE, split=True)
    stage.tmux("select-pane", "-t", "%0", ";", "new-session", "-d", "-s", "a-mirror", "-t", "ao-1")
    workers = json.loads(babysit("snapshot", "--json").stdout)["workers"]
    assert [(w["session"], w["pane"], w["state"]) for w in workers] == [
        ("ao-1", agent.id, "COMPLETED")
    ]


@pytest.mark.parametrize("name", ["ao-a b", "ao-../x/y", "ao-'\"; x", "ao-日本é", "ao-[red]{x}"])
def test_odd_names_with_no_locale_and_a_bare_path(name, stage, home):
    stage.show(name, claude("error-401"))
    name = stage.tmux("list-sessions", "-F", "#S").rstrip("\n")
    path = f"{os.path.dirname(shutil.which('tmux'))}:/bin"  # noqa: PTH120
    cron = {"HOME": str(home), "TMUX_TMPDIR": str(home), "XDG_RUNTIME_DIR": str(home), "PATH": path}
    assert snapshot(name, env=cron)[name]["state"] == "ERRORED"
    assert f"[NOTIFY] {name}: ERRORED" in babysit("watch", name, "--once", env=cron).stderr
    assert len(list((home / ".cache/babysit").glob("*.last_notify"))) == 1


def test_a_folder_with_a_newline_in_its_name(stage, home):
    (home / "a\n%b").mkdir()
    stage.show("ao-1", folder=home / "a\n%b"), stage.show("ao-2")
    assert set(snapshot()) == {"ao-1", "ao-2"}


def test_choosing_the_server(stage, home):
    (home / "second").mkdir()
    other = Stage(home / "second")
    try:
        other.show("ao-2"), stage.show("ao-1")
        assert set(snapshot("-S", other.socket)) == {"ao-2"}
        assert "ao-2" in babysit("-S", other.socket, "snapshot").stdout
        assert set(snapshot("-L", "default")) == {"ao-1"}
    finally:
        other.close()


def test_no_server_is_not_the_same_as_no_workers(stage):
    assert "No tmux server is running" in babysit("snapshot", code=1).stderr
    stage.show("notes", SHELL)
    assert snapshot() == {}


def test_tmux_missing(home, monkeypatch):
    monkeypatch.setenv("PATH", str(home))
    monkeypatch.setattr(programs, "_BEYOND_CRON", ())
    with pytest.raises(TmuxError, match="tmux is not installed"):
        client.Tmux().run("list-panes")
