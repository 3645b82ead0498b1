import json
import os
import random
from pathlib import Path

import pytest

from monitor.observe.conversations import GLANCE, WHOLE, source_of
from tests.agents.capture_transcripts import ANSWER
from tests.support.command import babysit, snapshot
from tests.support.frames import DONE, frames
from tests.support.transcripts import lay_out, lines_of

FIVE = ["claude", "codex", "gemini", "qwen", "opencode"]
each_agent = pytest.mark.parametrize("agent", FIVE)
each_file = pytest.mark.parametrize("agent", FIVE[:4])


def conversation(agent, location, reach=GLANCE):
    return source_of(agent.partition("-")[0]).follow(location, reach).read()


@pytest.mark.parametrize("agent", [*FIVE, "claude-2.0.60"])
@pytest.mark.parametrize(
    ("step", "turn", "answer", "command"),
    [
        ("asking", "running", "First I look.", "rm -r build"),
        ("finished", "finished", ANSWER, ""),
        ("running", "running", ANSWER, ""),
        ("failed", "failed", ANSWER, ""),
    ],
    ids=["asking", "finished", "running", "failed"],
)
def test_each_step_of_a_real_conversation(agent, step, turn, answer, command, home):
    found = conversation(agent, lay_out(agent, step, home))
    turn = None if (agent, step) == ("claude-2.0.60", "finished") else turn
    assert (found.turn, found.answer, found.command) == (turn, answer, command)
    assert found.answered == (step in ("asking", "finished"))
    assert ("Bad key" in found.error) == (step == "failed")


@each_file
def test_however_a_file_grows_it_reads_as_it_does_whole(agent, home):
    path, chance = Path(lay_out(agent, "failed", home)), random.Random(agent)
    data, whole = path.read_bytes(), conversation(agent, str(path))
    follower, at = source_of(agent).follow(str(path), GLANCE), 0
    path.write_bytes(b"")
    with path.open("ab", buffering=0) as file:
        while at < len(data):
            file.write(data[at : (at := at + chance.randrange(1, 900))])
            found = follower.read()
    assert found == whole


@each_file
def test_a_bom_crlf_and_blank_lines_change_nothing(agent, home):
    odd = lay_out(
        agent, "finished", home, edit=lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n")
    )
    found = conversation(agent, odd)
    assert (found.answer, found.damaged) == (ANSWER, False)


@each_file
def test_any_damage_is_survived(agent, home):
    path, chance = Path(lay_out(agent, "failed", home)), random.Random(7)
    records = lines_of(agent, "failed")
    for _ in range(150):
        lines = chance.sample(records, 12)
        record = json.loads(lines[0])
        record[chance.choice([*record])] = chance.choice([None, 3, [], [1], {"a": {}}, "x"])
        path.write_text("\n".join([*lines, json.dumps(record), "[" * 5000, ""]))
        found = conversation(agent, str(path))
        assert found.damaged
        assert {type(text) for text in (found.answer, found.prompt, found.title, found.error)} == {
            str
        }


def test_only_the_end_of_a_huge_transcript_is_read(home, monkeypatch):
    path, sizes, pread = Path(lay_out("claude", "finished", home)), [], os.pread
    data = path.read_bytes()
    with path.open("wb") as file:
        file.seek(500 << 20)
        file.write(b"\n" + data)
    monkeypatch.setattr(os, "pread", lambda *given: sizes.append(given[1]) or pread(*given))
    assert conversation("claude", str(path), WHOLE).answer == ANSWER
    assert sum(sizes) <= 1 << 17


def finished(agent, said):
    """A captured screen of a finished turn, with `said` in place of its transcript."""
    shown = next(
        f
        for f in frames()
        if (f.agent, f.state, f.cols, f.needs) == (agent, "COMPLETED", 120, "screen")
        and not f.decoy
    )
    rows = shown.text.split("\n")
    return shown.edited("\n".join(rows[:2]), f"  Clean up\n  {said}")


@each_agent
def test_two_agents_in_a_folder_never_get_each_others_answer(agent, stage, home):
    for number, name in enumerate(("apples", "pears", "plums"), 1):
        said = f"Shall I push the change about {name}?"
        stage.show(name, finished(agent, said), folder=home)
        if name != "plums":
            lay_out(
                agent,
                "finished",
                home,
                str(number) * 36,
                lambda t, s=said: t.replace("Shall I push it?", s),
            )
    for name in ("apples", "pears"):
        done = babysit("read", name)
        assert (done.stdout, done.stderr) == (f"{ANSWER[:-3]}the change about {name}?\n", "")
    done = babysit("read", "plums")
    assert "no transcript can be tied to it" in done.stderr
    assert "apples" not in done.stdout and "pears" not in done.stdout


@pytest.mark.parametrize(
    "ending", ['{"type": "assistant", "mess', "\0\0\0\n"], ids=["half", "damaged"]
)
def test_a_damaged_transcript_gets_a_sentence_and_the_screen(ending, stage, home):
    pane = stage.show("w", DONE, folder=home)
    path = Path(lay_out("claude", "finished", home))
    (home / ".claude/sessions").mkdir()
    status = {"pid": pane.pid, "sessionId": path.stem, "status": "idle"}
    (home / f".claude/sessions/{pane.pid}.json").write_text(json.dumps(status))
    assert (babysit("read", "w").stdout, snapshot()["w"]["task"]) == (f"{ANSWER}\n", "Clean up")
    with path.open("a") as file:
        file.write(ending)
    done = babysit("read", "w")
    assert "damaged or half written, so this is what its screen has" in done.stderr
    assert done.stdout.startswith("● ")


@pytest.mark.parametrize(("year", "turn"), [("2999", "failed"), ("2001", "running")])
def test_qwen_records_a_failure_beside_its_transcript(year, turn, home):
    location = lay_out("qwen", "running", home)
    event = {"event.name": "qwen-code.api_error", "event.timestamp": f"{year}-01-04T10:00:00.000Z"}
    event |= {"prompt_id": "a########1", "error_message": "401 Bad key"}
    record = {"subtype": "ui_telemetry", "systemPayload": {"uiEvent": event}}
    Path(location).with_suffix(".telemetry.json").write_text(json.dumps(record) + "\n")
    assert conversation("qwen", location).turn == turn
