import json
import os
import resource
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import pytest

from classifiers.screen import plain
from monitor.workers import waiting
from tests.observe.test_identity import write_status
from tests.support.command import Running, babysit
from tests.support.frames import (
    DONE,
    IDLE,
    PERMISSION,
    QUEUED,
    TRUST_ON_YES,
    WORKING,
    Frame,
    claude,
    frame,
)
from tests.support.stage import Listener, eventually

VIEWING = "Viewing sub-agent — direct input is disabled"
PASTED = b"\x1b[200~hello\x1b[201~"


def test_a_message_arrives_whole_and_without_control_characters(stage):
    agent = Listener(stage.show("ao-1"))
    stage.tmux("copy-mode", "-t", agent.pane.id)
    text = "\ufeff-t one;\r\n\x1b[201~\x03two #{x} 日本\r\n"
    assert babysit("send", "-s", "ao-1", input=text).stdout == "ao-1: submitted\n"
    assert agent.messages == ["-t one;\ntwo #{x} 日本"]
    assert stage.tmux("list-buffers") == ""


def test_a_full_disk_is_a_sentence(stage):
    pane = stage.show("ao-1")
    full = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (100, 100))
    said = babysit("send", "-s", "ao-1", "x" * 200, preexec_fn=full, code=1).stderr
    assert "no temporary file can be written" in said and "Nothing was typed" in said
    assert pane.typed == b""


def test_dim_suggestion_text_is_no_draft(stage):
    agent = Listener(stage.show("ao-1"))
    agent.pane.paint(IDLE)
    answer = json.loads(babysit("send", "-s", "ao-1", "--json", "open", "a", "PR").stdout)
    assert (answer["delivery"], agent.messages) == ("submitted", ["open a PR"])


def test_a_busy_worker_gets_nothing_until_its_turn_has_ended(stage):
    agent = Listener(stage.show("ao-1"))
    agent.pane.paint(WORKING)
    said = babysit("send", "-s", "ao-1", "--timeout", 0.5, "early", code=1).stderr
    assert said.endswith("its turn has not ended. Nothing was typed.\n")
    with Running("send", "-s", "ao-1", "hello") as sender:
        sender.expect("waiting to send to ao-1: its turn has not ended")
        agent.pane.paint(PERMISSION)
        sender.expect("a dialog is open")
        assert agent.pane.typed == b""
        agent.pane.paint(DONE)
        assert sender.wait() == 0
    assert agent.messages == ["hello"]


def test_a_turn_that_begins_after_the_paste_gets_no_enter(stage):
    agent = Listener(stage.show("ao-1"), on_paste=WORKING.edited("❯\xa0", "❯\xa0hello"))
    with Running("send", "-s", "ao-1", "hello") as sender:
        sender.expect("the text is in its input box")
        assert agent.pane.typed == PASTED
        agent.pane.paint(DONE.edited("❯\xa0", "❯\xa0hello"))
        assert sender.wait() == 0
    assert agent.messages == ["hello"]


def test_claudes_own_word_that_it_is_busy_forbids_the_key(stage, home):
    pane = stage.show("ao-1", DONE)
    write_status(home / ".claude", pane)
    babysit("send", "-s", "ao-1", "--timeout", 0, "hello", code=1)
    assert pane.typed == b""


def test_codex_gets_it_during_a_turn_by_tab_but_a_command_waits(stage):
    shown = frame("codex-0.177.4-viewing-finished-subagent-100x30")
    busy = replace(shown, title="⠋ shop").edited(VIEWING, "")
    pane = stage.show("ao-1", busy)
    pane.paint(busy.edited("›", "\x1b[?2004h›"))
    assert "has not ended" in babysit("send", "-s", "ao-1", "--timeout=0", "/new", code=1).stderr
    with Running("send", "-s", "ao-1", "hello"):
        eventually(lambda: pane.typed == PASTED)
        pane.paint(replace(shown, title=busy.title).edited(VIEWING, "\x1b[0mhello"))
        eventually(lambda: pane.typed == PASTED + b"\t")


def test_under_a_control_mode_client_it_goes_in_only_when_no_key_has_come_lately(stage):
    agent = Listener(stage.show("ao-1"))
    with stage.control_client("ao-1"), Running("send", "-s", "ao-1", "hello") as sender:
        sender.expect("someone may be typing")  # its terminal is new
        assert agent.pane.typed == b""
        os.utime(agent.pane.tty, (0, 0))
        assert sender.wait() == 0
    assert agent.messages == ["hello"]


@pytest.mark.parametrize(
    ("shown", "why"),
    [
        (PERMISSION, "a dialog is open"),
        (TRUST_ON_YES, "a dialog is open"),
        (frame("claude-2.1.100-usage-limit-80x24"), "a dialog is open"),
        (frame("claude-2.1.358-viewing-subagent-100x30"), "shows a subagent"),
        (frame("claude-2.1.358-viewing-finished-subagent-100x30"), "shows a subagent"),
        (frame("codex-0.177.4-viewing-finished-subagent-100x30"), "shows a subagent"),
        (QUEUED, "holds a draft"),
        (claude("done-transcript-view"), "no input box"),
        (DONE.edited("❯\xa0", "!\xa0"), "no input box"),
        (replace(DONE, command="bash"), "a shell is in its foreground"),
        (replace(DONE, command="ssh"), "ssh is in its foreground"),
        (replace(DONE, pane_dead=1), "nothing is in its foreground"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_where_nothing_is_typed(shown, why, stage):
    pane = stage.show("ao-1", shown)
    complaint = babysit("send", "-s", "ao-1", "1", code=1).stderr
    assert why in complaint
    assert "Nothing was typed" in complaint
    assert pane.typed == b""


@pytest.mark.parametrize(
    ("after_paste", "why"),
    [
        (PERMISSION, "a dialog opened"),
        (DONE.edited("❯\xa0", "❯\xa0mine hello"), "pasted text alone"),
    ],
    ids=["dialog", "someone-elses-text"],
)
def test_no_enter_follows_if_the_box_is_not_just_ours(after_paste, why, stage):
    agent = Listener(stage.show("ao-1"), on_paste=after_paste)
    assert why in babysit("send", "-s", "ao-1", "hello", code=1).stderr
    assert agent.pane.typed == b"\x1b[200~hello\x1b[201~"


@pytest.mark.parametrize(("deaf", "code", "messages"), [(1, 0, ["hello"]), (9, 1, [])])
def test_a_swallowed_enter_is_repeated_but_the_paste_never(deaf, code, messages, stage):
    agent = Listener(stage.show("ao-1"), deaf_enters=deaf)
    babysit("send", "-s", "ao-1", "hello", code=code)
    assert (agent.messages, agent.pane.typed.count(b"hello")) == (messages, 1)


def test_senders_never_interleave(stage):
    agent = Listener(stage.show("ao-1"))
    with ExitStack() as stack:
        senders = [stack.enter_context(Running("send", "-s", "ao-1", f"job {n}")) for n in range(3)]
        for count in (1, 2, 3):
            eventually(lambda n=count: sum(s.process.poll() == 0 for s in senders) == n)
            agent.pane.paint(DONE)
    assert sorted(agent.messages) == [f"job {n}" for n in range(3)]


def test_send_wait_waits_for_its_own_turn(stage):
    agent = Listener(stage.show("ao-1"))
    with Running("send", "-s", "ao-1", "--wait", "go") as sender:
        sender.expect("submitted")
        assert babysit("wait", "ao-1", "--timeout", 1.5, code=124).stdout.startswith(
            "ao-1: WORKING"
        )
        assert sender.process.poll() is None
        agent.pane.paint(claude("done-after-edits"))
        assert sender.wait() == 0
    assert "ao-1: COMPLETED — ✻ Churned" in sender.output


def test_wait_for_all_or_any(stage):
    first, second = stage.show("ao-1", WORKING), stage.show("ao-2", WORKING)
    with (
        Running("wait", "ao-1", "ao-2") as both,
        Running("wait", "ao-1", "ao-2", "--any", "--json") as one,
    ):
        second.paint(PERMISSION)
        assert one.wait() == 0
        assert both.process.poll() is None
        first.paint(DONE)
        assert both.wait() == 0
    assert [worker["session"] for worker in json.loads(one.output)["workers"]] == ["ao-2"]
    assert both.output.count("\n") == 2


def test_wait_until(stage):
    pane = stage.show("ao-1", Frame(plain(DONE.text)).edited("for 0s", "for 45m"))
    assert "STALLED" in babysit("wait", "ao-1", "--until", "idle, completed").stdout
    pane.paint(WORKING)
    babysit("wait", "ao-1", "--until", "WORKING")
    assert "The states are" in babysit("wait", "ao-1", "--until", "done", code=2).stderr


def test_a_death_ends_any_wait(stage):
    stage.show("ao-1", replace(WORKING, command="bash"))
    assert "DEAD" in babysit("wait", "ao-1", "--until", "completed", code=3).stdout
    babysit("wait", "ao-1", "--until", "dead")


def test_a_server_that_ends_ends_the_wait(stage, rig):
    stage.show("ao-1", WORKING)
    fleet = rig("ao-1", saving=False).fleet
    reached = waiting.reached(fleet, ())

    def after_ending_it(worker):
        stage.close()
        fleet.clock.awake += 2
        return reached(worker)

    (worker,), _ = waiting.wait(fleet, after_ending_it, any_one=False, timeout=None)
    assert worker.died


@pytest.mark.parametrize(
    "words", [("send", "-s", "x", " \x03"), ("send", "-s", "x", "--until", "idle", "a"), ("wait",)]
)
def test_misuse(words):
    babysit(*words, code=2)
