"""What may be typed, and all that may not."""

import os
import pty
import subprocess
import time
from dataclasses import replace

import pytest

from monitor.tmux.keys import Key, press
from tests.support.frames import (
    IDLE,
    PERMISSION,
    ROOT,
    TRUST_ON_NO,
    TRUST_ON_YES,
    WORKING,
    Frame,
    frame,
)
from tests.support.stage import DOWN, ENTER, eventually


def refused(watch, pane):
    """The alert for a dialog that was left alone."""
    watch.step()
    watch.step(11)
    watch.supervisor.close()
    assert pane.typed == b""
    (alert,) = watch.alerts
    return alert


def test_it_moves_to_the_option_by_its_label_and_then_confirms(stage, rig, home):
    pane, watch = stage.show("ao-1").act_out_trust_dialog(), rig()
    watch.until("key")
    assert pane.typed == DOWN + ENTER
    assert watch.step(20).state == "IDLE"
    assert watch.alerts == []
    sentinel = home / ".cache/babysit/ao-1.last_enter"
    assert abs(int(sentinel.read_text()) / 1000 - time.time()) < 30
    assert (sentinel.stat().st_mode & 0o777, sentinel.parent.stat().st_mode & 0o777) == (
        0o600,
        0o700,
    )
    assert stage.tmux("list-buffers") == ""


def test_the_keys_are_told_before_the_state_that_they_led_to(stage, rig):
    stage.show("ao-1").act_out_trust_dialog()
    watch = rig()
    eventually(lambda: watch.step() and len(watch.events) == 3)
    assert [event.kind for event in watch.events] == ["state", "key", "state"]


def test_a_dialog_that_moves_just_before_the_key_is_read_again(stage, rig, monkeypatch):
    pane, watch = stage.show("ao-1").act_out_trust_dialog(), rig()
    moves = ["\x1b[H\x1b[L"]  # a row is inserted at the top

    def press_after_a_move(*arguments):
        if moves:
            before = stage.screen("ao-1")
            pane.write(moves.pop())
            eventually(lambda: stage.screen("ao-1") != before)
            assert not press(*arguments)
            return False
        return press(*arguments)

    monkeypatch.setattr("monitor.tmux.keys.press", press_after_a_move)
    watch.until("key")
    assert (pane.typed, watch.alerts) == (DOWN + ENTER, [])


def test_no_key_comes_while_claude_code_would_still_undo_it(stage, rig):
    watch, pane = rig(), stage.show("ao-1", IDLE)
    watch.step()
    shown = time.monotonic()
    pane.act_out_trust_dialog()
    watch.step()
    eventually(lambda: pane.typed)
    assert time.monotonic() - shown > 2 * 0.15
    watch.until("key")


def test_a_dialog_that_ignores_us_gets_no_enter_and_holds_up_nobody(stage, rig):
    deaf, other = stage.show("ao-1", TRUST_ON_NO), stage.show("ao-2").act_out_trust_dialog()
    watch = rig()
    watch.until("key")
    assert (other.typed, watch.alerts) == (DOWN + ENTER, [])
    watch.until("alert")
    assert "did not respond to Down" in watch.alerts[0]
    watch.step(50)
    assert deaf.typed == DOWN
    watch.clock.wall += 61
    watch.step(11)
    eventually(lambda: deaf.typed == DOWN + DOWN)


def test_copy_mode_and_synchronized_splits(stage, rig):
    pane = stage.show("ao-1", TRUST_ON_YES)
    beside = stage.show("ao-1", Frame("$ ", command="bash", cols=50), split=True)
    stage.tmux(
        "set", "-w", "-t", pane.id, "synchronize-panes", "on", ";", "copy-mode", "-t", pane.id
    )
    assert rig().step().pane == pane.id
    eventually(lambda: pane.typed == ENTER)
    assert beside.typed == b""


def test_two_agents_in_one_session_are_both_answered(stage, rig):
    panes = [stage.show("ao-1", TRUST_ON_YES, split=split) for split in (False, True)]
    rig().step()
    eventually(lambda: [pane.typed for pane in panes] == [ENTER, ENTER])


def test_antigravity_behind_a_wrapper(stage, rig):
    text = (ROOT / "fixtures/spec/tui_blocked.txt").read_text(encoding="utf-8")
    pane = stage.show("ao-1", Frame(text, command="ssh"))
    watch = rig()
    assert watch.step().record.agent == "antigravity"
    eventually(lambda: watch.step() and pane.typed == ENTER)


def test_never_once_the_agent_has_taken_a_turn(stage, rig):
    pane = stage.show("ao-1", WORKING)
    rig(once=True).step()
    pane.paint(TRUST_ON_YES)
    assert "already taken a turn" in refused(rig(), pane)


def test_a_new_process_in_the_pane_is_answered_again(stage, rig):
    pane, watch = stage.show("ao-1", WORKING), rig()
    watch.step()
    log = stage.folder / "again"
    stage.tmux(
        "respawn-pane", "-k", "-t", pane.id, "bash", "-c", f"stty raw; exec -a claude cat >{log}"
    )
    eventually(log.exists)
    pane.tty = stage.tmux("display", "-p", "-t", pane.id, "#{pane_tty}").strip()
    pane.paint(TRUST_ON_YES)
    eventually(lambda: watch.step() and log.read_bytes() == ENTER)


@pytest.mark.parametrize(
    ("config", "options", "why"),
    [
        ("trust: {enabled: false}", {}, "trust.enabled"),
        ("trust: {folders: [~/elsewhere]}", {}, "not in trust.folders"),
        ("trust: {folders: [~/sh]}", {}, "not in trust.folders"),
        ("", {"agents": True}, "--agents"),
        ("", {"saving": False}, "dry run"),
    ],
)
def test_settings_that_forbid_it(config, options, why, stage, rig, configure, repository):
    configure(config)
    pane = stage.show("ao-1", TRUST_ON_YES, folder=repository)
    assert why in refused(rig(**options), pane)


def test_a_listed_folder_is_trusted_under_agents(stage, rig, configure, repository):
    configure("trust: {folders: [~/shop]}")
    (repository / "sub").mkdir()
    pane = stage.show("mine", TRUST_ON_YES, folder=repository / "sub")
    rig(agents=True).step()
    eventually(lambda: pane.typed == ENTER)


@pytest.mark.parametrize(
    ("shown", "folders", "answered"),
    [
        ("claude-2.1.358-trust-worktree-100x30", "", True),
        ("claude-2.1.358-trust-worktree-100x30", "~/trees, ~/shop", True),
        ("claude-2.1.358-trust-worktree-100x30", "~/trees", False),
        ("claude-2.1.358-trust-worktree-100x30", "~/shop", False),
        ("codex-0.177.4-trust-worktree-100x30", "~/trees", False),
        ("gemini-0.72.0-trust-hooks-100x30", "~/trees", True),
    ],
)
def test_in_a_worktree_the_main_repository_may_be_trusted_too(
    shown, folders, answered, stage, rig, configure, repository, home
):
    configure(f"trust: {{folders: [{folders}]}}")
    subprocess.run(["git", "worktree", "add", "-q", home / "trees/a"], cwd=repository, check=True)
    pane = stage.show("ao-1", frame(shown), folder=home / "trees/a")
    if answered:
        rig().step()
        eventually(lambda: pane.typed)
    else:
        assert "which is not in trust.folders" in refused(rig(), pane)


def test_a_subfolder_does_not_vouch_for_its_repository(stage, rig, configure, repository):
    configure("trust: {folders: [~/shop/sub]}")
    (repository / "sub").mkdir()
    pane = stage.show("ao-1", TRUST_ON_YES, folder=repository / "sub")
    assert f"that would trust {repository}," in refused(rig(), pane)


def test_a_control_mode_client_may_be_a_person_in_any_window(stage, rig):
    pane, elsewhere = stage.show("ao-1", TRUST_ON_YES), stage.show("ao-2", TRUST_ON_YES)
    stage.tmux("new-window", "-t", "=ao-1:", "sleep 99")
    with stage.control_client("ao-1"):
        rig("ao-2").step()
        eventually(lambda: elsewhere.typed == ENTER)
        assert "control-mode client" in refused(rig("ao-1"), pane)


def test_a_local_folder_does_not_vouch_for_a_remote_one(stage, rig, configure, home):
    configure(f"trust: {{folders: [{home}]}}")
    pane = stage.show("ao-1", replace(TRUST_ON_YES, command="ssh"))
    assert "cannot be checked" in refused(rig(), pane)


@pytest.mark.parametrize("command", ["bash", "less", "vim"])
def test_a_shell_or_viewer_that_shows_the_dialog(command, stage, rig):
    pane = stage.show("ao-1", replace(TRUST_ON_YES, command=command))
    assert refused(rig(), pane)


def test_a_script_that_reads_whole_lines_under_a_leftover_dialog(stage, rig):
    pane = stage.show("ao-1", replace(TRUST_ON_YES, command="launch"))
    with open(pane.tty) as terminal:  # noqa: PTH123
        subprocess.run(["stty", "icanon"], stdin=terminal, check=True)
    assert "not an agent that waits for a key" in refused(rig(), pane)


@pytest.mark.parametrize("broken", [".cache/babysit", ".cache/babysit/ao-1.last_enter"])
def test_no_sentinel_no_key(broken, stage, rig, home):
    path = home / broken
    path.parent.mkdir(parents=True)
    path.mkdir() if path.suffix else path.touch()
    pane = stage.show("ao-1", TRUST_ON_YES)
    assert "sentinel cannot be written" in refused(rig(), pane)


@pytest.mark.parametrize(
    ("age", "answered"),
    [(0, False), (30, True), (-86400, True), (None, True)],
    ids=["fresh", "earlier-session", "far-future", "damaged"],
)
def test_the_sentinel_of_another_process(age, answered, stage, rig, home):
    pane, watch = stage.show("ao-1", TRUST_ON_YES), rig()
    sentinel = home / ".cache/babysit/ao-1.last_enter"
    sentinel.parent.mkdir(parents=True)
    sentinel.write_bytes(b"\xff\0" if age is None else b"%d" % ((time.time() - age) * 1000))
    if answered:
        watch.step()
        eventually(lambda: pane.typed == ENTER)
    else:
        assert "an answer was tried" in refused(watch, pane)


def test_it_holds_off_while_a_person_types(stage, rig, clock):
    pane, watch = stage.show("ao-1", TRUST_ON_YES), rig()
    keyboard, terminal = pty.openpty()
    attach = ["tmux", "-S", stage.socket, "attach", "-f", "ignore-size", "-t", "ao-1"]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(attach, stdin=terminal, stdout=terminal, env=environment) as client:
        try:
            eventually(lambda: stage.tmux("list-clients"))
            os.write(keyboard, b"x")
            eventually(lambda: pane.typed == b"x")
            assert watch.step().record.attempted is None
            assert watch.step().record.attempted is None
            clock.wall += 6
            watch.step()
            eventually(lambda: pane.typed == b"x" + ENTER)
        finally:
            client.kill()
            os.close(keyboard)
            os.close(terminal)


@pytest.mark.parametrize("then", [TRUST_ON_NO, PERMISSION, IDLE], ids=lambda shown: shown.scenario)
def test_tmux_refuses_a_key_if_the_screen_changed_after_we_looked(then, stage, rig):
    pane, watch = stage.show("ao-1", TRUST_ON_YES), rig(saving=False)
    seen = watch.step().seen
    rows = [option.row for option in seen.reading.menu.options]
    pane.paint(replace(then, cursor_x=TRUST_ON_YES.cursor_x, cursor_y=TRUST_ON_YES.cursor_y))
    assert not press(watch.fleet.tmux, seen, Key.ENTER, rows)
    pane.paint(TRUST_ON_YES)
    assert press(watch.fleet.tmux, seen, Key.DOWN, rows)
    eventually(lambda: pane.typed)
    assert (pane.typed, stage.tmux("list-buffers")) == (DOWN, "")


def test_screen_text_cannot_break_out_of_the_test_that_tmux_runs(stage, rig, home):
    hostile = Frame(f"#(touch {home}/ran),1}} #{{pane_id}} ' \" \\ [ ( * ; 日本語", command="a,b}#")
    pane, watch = stage.show("ao-1", hostile), rig(saving=False)
    assert press(watch.fleet.tmux, watch.step().seen, Key.DOWN, [0])
    eventually(lambda: pane.typed == DOWN)
    assert not (home / "ran").exists()
