"""The readers of the further agents, on the files that the real ones wrote."""

import json
import sqlite3
from contextlib import closing

import pytest

from monitor.observe.conversations import GLANCE, source_of
from tests.agents.capture_transcripts import ANSWER
from tests.support.frames import ROOT

CAPTURES = sorted((ROOT / "fixtures/transcripts/more").glob("*.json"))
SILENT_ON_TURNS = ("cn", "hermes")


def conversation(capture, step, folder, catalog):
    saved = json.loads(capture.read_text())[step]
    for name, text in saved["files"].items():
        (path := folder / step / name).parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".db":
            with closing(sqlite3.connect(path)) as database:
                database.executescript(text)
        else:
            path.write_text(text)
    source = source_of(catalog.named(capture.stem).files.format)
    return source.follow(f"{folder}/{step}/{saved['location']}", GLANCE).read()


@pytest.mark.parametrize("capture", CAPTURES, ids=lambda path: path.stem)
@pytest.mark.parametrize("step", ["finished", "running"])
def test_the_answer_and_the_turn_are_read(capture, step, home, catalog):
    found = conversation(capture, step, home, catalog)
    assert found.answer == ANSWER
    assert found.turn == (None if capture.stem in SILENT_ON_TURNS else step)
