import pytest

from classifiers import Screen, State, classify, read
from classifiers.screen import plain
from tests.support.frames import ROOT, frames

DECIDABLE = [frame for frame in frames() if frame.needs == "screen"]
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


def test_the_screen_alone_tells_the_agent(catalog):
    alive = [frame for frame in DECIDABLE if frame.state != "DEAD"]
    readings = [(frame, classify(frame.screen, catalog)) for frame in alive]
    assert [f.id for f, r in readings if (r.agent, r.state) != (f.agent, f.state)] == []


def test_plain_text_reads_like_coloured_text(catalog):
    def state(text, frame):
        return classify(Screen(text, frame.title), catalog, frame.agent).frame_state

    assert [f.id for f in DECIDABLE if state(plain(f.text), f) != state(f.text, f)] == []


def test_blank_rows_below_a_screen_change_nothing(catalog):
    for frame in DECIDABLE[::7]:
        tall = Screen(frame.text + "\n" * 1000, frame.title)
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
