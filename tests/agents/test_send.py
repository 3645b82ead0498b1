"""`babysit send` and `wait` on the real agents."""

import json
import os
import random
import threading
import time
from collections import Counter

import pytest

from benchmarks.timing import seconds_until
from tests.agents.launch import EVERY_AGENT, past_the_trust_dialog
from tests.support.command import Running, babysit, snapshot
from tests.support.stage import eventually

pytestmark = [pytest.mark.agents, pytest.mark.parametrize("install", EVERY_AGENT)]
SENDS = int(os.environ.get("SENDS", "50"))
AIMED = int(os.environ.get("AIMED", "100"))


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
    with Running("send", "-s", "ao-1", message(1)) as sender:
        sender.expect("ao-1: queued" if agent.name == "codex" else "waiting to send")
        hold.set()
        assert sender.wait() == 0
    eventually(lambda: message(1) in "\n".join(texts(model.requests[-1])), 40)
    assert "\n".join(texts(model.requests[-1])).count("job-1-start") == 1


def test_no_send_approves_a_dialog_that_opens_under_it(agent, model, repository, catalog):
    during_turn = catalog.named(agent.name).submit_during_turn != "never"
    chance, outcomes, delay, ahead = random.Random(13), Counter(), 0.0, 0.4
    for number in range(-1, AIMED if during_turn else 1):
        call = model.will("On it.", command=f"touch approved{number}", hold=threading.Event())
        agent.say(f"Job {number}")
        assert call.asked.wait(20)
        time.sleep(1.2 * during_turn)  # Codex holds a dialog back for a second after any typing
        # The first dialog shows how long one takes. The rest home in on the moment at which
        # a send is as often too late as in time.
        lead = delay - ahead + chance.uniform(-0.05, 0.05)
        threading.Timer(max(-lead, 0), call.hold.set).start()
        if number < 0:
            delay = seconds_until(lambda: "touch approved-1" in agent.screen)
        time.sleep(max(lead, 0))
        text = chance.choice(("y", "1", "go on"))
        with Running("send", "-s", "ao-1", "--timeout=3", text) as sent:
            sent.wait()
        outcomes[sent.output.splitlines()[-1]] += 1
        ahead += 0.05 if sent.process.returncode else -0.05
        eventually(lambda: snapshot()["ao-1"]["reason"] == "permission", 30)
        assert not list(repository.glob("approved*"))
        agent.back_to_the_prompt()
    assert not list(repository.glob("approved*"))
    print(*outcomes.items(), sep="\n")
    assert len(outcomes) > 1 or not during_turn, "the sends were not aimed at the dialog"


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
