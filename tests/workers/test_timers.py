"""States and alerts that take time."""

import subprocess
from dataclasses import replace

import pytest

from classifiers.screen import plain
from monitor.remediation.policy import decide
from monitor.views import rows
from tests.support.frames import (
    DONE,
    ERRORED,
    IDLE,
    IN_TOOL,
    LIMITED,
    PERMISSION,
    QUEUED,
    WORKING,
    Frame,
    claude,
    frame,
)
from tests.support.stage import eventually

MINUTE = 60
STRANGE = Frame("something new\nand unheard of")


@pytest.mark.parametrize(
    ("shown", "delay", "state"),
    [
        (IDLE, 10 * MINUTE, "IDLE"),
        (DONE, 30 * MINUTE, "STALLED-COMPLETED"),
        (WORKING, 10 * MINUTE, "HUNG"),
        (IN_TOOL, 60 * MINUTE, "HUNG"),
        (claude("statusline-done"), 15 * MINUTE, "HAS-WORK-NO-COMMIT"),
        (STRANGE, 5 * MINUTE, "UNKNOWN"),
        (replace(STRANGE, command="make"), 5 * MINUTE, "DEAD"),
    ],
    ids=lambda value: getattr(value, "id", value),
)
@pytest.mark.parametrize("cron", [False, True], ids=["watch", "cron"])
def test_an_alert_waits_for_its_timer(shown, delay, state, cron, stage, rig):
    pane = stage.show("ao-1", shown)
    watch = rig(once=cron)
    seen = []
    for after, expected in ((0, 0), (delay - 6, 0), (7, 1), (5, 1)):
        worker = watch.step(after)
        if cron:  # each pass is a process that knows only what the files say
            seen += watch.alerts
            watch = rig(once=True)
        assert len(seen + watch.alerts) == expected
    assert worker.state == state
    assert (seen + watch.alerts)[0].startswith(f"ao-1: {state} ")
    assert pane.typed == b""


@pytest.mark.parametrize(
    ("looked_at", "config", "delay"),
    [(False, "", 1), (True, "", 10), (False, "{blocked: 10s}", 10), (True, "{blocked: 1s}", 1)],
)
def test_a_dialog_waits_longer_while_a_client_shows_it(
    looked_at, config, delay, stage, rig, configure
):
    configure(f"after: {config}")
    pane, watch = stage.show("ao-1", WORKING), rig()
    if not looked_at:
        stage.tmux("new-window", "-t", "=ao-1:", "sleep 99")
    stage.start("person", "env", "-u", "TMUX", "tmux", "-S", stage.socket, "attach", "-t", "=ao-1")
    eventually(lambda: stage.tmux("list-clients"))
    watch.step()
    pane.paint(PERMISSION)
    due = decide(watch.step(), watch.fleet.config, watch.clock.now()).alert
    assert delay - 1 < due.wait <= delay and watch.alerts == []
    watch.step(delay)
    assert len(watch.alerts) == 1


@pytest.mark.parametrize(
    "shown", [IDLE, QUEUED, STRANGE, claude("done-background-shell")], ids=lambda shown: shown.id
)
def test_top_marks_a_worker_just_when_the_watch_alerts(shown, stage, rig):
    stage.show("ao-1", shown)
    watch = rig()
    for after in (0, 4 * MINUTE, 2 * MINUTE, 5 * MINUTE, 20 * MINUTE):
        assert rows.of_worker(watch.step(after)).needs_person == bool(watch.alerts)
    assert watch.alerts


def test_a_failed_compact_is_one_more_alert_and_the_slash_menu_none(stage, rig):
    error, menu, failed = (
        frame(f"claude-2.1.358-error-{scenario}-100x30")
        for scenario in ("too-long", "too-long-under-slash-menu", "compact-failed")
    )
    pane, watch = stage.show("ao-1", error), rig()
    for shown in (error, menu, menu.edited("Set how full", "Other words"), error, menu, failed):
        pane.paint(shown)
        watch.step(5)
    assert [alert.split('"')[1][:17] for alert in watch.alerts] == [
        "Context limit rea",
        "Compaction failed",
    ]


@pytest.mark.parametrize("shown", [ERRORED, LIMITED], ids=lambda shown: shown.state)
def test_errors_and_limits_alert_at_once(shown, stage, rig):
    stage.show("ao-1", shown)
    watch = rig()
    assert watch.step().activity in watch.alerts[0]


def test_a_queue_behind_a_turn_that_makes_progress(stage, rig):
    pane, watch = stage.show("ao-1", QUEUED), rig()
    watch.step()
    pane.paint(QUEUED.edited("one test file", "two test files"))
    watch.step(6 * MINUTE)
    assert watch.step(5 * MINUTE).state == "QUEUED"
    assert "A message has waited 11m" in watch.alerts[0]


def test_three_reminders_at_doubling_gaps(stage, rig):
    stage.show("ao-1", ERRORED)
    watch = rig()
    times = []
    for minute in range(0, 600, 10):
        watch.step(10 * MINUTE)
        times += [minute] * (len(watch.alerts) - len(times))
    assert times == [0, 30, 90, 210]
    assert "(reminder 3)" in watch.alerts[-1]


def test_flapping_is_one_episode_and_real_work_starts_another(stage, rig):
    pane, watch = stage.show("ao-1", ERRORED), rig()
    watch.step()
    for between, lasts, alerts in ((WORKING, 0, 1), (IDLE, 5, 1), (WORKING, 30, 2)):
        pane.paint(between)
        watch.step(1)
        pane.paint(ERRORED)
        watch.step(lasts)
        assert len(watch.alerts) == alerts


def test_each_dialog_is_an_episode_and_none_holds_back_another(stage, rig):
    pane, watch = stage.show("ao-1", PERMISSION), rig()
    for shown in (PERMISSION, claude("permission-write"), ERRORED):
        pane.paint(shown)
        watch.step()
        watch.step(11)
    assert [alert.split()[1] for alert in watch.alerts] == ["TUI-BLOCKED", "TUI-BLOCKED", "ERRORED"]


def test_a_resize_is_not_a_new_episode(stage, rig):
    pane, watch = stage.show("ao-1", frame("claude-2.1.358-error-500-200x50")), rig()
    watch.step()
    stage.tmux("resize-window", "-t", pane.id, "-x", 50, "-y", 20)
    pane.paint(frame("claude-2.1.358-error-500-50x20"))
    watch.step()
    watch.step(20)
    assert len(watch.alerts) == 1


@pytest.mark.parametrize("jump", [8 * 3600, -8 * 3600])
def test_a_clock_that_jumps_raises_nothing_and_ends_nothing(jump, stage, rig, clock):
    for number, shown in enumerate((IDLE, WORKING, DONE)):
        stage.show(f"ao-{number}", shown)
    watch = rig()
    watch.tick()
    clock.wall += jump
    assert watch.tick(1) is None
    cron = rig(once=True)
    cron.step()
    assert watch.alerts == cron.alerts == []


def test_a_long_turn_is_stalled_unless_it_was_seen_to_end(stage, rig):
    long_turn = DONE.edited("for 0s", "for 42m")
    stage.show("ao-1", long_turn)
    pane, watch = stage.show("ao-2", WORKING), rig()
    watch.step()
    pane.paint(long_turn)
    watch.step(1)
    assert [worker.state for worker in watch.workers] == ["STALLED-COMPLETED", "COMPLETED"]


def test_typing_a_draft_puts_off_a_stall(stage, rig):
    pane, watch = stage.show("ao-1", claude("done-after-bash")), rig()
    watch.step()
    pane.paint(claude("done-with-draft"))
    watch.step(29 * MINUTE)
    assert watch.step(2 * MINUTE).state == "COMPLETED"


UNMARKED = (
    Frame(plain(DONE.text))
    .edited("● Yes, it has one test file.", "")
    .edited("✻ Worked for 0s · done 1:57 PM", "")
)


@pytest.mark.parametrize(("then", "state"), [(UNMARKED, "COMPLETED"), (IDLE, "IDLE")])
def test_a_seen_return_to_the_prompt_is_completion_if_a_turn_is_there(stage, rig, then, state):
    pane, watch = stage.show("ao-1", WORKING), rig()
    watch.step()
    pane.paint(then)
    assert [watch.step(5).state for _ in range(2)] == [state] * 2


def test_a_passing_misreading_does_not_stick(stage, rig):
    marked = Frame(plain(DONE.text)).edited("● Yes, it has one test file.", "")
    pane, watch = stage.show("ao-1", marked), rig()
    assert watch.step().state == "COMPLETED"
    pane.paint(marked.edited("✻ Worked for 0s · done 1:57 PM", ""))
    assert watch.step(1).state == "IDLE"


def test_esc_before_the_first_token_is_an_interruption(stage, rig):
    pane, watch = stage.show("ao-1", DONE), rig()
    watch.step()
    pane.paint(claude("working-second-turn"))
    watch.step(1)
    pane.paint(DONE.edited("❯\xa0", "❯\xa0Try once more"))
    assert [watch.step(2).reason for _ in range(2)] == ["interrupted"] * 2


def test_a_growing_answer_is_work(stage, rig):
    streaming = claude("working-streaming-with-draft")
    pane, watch = stage.show("ao-1", streaming), rig()
    watch.step()
    pane.paint(streaming.edited("builds the order.", "builds the order. The second"))
    assert watch.step(1).state == "WORKING"
    assert watch.step(4).state == "COMPLETED"


def test_work_that_was_committed_in_time_raises_nothing(stage, rig, repository):
    (repository / "new.py").touch()
    stage.show("ao-1", DONE, folder=repository)
    watch = rig()
    assert (watch.step().uncommitted, watch.workers[0].branch) == (True, "fix/cart")
    watch.step(15 * MINUTE - 10)
    subprocess.run("git add . && git commit -qm Add", shell=True, cwd=repository, check=True)
    assert watch.tick(11) is None
    assert watch.alerts == []


def test_uncommitted_work_is_named(stage, rig, repository):
    (repository / "cart.py").write_text("changed")
    stage.show("ao-1", IDLE, folder=repository)
    watch = rig()
    watch.step()
    assert watch.step(16 * MINUTE).state == "HAS-WORK-NO-COMMIT"
    assert f"uncommitted changes in {repository}" in watch.alerts[0]


def test_a_command_to_leave_is_noted_under_its_own_menu(stage, rig):
    pane, watch = stage.show("ao-1", DONE), rig()
    watch.step()
    pane.paint(Frame(plain(DONE.text)).edited("❯\xa0", "❯\xa0/exit"))
    worker = watch.step(1)
    assert worker.seen.reading.obscured and worker.record.leaving is not None
