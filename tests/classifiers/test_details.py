import re
from dataclasses import replace

import pytest

from classifiers import Screen, classify
from classifiers.screen import plain
from monitor.support.text import one_line
from tests.support.frames import DONE, PERMISSION, TRUST_ON_NO, WORKING, claude, frame, frames


@pytest.fixture
def reading(catalog):
    return lambda shown: classify(shown.screen, catalog, shown.agent)


def test_dim_text_in_the_box_is_not_a_draft(reading):
    assert reading(claude("done-dim-suggestion")).draft == ""
    assert reading(claude("done-with-draft")).draft == "now commit it"
    assert reading(claude("decoy-draft-queued-hint")).draft == "Press up to edit queued messages"


@pytest.mark.parametrize(
    ("text", "dim"),
    [
        ("\x1b[2mhint", True),
        ("\x1b[7mh\x1b[0;2mint", True),
        ("\x1b[38;5;2mtext", False),
        ("\x1b[38;2;2;2;2mtext", False),
        ("\x1b[2mhi\x1b[22mnt", False),
        ("\x1b[7mx", False),
    ],
)
def test_dimness(text, dim):
    assert Screen(text).is_dim(0, 0, 4) is dim


def test_a_style_carries_over_to_the_next_row():
    assert Screen("\x1b[2mone\ntwo").is_dim(1, 0, 3)


def test_escapes_and_controls_are_removed():
    link = "\x1b]8;;https://example.com\x1b\\docs\x1b]8;;\x1b\\"
    assert plain(f"\x1b[1m{link}\x07\r\n") == "docs\n"
    assert one_line("a\nb\x1b[2Jc\u2028d") == "a bc d"


def test_a_dialog_is_described_by_its_question(reading):
    assert reading(PERMISSION).activity.startswith("Do you want to make this edit to cart.js?")
    wrapped = frame("claude-2.1.358-question-single-36x30")
    assert reading(wrapped).activity.startswith("Which store should the cache use?")


def test_a_permission_is_described_by_its_command_and_not_by_its_buttons(reading):
    command = re.compile(r"rm -rf? build|mkdir build")
    dialogs = [f for f in frames() if f.reason == "permission" and not f.decoy]
    dialogs = [f for f in dialogs if reading(f).dialog]  # else it has scrolled out of sight
    shell = [f for f in dialogs if not re.search("edit|write|dir|cache|declined", f.scenario)]
    said = {f.id: reading(f).activity for f in shell if command.search(plain(f.text))}
    assert len(said) > 40
    assert {id_: text for id_, text in said.items() if not command.search(text)} == {}
    assert [text for text in said.values() if re.search(r"Allow once|\d\. No|Tip:", text)] == []


def test_the_status_line_gives_pr_branch_and_uncommitted(reading):
    line = reading(claude("statusline-done")).status_line
    assert (line.pr, line.branch, line.uncommitted) == (661, "fix/cart-total", True)


def test_the_transcript_is_not_a_status_line(reading):
    line = reading(DONE.edited("one test file", "PR #5 | +uncommitted")).status_line
    assert (line.pr, line.uncommitted) == (None, None)


@pytest.mark.parametrize(
    ("length", "state"),
    [("29m 59s", "COMPLETED"), ("30m", "STALLED-COMPLETED"), ("1h 2m", "STALLED-COMPLETED")],
)
def test_a_long_turn_reads_as_stalled(length, state, reading):
    assert reading(DONE.edited("for 0s", f"for {length}")).frame_state == state


def test_a_spinner_and_timer_are_not_progress_but_tokens_are(reading):
    thinking = claude("working-thinking")
    bare = replace(thinking, text=plain(thinking.text))
    ticked = bare.edited("✽ Computing… (2s", "· Pondering… (1m 9s")
    assert reading(ticked).progress == reading(bare).progress
    assert reading(bare.edited("57 tokens", "90 tokens")).progress != reading(bare).progress


def test_moving_the_highlight_is_the_same_dialog(reading):
    moved = frame("claude-2.1.358-trust-other-option-50x20")
    assert reading(moved).digest == reading(TRUST_ON_NO).digest != reading(WORKING).digest


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Yes, I trust this folder", "Yes, I trust this folder\n   Yes, and its parent"),
        ("Yes, I trust this folder", "Yes, I trust this folder and run its hooks"),
        ("Trust this folder?", "Bash command\n Trust this folder?"),
        ("esc to cancel", "esc to cancel\nDelete the worktree? "),
        ("❯", " "),
    ],
    ids=["extra-option", "other-label", "other-heading", "text-below", "no-highlight"],
)
def test_a_trust_dialog_that_differs_is_not_one(old, new, reading):
    changed = replace(TRUST_ON_NO, text=plain(TRUST_ON_NO.text)).edited(old, new)
    assert reading(changed).accept is None
    assert reading(changed).reason != "trust"
