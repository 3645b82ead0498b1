"""`babysit history`."""

import json
import random
import sqlite3
import time
from contextlib import closing

from monitor.history import database, timeline
from monitor.history.database import Database, HistoryEntry, Watched
from tests.support.command import babysit
from tests.support.frames import ERRORED, WORKING


def history(*words):
    return json.loads(babysit("history", "--json", *words).stdout)


def test_overlapping_watches_record_each_thing_once(stage, rig):
    pane = stage.show("ao-1", WORKING)
    watches = rig("ao-1"), rig("ao-1")
    for frame in (WORKING, ERRORED):
        pane.paint(frame)
        for watch in watches * 2:
            watch.step()
    told = [(event["event"], event["state"]) for event in history()["events"]]
    assert told == [("state", "WORKING"), ("state", "ERRORED"), ("alert", "ERRORED")]
    assert history("ao-2") == {"workers": [], "events": []}
    assert database.path().stat().st_mode & 0o77 == 0


def test_a_worker_that_recovers_is_no_longer_shown_as_hung(stage):
    start = time.time() - 100
    working, hung = (
        HistoryEntry(start + at, "w", "state", state, None, "")
        for at, state in ((0, "WORKING"), (30, "HUNG"))
    )
    with closing(Database(stage.socket, 1)) as kept:
        for at, entry in ((0, working), (30, hung), (31, hung), (60, working), (61, working)):
            kept.add([entry], ["w"], start + at, gap=90)
    assert [event["state"] for event in history()["events"]] == ["WORKING", "HUNG", "WORKING"]


def test_a_keystroke_is_shown_with_its_reason(stage, rig):
    stage.show("ao-1").act_out_trust_dialog()
    rig("ao-1").until("key")
    assert "trust dialog: sent Down, Enter" in babysit("history").stdout


def test_time_that_nobody_watched_is_a_gap(stage):
    start = time.time() - 4000
    with closing(Database(stage.socket, 1)) as kept:
        states = [
            HistoryEntry(start + at, "w", "state", s, None, "")
            for at, s in ((0, "WORKING"), (600, "IDLE"))
        ]
        for at in (*range(0, 1201, 60), *range(3000, 3601, 60)):
            kept.add(states, ["w"], start + at, gap=90)
    (worker,) = history("--since", "2h")["workers"]
    assert worker["seconds"] == {"working": 600, "waiting": 1200, "dead": 0, "unwatched": 5400}
    bar = babysit("history", "--since", "2h").stdout.splitlines()[1].split()[1]
    assert "".join(c for c, last in zip(bar, f" {bar}", strict=False) if c != last) == "█░·░"
    assert "now" not in babysit("history", "--since", "2h").stdout


def test_a_timeline_covers_its_time_exactly():
    chance = random.Random(3)
    for _ in range(300):
        entries = [
            HistoryEntry(chance.uniform(-5, 15), "w", "state", "IDLE", None, "") for _ in range(3)
        ]
        watched = [Watched("w", *sorted(chance.uniform(-5, 15) for _ in "ab")) for _ in range(3)]
        spans = timeline.timelines(entries, watched, 0, 10)["w"]
        assert [0, *(span.ended for span in spans)] == [*(span.began for span in spans), 10]
        assert len(timeline.columns(spans, 7)) == 7


def test_old_entries_are_dropped(stage):
    with closing(Database(stage.socket, 1)) as kept:
        kept.add([HistoryEntry(5, "w", "key", "IDLE", None, "")], ["w"], 5, 90)
        kept.prune(database.KEEP_SECONDS + 6)
        assert kept.read(0) == ([], [])


def test_a_damaged_history_is_set_aside_and_the_watch_goes_on(stage, configure):
    configure()
    stage.show("ao-1", ERRORED)
    database.path().parent.mkdir(parents=True)
    database.path().write_text("not a database" * 100)
    assert "cannot be read" in babysit("history", code=1).stderr
    said = babysit("watch-all", "--once").stderr
    assert "[NOTIFY] ao-1: ERRORED" in said and "a new one is begun" in said
    assert [event["event"] for event in history()["events"]] == ["state", "alert"]
    assert len(list(database.path().parent.glob("history.damaged-*"))) == 1


def test_a_locked_history_loses_nothing_and_a_later_one_is_left_alone(stage, rig):
    stage.show("ao-1", ERRORED)
    Database(stage.socket, 1).close()
    with closing(sqlite3.connect(database.path())) as other:
        other.execute("BEGIN IMMEDIATE")
        (watch := rig("ao-1")).step()
        other.rollback()
        watch.step()
        assert len(history()["events"]) == 2
        other.execute("PRAGMA user_version = 2")
    (watch := rig("ao-1")).step()
    assert "a later babysit" in watch.said("warning")[0]
