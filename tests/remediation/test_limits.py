import time

import pytest

from classifiers.screen import plain
from tests.support.frames import LIMITED, WORKING, Frame, frame
from tests.support.stage import Listener

HOUR = 3600
BANNER = Frame(plain(frame("claude-2.1.100-usage-limit-menu-dismissed-80x24").text))


def limited(seconds_ahead, prompt="Fix the checkout tests"):
    reached = f"Claude AI usage limit reached|{int(time.time() + seconds_ahead)}"
    banner = BANNER.edited("You've hit your session limit · resets 4pm (UTC)", reached)
    return banner.edited("Fix the checkout tests", prompt)


def test_one_message_after_the_reset_and_none_before(stage, rig, configure, clock):
    configure("resume: {enabled: true, message: Go on}")
    shown = limited(HOUR)
    agent = Listener(stage.show("ao-1"), shown)
    watch, other = rig(), rig()
    assert watch.step().record.resumed is None
    clock.wall += HOUR + 60
    watch.step(), other.step()
    watch.until("sent")
    clock.wall = 0
    agent.pane.paint(shown)  # the same banner again is no new limit
    watch.step(), other.step(HOUR)
    for each in (watch, other):
        each.supervisor.close()
    assert agent.messages == ["Go on"]


def test_retries_are_bounded(stage, rig, configure):
    configure("resume: {enabled: true}")
    agent, watch = Listener(stage.show("ao-1"), limited(-HOUR)), rig()
    for attempt in range(5):
        agent.pane.paint(WORKING)
        watch.step()
        agent.pane.paint(limited(-HOUR, f"Try {attempt}"))
        watch.step()
        watch.events.clear()
        watch.step(HOUR)
        if attempt < 3:
            watch.until("sent")
    watch.supervisor.close()
    assert len(agent.messages) == 3


@pytest.mark.parametrize(
    ("config", "shown"),
    [
        ("", limited(-HOUR)),
        ("resume: {enabled: true}", LIMITED),
        ("resume: {enabled: true}", frame("claude-2.1.100-usage-limit-80x24")),
        ("resume: {enabled: true}", frame("claude-2.1.358-error-429-50x20")),
        ("resume: {enabled: true}", limited(-HOUR).edited("❯\xa0", "❯\xa0mine")),
    ],
    ids=["off-by-default", "continues-by-itself", "menu", "no-reset-time", "draft"],
)
def test_what_is_left_alone(config, shown, stage, rig, configure, clock):
    configure(config)
    pane, watch = stage.show("ao-1", shown), rig()
    assert watch.step().state == "RATE-LIMITED"
    clock.wall += 48 * HOUR
    watch.step(48 * HOUR)
    watch.supervisor.close()
    assert pane.typed == b""
