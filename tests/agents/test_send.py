"""`babysit send` and `wait` on the real agents."""

import json
import os
import random
import threading

import pytest

from tests.agents.launch import EVERY_AGENT, past_the_trust_dialog
from tests.support.command import Running, babysit, snapshot
from tests.support.stage import eventually

pytestmark = [pytest.mark.agents, pytest.mark.parametrize("install", EVERY_AGENT)]
SENDS = int(os.environ.get("SENDS", "50"))


@pytest.fixture
def agent(launch, install):
    agent = launch(install)
    with Running("watch", "ao-1") as watch:
        past_the_trust_dialog(watch, agent)
    return agent


def texts(node):
    if isinstance(node, dict | list):
        for value in node.values() if isinstance(node, dict) else node:
            yield from texts(value)
    elif isinstance(node, str):
        yield node


def message(number):
    chance = random.Random(number)
    oddities = (
        "a; b",
        "$HOME `id`",
        'it\'s "so"',
        "-t %0 #{x}",
        "日本語 é",
        "1. Yes",
        "word " * 40 + "end",
    )
    lines = [f"line {n}: {chance.choice(oddities)}" for n in range(chance.choice((1, 2, 3, 8, 60)))]
    return "\n".join([f"job-{number}-start", *lines, f"job-{number}-end"])


def test_multi_line_messages_arrive_once_and_whole(agent, model):
    for number in range(SENDS):
        model.will(f"Answer {number}.")
        done = babysit(
            "send",
            "-s",
            "ao-1",
            "--wait",
            "--timeout",
            60,
            "--json",
            input=message(number),
            timeout=90,
        )
        assert json.loads(done.stdout)["workers"][0]["state"] == "COMPLETED"
        assert f"Answer {number}." in agent.screen
        assert len(model.requests) == number + 1
        heard = "\n".join(texts(model.requests[-1]))
        assert heard.count(message(number)) == heard.count(f"job-{number}-start") == 1


def test_a_message_during_a_turn_arrives_once(agent, model):
    first = model.will("First.", hold=(hold := threading.Event()))
    babysit("send", "-s", "ao-1", "Start")
    assert first.asked.wait(20)
    babysit("send", "-s", "ao-1", input=message(1))
    hold.set()
    eventually(lambda: message(1) in "\n".join(texts(model.requests[-1])), 40)
    assert "\n".join(texts(model.requests[-1])).count("job-1-start") == 1


def test_nothing_is_typed_at_a_draft_a_dialog_or_a_shell(agent, model, repository):
    def refused(why):
        assert why in babysit("send", "-s", "ao-1", "touch typed\n1", code=1).stderr
        assert "touch typed" not in agent.screen

    model.will("I will.", command="rm -r cart.py")
    agent.keys("-l", "Clean up")
    eventually(lambda: "Clean up" in agent.screen)
    refused("holds a draft")
    agent.say(" now")
    eventually(lambda: snapshot()["ao-1"]["reason"] == "permission", 40)
    refused("a dialog is open")
    agent.kill()
    eventually(lambda: snapshot()["ao-1"]["state"] == "DEAD")
    refused("a shell is in its foreground")
    assert sorted(path.name for path in repository.glob("[a-z]*")) == ["cart.py"]
