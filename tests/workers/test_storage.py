"""Records, sentinels and the outbox."""

import os
import random
import threading
import time
from contextlib import closing

import pytest

from monitor.notify.alert import Alert
from monitor.notify.channel import Channel, ChannelError
from monitor.notify.outbox import Outboxes
from monitor.observe.checkouts import Checkouts
from monitor.support import files
from tests.support.frames import ERRORED, IDLE


def notices(count):
    return [Alert(0, f"ao-{number}", "DEAD", "gone") for number in range(count)]


def post(channel, some, warn=print):
    outboxes = Outboxes({"test": Channel(channel)}, warn)
    for notice in some:
        outboxes.add(notice)
    outboxes.finish()


@pytest.mark.parametrize(("count", "sizes"), [(3, [1, 1, 1]), (4, [4])])
def test_more_than_three_at_once_are_one_digest(count, sizes):
    sent = []
    post(sent.append, notices(count))
    assert [len(batch) for batch in sent] == sizes


def test_what_a_channel_missed_is_sent_by_the_next_process_once():
    def broken(_):
        raise ChannelError("down")

    warnings, sent = [], []
    post(broken, notices(2), warnings.append)
    post(sent.extend, [])
    post(sent.extend, [])
    assert (sent, len(warnings)) == (notices(2), 1)


def test_a_running_watch_soon_sends_what_a_killed_one_had_queued(monkeypatch):
    sent, began = [], time.monotonic()
    running = Outboxes({"test": Channel(sent.extend)}, print)
    running.dispatch()
    Outboxes({"test": Channel(sent.extend)}, print).add(*notices(1))
    monkeypatch.setattr(time, "monotonic", lambda: began + 6)
    running.finish()
    assert sent == notices(1)


def test_a_failing_channel_is_tried_at_doubling_gaps(monkeypatch):
    def broken(_):
        tries.append(now)
        raise ChannelError("down")

    tries, outboxes = [], Outboxes({"test": Channel(broken)}, print)
    outboxes.add(*notices(1))
    for now in range(1, 50):
        monkeypatch.setattr(time, "monotonic", lambda now=now: now)
        outboxes.finish()
    assert tries == [1, 6, 16, 36]


def test_a_slow_channel_delays_nobody():
    release, sent = threading.Event(), []
    outboxes = Outboxes(
        {"slow": Channel(lambda batch: release.wait() and sent.extend(batch))}, print
    )
    for notice in notices(2):
        outboxes.add(notice)
        outboxes.dispatch()
    assert sent == []
    release.set()
    outboxes.finish()
    assert sent == notices(2)


def test_an_unusable_outbox_still_delivers(home):
    (home / ".local").touch()
    sent = []
    post(sent.extend, notices(1))
    assert sent == notices(1)


def test_a_quiet_worker_causes_no_writes(stage, rig, home):
    stage.show("ao-1", IDLE)
    watch = rig()
    watch.step()

    def stamps():
        return {path: path.stat().st_mtime_ns for path in (home / ".cache").rglob("*")}

    before = stamps()
    watch.step(5)
    assert stamps() == before
    assert (home / ".cache/babysit/ao-1.last_state").read_text() == "IDLE\n"
    assert all(path.stat().st_mode & 0o077 == 0 for path in before)


@pytest.mark.parametrize("damage", [b"", b"\xff\xfe", b"[1]", b'{"session": 3}'])
def test_damaged_files_count_as_absent(damage, stage, rig, home):
    stage.show("ao-1", ERRORED)
    rig().step()
    for path in (home / ".cache").rglob("*"):
        if path.is_file():
            path.write_bytes(damage)
    again = rig(once=True)
    assert (again.step().state, len(again.alerts)) == ("ERRORED", 1)


def test_an_unusable_cache_warns_once_and_alerts_once(stage, rig, home):
    (home / ".cache").touch()
    stage.show("ao-1", ERRORED)
    watch = rig()
    watch.step(), watch.step(5)
    assert (len(watch.said("warning")), len(watch.alerts)) == (1, 1)


def test_a_dry_run_leaves_no_trace(stage, rig, home):
    stage.show("ao-1", ERRORED)
    dry = rig(saving=False)
    dry.step()
    dry.supervisor.close()
    assert (len(dry.alerts), dry.delivered) == (1, [])
    assert not (home / ".cache").exists()


def test_stale_files_are_pruned_and_others_are_left(stage, rig, home):
    folder = home / ".cache/babysit"
    folder.mkdir(parents=True)
    for name in ("old.last_state", "old.started_at", "ao-1.last_enter", "notes.txt"):
        (folder / name).touch()
        os.utime(folder / name, (0, 0))
    stage.show("ao-1")
    rig().step()
    left = {path.name for path in folder.iterdir()}
    assert {"ao-1.last_enter", "notes.txt"} <= left
    assert not any(name.startswith("old") for name in left)


def test_any_name_is_one_short_file_name_of_its_own():
    chance = random.Random(1)
    names = {"".join(chance.choices("/.\\ %\0é日a", k=chance.randint(1, 300))) for _ in range(500)}
    escaped = {files.escaped(name) for name in names}
    assert len(escaped) == len(names)
    assert all(len(name) <= 110 and not {"/", "\0"} & set(name) for name in escaped)


def test_the_checkouts_of_workers_that_have_gone_are_forgotten(repository):
    with closing(Checkouts()) as checkouts:
        checkouts.get(str(repository), 0, 0)
        checkouts.wait()
        checkouts.keep_only({str(repository)})
        assert checkouts.get(str(repository), 0, 1).branch == "fix/cart"
        checkouts.keep_only(())
        assert checkouts.get(str(repository), 0, 2) is None
