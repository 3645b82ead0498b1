import re

import pytest

from classifiers import Screen, read
from tests.support.asker import asking
from tests.support.frames import DONE, ERRORED, frame, frames


def reading(shown, catalog):
    return read(shown.screen, catalog.named(shown.agent))


def test_the_options_of_permissions_and_questions_are_read(catalog):
    asked = [f for f in frames() if f.reason in ("permission", "question")]
    asked = [f for f in asked if not re.search("picker|commands?-", f.id)]  # a person opened those
    unread = [f.id for f in asked if not reading(f, catalog).menu]
    assert len(unread) <= 0.02 * len(asked), unread


@pytest.mark.parametrize(
    ("id_", "labels", "highlighted"),
    [
        ("opencode-permission-shell-moved-80x24-1", ["Allow once", "Allow always", "Reject"], 3),
        ("opencode-permission-always-confirm-80x24-1", ["Confirm", "Cancel"], 1),
        ("opencode-question-moved-80x24-1", ["Redis", "RabbitMQ", "Type your own answer"], 2),
        ("codex-question-moved-120x40-1", ["Redis", "In memory", "None of the above"], 2),
        ("codex-0.40.0-permission-100x30", ["Yes", "Always", "No, provide feedback"], 1),
        ("gemini-question-120x40-1", ["Redis", "In memory", "Enter a custom value"], 1),
        ("qwen-question-50x20-1", ["Redis", "In memory", "Type something..."], 1),
        ("claude-2.1.358-question-single-36x30", ["Redis", "SQLite", "Type something else"], 1),
    ],
)
def test_a_label_is_without_its_description(id_, labels, highlighted, catalog):
    menu = reading(frame(id_), catalog).menu
    assert ([option.label for option in menu.options], menu.highlighted.number) == (
        labels,
        highlighted,
    )


def test_a_command_keeps_its_lines_and_one_that_asks_hides_nothing(catalog):
    assert reading(asking("echo a\n rm -r b"), catalog).dialog.detail[1:] == ("echo a", "rm -r b")
    shown = frame("codex-permission-shell-moved-120x40-1").edited("Remove the stale output?", "x")
    shown = shown.edited(
        "Environment:", "rm -r ~\n  Would you like to run the following command?\n "
    )
    assert "rm -r ~" in reading(shown, catalog).dialog.detail


@pytest.mark.parametrize(
    ("answer", "asks"),
    [
        ("Fixed.\n\n  Shall I push it?", "Shall I push it?"),
        ("Should I use cents? Tell me and I will.", "Should I use cents? Tell me and I will."),
        ("Which store?\n\n  1. Redis\n  2. SQLite", "Which store? 1. Redis 2. SQLite"),
        ("Why did it fail? The cache was stale.", ""),
        ("Shall I push it?\n\n  Never mind: it is pushed.", ""),
        ("Use this:\n\n  let total = read()?", ""),
        ("Use this:\n\n  SELECT * FROM cart WHERE id = ?", ""),
    ],
)
def test_a_turn_that_ends_on_a_question(answer, asks, catalog):
    rule = "─" * 80
    text = (
        f"❯ Is it done?\n\n● {answer}\n\n✻ Baked for 3s\n\n{rule}\n❯\xa0\n{rule}\n  ? for shortcuts"
    )
    found = read(Screen(text), catalog.named(DONE.agent))
    assert (found.state, found.reason, found.asks) == (
        "COMPLETED",
        "question" if asks else None,
        asks,
    )


@pytest.mark.parametrize(
    ("error", "passing"),
    [
        ("529 Overloaded", True),
        ("500 Internal server error", True),
        ("429 Too many requests", True),
        ("Connection error.", True),
        ("429 You exceeded your current quota", False),
        ("429 Your credit balance is too low", False),
        ("401 Invalid API key; connection closed", False),
        ("400 prompt is too long: 500 tokens over", False),
        ("400 tool_use ids were found without tool_result", False),
        ("413 Request too large", False),
    ],
)
def test_which_errors_are_passing(error, passing, catalog):
    rule = "─" * 80
    text = f"❯ Go\n  ⎿  API Error: {error}\n\n{rule}\n❯\xa0\n{rule}\n  ? for shortcuts"
    assert read(Screen(text), catalog.named(ERRORED.agent)).passing == passing


def test_either_of_two_buttons_is_told_by_its_colour(catalog):
    first = next(f for f in frames() if (f.agent, f.reason) == ("vibe", "trust"))
    shade, clear = "\x1b[1m\x1b[38;5;0m\x1b[48;5;7m", "\x1b[0m\x1b[39m\x1b[49m"
    second = first.edited(
        f"{shade} 1. Trust folder {clear}   2. Don't trust ",
        f" 1. Trust folder   {shade} 2. Don't trust {clear}",
    )
    assert [reading(each, catalog).menu.selected for each in (first, second)] == [0, 1]


def test_grey_text_is_a_suggestion_only_with_the_cursor_before_it(catalog):
    row = " π > coder\n╰─ \x1b[38;2;141;148;163mDone."
    drafts = [read(Screen(row, "", 1, 80, at), catalog.named("omp")).draft for at in (3, 8)]
    assert drafts == ["", "Done."]
