"""`top`, `jump` and the status bar, in real tmux."""

import time

import pytest

from tests.support.asker import Asker
from tests.support.command import BABYSIT, babysit, snapshot
from tests.support.frames import DONE, ERRORED, PERMISSION, ROOT, TRUST_ON_NO, WORKING, Frame
from tests.support.runs import begin
from tests.support.stage import Listener, eventually


class Dashboard:
    def __init__(self, stage):
        self.stage = stage
        stage.start("top", BABYSIT, "top", frame=Frame("", cols=80, rows=24))

    def expect(self, text):
        try:
            eventually(lambda: text in self.stage.screen("top"))
        finally:
            print(self.stage.screen("top"))

    def press(self, *keys):
        self.stage.tmux("send-keys", "-t", "=top:", *keys)


@pytest.fixture
def person(stage):
    """Attaches a client to a session. Returns a function that says where it is."""

    def attach(session):
        stage.start(
            "person", "env", "-u", "TMUX", "tmux", "-S", stage.socket, "attach", "-t", session
        )
        return eventually(lambda: stage.tmux("list-clients")) and where

    def where():
        return stage.tmux("list-clients", "-F", "#{client_session}").strip()

    return attach


def test_who_needs_a_person_comes_first_and_nothing_is_typed(stage, person):
    panes = stage.show("a-busy", WORKING), stage.show("z[red]x", PERMISSION)
    top = Dashboard(stage)
    top.expect(">! z[red]x TUI-BLOCKED")
    top.expect("1. Yes")
    top.press("e")
    top.expect("permission")
    top.press("e", "/")
    top.expect("Filter by")
    top.press("busy", "Enter")
    top.expect("a-busy (1 of 1)")
    top.expect("enter go")
    where = person("=top")
    top.press("Enter")
    eventually(lambda: where() == "a-busy")
    assert [pane.typed for pane in panes] == [b"", b""]


def test_a_number_answers_the_dialog_shown_and_the_selection_stays(stage):
    other, long = stage.show("w0", WORKING), "git push " + "--verbose " * 5 + "--force origin main"
    asker = Asker(stage.show("w1"), long, "rm -r build")
    top = Dashboard(stage)
    stage.tmux("resize-window", "-t", "=top:", "-x", 50)
    top.expect("origin main")
    other.paint(PERMISSION)
    top.expect("2 need you")
    time.sleep(0.8)
    top.press("3")
    top.expect("  rm -r build")
    top.press("1")
    top.expect("only just appeared")
    assert (asker.answered, other.typed) == ([(long, "No")], b"")


def test_a_wide_pane_is_cut_with_a_mark_and_a_closed_one_comes_last(stage):
    stage.show("a", WORKING), stage.show("b", WORKING)
    top = Dashboard(stage)
    stage.tmux("resize-window", "-t", "=top:", "-x", 60)
    top.expect("──…")
    stage.tmux("kill-session", "-t", "=a:")
    stage.show("c", ERRORED)
    top.expect("a (2 of 3)")
    top.press("Up", "m")
    top.expect("c: muted")
    top.expect("1 needs you")


def test_a_previewed_dialog_does_not_make_the_dashboard_a_worker(stage, person):
    stage.show("w1", TRUST_ON_NO)
    Dashboard(stage).expect("Yes, I trust")
    person("=w1")
    eventually(lambda: "Yes, I trust" in stage.screen("person"))
    assert list(snapshot()) == ["w1"]
    assert "other viewer" in babysit("explain", "top").stdout


def test_a_message_goes_to_the_worker_that_was_chosen(stage):
    worker, other = Listener(stage.show("w1"), DONE), stage.show("w0", WORKING)
    top = Dashboard(stage)
    top.expect(">! w1")
    top.press("s")
    top.expect("Message for w1")
    other.paint(ERRORED)
    top.expect("2 need you")
    top.press("quit sooner", "Enter")
    top.expect("w1: submitted")
    assert (worker.messages, other.typed) == (["quit sooner"], b"")


def test_a_breakpoint_is_answered_and_a_command_is_shown(stage, home, monkeypatch, configure):
    configure()
    monkeypatch.chdir(home)
    run = begin("return await ctx.breakpoint('Ship it?')", "--run-id", "r1")
    run.pending()
    babysit("-d", "--id", "ci", "--", "sh", "-c", "echo compiling cart; sleep 60")
    try:
        top = Dashboard(stage)
        top.expect("Ship it?")
        for text, said in (("yes", "Not answered"), ("approve", "r1: approved")):
            top.press("a")
            top.expect("Type approve or reject")
            top.press(text, "Enter")
            top.expect(said)
        top.expect("ci (1 of 1)")
        top.expect("\ncompiling cart")
    finally:
        babysit("kill", "-s", "ci")
    assert run.settle()["output"] == {"approved": True}


def test_a_retried_runs_breakpoint_is_shown_and_its_option_chosen(
    stage, home, monkeypatch, configure
):
    configure()
    monkeypatch.chdir(home)
    asked = {"question": "Ship it?", "summary": "Two files", "options": ["Approve", "Revise"]}
    run = begin(f"return await ctx.breakpoint({asked})", "--run-id", "r1")
    run.pending()
    run("run:cancel")
    top = Dashboard(stage)
    top.expect("No workers")
    run("run:retry")
    run.pending()
    top.expect("summary: Two files\nShip it?\n1. Approve\n2. Revise")
    top.press("2")
    top.expect("an option's number")
    top.press("End", ": smaller", "Enter")
    top.expect("r1: rejected")
    assert run.settle()["output"]["option"] == "Revise"


def test_the_tmux_conf_lines(stage, person, monkeypatch, rig):
    monkeypatch.setenv("PATH", str(BABYSIT.parent), prepend=":")
    panes = [stage.show(name, WORKING) for name in ("ao-1", "ao-2", "ao-3")]
    watch = rig()
    for pane in panes[:0:-1]:
        watch.step()
        pane.paint(ERRORED)
    watch.step()
    stage.tmux("source-file", ROOT / "config/tmux.conf", ";", "set", "-t", "ao-1", "status", "on")
    where = person("=ao-1")
    eventually(lambda: "2 waiting: ao-3" in stage.screen("person"))
    for session in ("ao-3", "ao-2"):
        stage.tmux("send-keys", "-t", "=person:", "C-b", "j")
        eventually(lambda session=session: where() == session)
    stage.tmux("send-keys", "-t", "=person:", "C-b", "b")
    eventually(lambda: "2 need you" in stage.screen("person"))


@pytest.mark.parametrize("command", ["jump", "top"])
def test_from_outside_tmux_it_attaches_to_the_very_pane(command, stage):
    stage.show("ao-1", WORKING)
    waiting = stage.show("ao-2", ERRORED)
    stage.tmux("new-window", "-t", "=ao-2:", "cat")
    stage.start("top", "env", "-u", "TMUX", "-u", "TMUX_PANE", BABYSIT, command)
    if command == "top":
        eventually(lambda: ">! ao-2" in stage.screen("top"))
        stage.tmux("send-keys", "-t", "=top:", "Enter")
    eventually(lambda: stage.tmux("list-clients", "-F", "#{pane_id}").strip() == waiting.id)
    assert waiting.typed == b""


def test_the_mouse_chooses(stage):
    for name in ("w1", "w2", "w3"):
        stage.show(name, WORKING)
    top = Dashboard(stage)
    top.expect("w1 (1 of 3)")
    top.press("-l", "\x1b[<0;9;5M\x1b[<0;9;5m")
    top.expect("w3 (3 of 3)")
    top.press("-l", "\x1b[<64;9;5M")
    top.expect("w2 (2 of 3)")


def test_a_name_is_text_in_the_status_bar(stage):
    stage.show("a##{pid}##(id)", ERRORED)
    assert "a##{pid}##(id)" in babysit("snapshot", "--format", "tmux").stdout


def test_the_cursor_starts_on_the_first_row_whichever_source_is_quickest(
    stage, home, monkeypatch, configure
):
    configure()
    monkeypatch.chdir(home)
    begin("return await ctx.sleep_until('2999-01-01T00:00:00Z')", "--run-id", "r1").pending()
    stage.show("ao-1", PERMISSION)
    Dashboard(stage).expect("ao-1 (1 of 2)")
