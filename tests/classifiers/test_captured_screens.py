from dataclasses import replace

import pytest

from classifiers import Screen, State, classify, load_catalog, read
from classifiers.screen import plain
from tests.support.frames import ROOT, frames

DECIDABLE = [frame for frame in frames() if frame.needs == "screen"]
FIVE = ("claude", "codex", "gemini", "opencode", "qwen")
each_frame = pytest.mark.parametrize("frame", DECIDABLE, ids=lambda frame: frame.id)


@each_frame
def test_a_frame_reads_as_labelled(frame, catalog):
    if frame.state == "DEAD":
        assert classify(frame.screen, catalog, frame.agent).frame_state is State.DEAD
        return
    reading = read(frame.screen, catalog.named(frame.agent))
    assert reading.state == frame.state
    assert not frame.reason or frame.reason == reading.reason
    assert (reading.accept is not None) == (frame.reason == "trust")
    if frame.reason == "trust" and frame.selected:
        assert reading.menu.options[reading.menu.selected].label == frame.selected


def test_the_screen_alone_tells_the_agent_or_claims_no_finish(catalog):
    alive = [frame for frame in DECIDABLE if frame.state != "DEAD"]
    readings = [(frame, classify(frame.screen, catalog)) for frame in alive]
    unsure = [(f, r) for f, r in readings if (r.agent, r.state) != (f.agent, f.state)]
    assert len(unsure) < 0.02 * len(alive)
    assert [f.id for f, r in unsure if r.state is State.COMPLETED or r.accept is not None] == []


def test_an_agent_that_only_resembles_another_is_never_finished(catalog):
    """As if its own profile had not been written."""
    for agent in {frame.agent for frame in DECIDABLE} - {*FIVE, "kilo"}:  # Kilo is OpenCode inside
        others = load_catalog()
        del others.marks[agent]
        readings = [(f, classify(f.screen, others)) for f in DECIDABLE if f.agent == agent]
        assert [
            f.id for f, r in readings if r.state is State.COMPLETED or r.accept is not None
        ] == []


def test_plain_text_reads_like_coloured_text(catalog):
    def state(text, frame):
        return classify(Screen(text, frame.title), catalog, frame.agent).frame_state

    assert [f.id for f in DECIDABLE if state(plain(f.text), f) != state(f.text, f)] == []


def test_blank_rows_below_a_screen_change_nothing(catalog):
    for frame in DECIDABLE[::7]:
        tall = replace(frame, text=frame.text + "\n" * 1000).screen
        assert classify(tall, catalog).state == classify(frame.screen, catalog).state


@pytest.mark.parametrize(
    ("name", "state"),
    [
        ("working", "WORKING"),
        ("completed", "COMPLETED"),
        ("stalled_completed", "STALLED-COMPLETED"),
        ("idle", "IDLE"),
        ("queued", "QUEUED"),
        ("tui_blocked", "TUI-BLOCKED"),
        ("dead", "DEAD"),
        ("regression_2h_idle", "IDLE"),
        ("regression_bash_working", "WORKING"),
    ],
)
def test_the_nine_minimal_screens(name, state, catalog):
    text = (ROOT / "fixtures/spec" / f"{name}.txt").read_text(encoding="utf-8")
    assert classify(Screen(text), catalog).frame_state == state
