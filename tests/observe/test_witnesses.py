"""How an agent's files are weighed against its screen."""

import pytest

from classifiers import Screen, State, read
from monitor.observe.conversations import GLANCE, source_of
from monitor.observe.witnesses import Files, weigh
from tests.support.frames import frame, frames
from tests.support.transcripts import lay_out

FIVE = ["claude", "codex", "gemini", "qwen", "opencode"]


def files_of(agent, step, home, **facts):
    conversation = source_of(agent).follow(lay_out(agent, step, home), GLANCE).read()
    return Files(None, conversation, **{"shown": True, "began_here": True} | facts)


@pytest.mark.parametrize("agent", FIVE)
@pytest.mark.parametrize(
    ("step", "state"), [("running", "WORKING"), ("finished", "COMPLETED"), ("failed", "ERRORED")]
)
def test_they_decide_a_screen_that_no_rule_knows(agent, step, state, home, catalog):
    profile = catalog.named(agent)
    reading = read(Screen("A new design"), profile)
    assert reading.state is State.UNKNOWN
    assert weigh(reading, files_of(agent, step, home), profile, 5).state == state


@pytest.mark.parametrize("agent", FIVE)
def test_they_never_overrule_a_dialog_or_a_spinner(agent, home, catalog):
    profile, files = catalog.named(agent), files_of(agent, "finished", home)
    busy = [f for f in frames() if f.agent == agent and f.state in ("WORKING", "TUI-BLOCKED")]
    verdicts = {f.id: weigh(read(f.screen, profile), files, profile, 5) for f in busy if f.still}
    assert len(verdicts) > 20
    assert [id_ for id_, verdict in verdicts.items() if verdict] == []


def test_a_screen_that_still_moves_is_not_finished_on_their_word(home, catalog):
    codex = catalog.named("codex")
    reading = read(Screen("A new design"), codex)
    assert weigh(reading, files_of("codex", "finished", home), codex, 0) is None


def test_a_stream_with_no_sign_of_work_is_work(home, catalog):
    codex = catalog.named("codex")
    reading = read(frame("codex-0.115.0-streaming-90x30").screen, codex)
    assert reading.state is State.COMPLETED
    assert weigh(reading, files_of("codex", "running", home), codex, 60).state is State.WORKING
    resumed = files_of("codex", "running", home, began_here=False)
    assert weigh(reading, resumed, codex, 60) is None
