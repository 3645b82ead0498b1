"""`babysit watch` on the real agents."""

import threading

import pytest

from tests.agents.launch import EVERY_AGENT, past_the_trust_dialog
from tests.support.command import Running, snapshot
from tests.support.stage import eventually

pytestmark = [
    pytest.mark.agents,
    pytest.mark.parametrize("install", EVERY_AGENT),
]


def test_from_the_trust_dialog_to_completion(launch, model, install):
    agent = launch(install)
    with Running("watch", "ao-1") as watch:
        past_the_trust_dialog(watch, agent)
        assert snapshot()["ao-1"]["agent"] == agent.name
        model.will("The total ignores the quantity.", hold=(hold := threading.Event()))
        agent.say("Why is the total wrong?")
        watch.expect("ao-1: WORKING")
        hold.set()
        assert watch.wait() == 0
    assert "ao-1: COMPLETED" in watch.output.partition("ao-1: WORKING")[2]
    assert watch.output.count("[NOTIFY]") == 1
    assert watch.output.count("sent ") == agent.asks_for_trust


def test_a_permission_dialog_gets_an_alert_and_no_key(launch, model, install, repository):
    agent = launch(install)
    with Running("watch", "ao-1") as watch:
        past_the_trust_dialog(watch, agent)
        model.will("Do you trust the files in this folder?", command="rm -r cart.py")
        agent.say("Clean up")
        watch.expect("[NOTIFY] ao-1: TUI-BLOCKED — It waits on a permission dialog", 40)
        assert snapshot()["ao-1"]["reason"] == "permission"
    assert (repository / "cart.py").exists()
    assert watch.output.count("sent ") == agent.asks_for_trust


def test_kill_9_in_the_middle_of_a_turn_is_dead(launch, model, install):
    agent = launch(install)
    with Running("watch", "ao-1") as watch:
        past_the_trust_dialog(watch, agent)
        model.will("Never.", hold=threading.Event())
        agent.say("Take your time")
        eventually(lambda: "ao-1: WORKING" in watch.output)
        agent.kill()
        assert watch.wait() == 3
    assert "[NOTIFY] ao-1: DEAD" in watch.output


@pytest.mark.parametrize("place", ["worktree", "subfolder"])
def test_trust_below_a_repository(place, launch, install, worktree, repository, configure, home):
    (repository / "sub").mkdir()
    agent = launch(install, folder=worktree if place == "worktree" else repository / "sub")
    configure("trust: {folders: [~/shop, ~/worktree]}")
    with Running("watch", "ao-1") as watch:
        past_the_trust_dialog(watch, agent)
    assert "[NOTIFY]" not in watch.output
