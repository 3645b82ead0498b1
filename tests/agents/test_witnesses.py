"""What the real agents' own files say, when their screens say nothing or the wrong thing."""

import json
import threading

import pytest

from tests.agents.launch import THE_FIVE
from tests.agents.model import Reply
from tests.agents.test_loop import ready, settled  # noqa: F401
from tests.support.command import Running, babysit, snapshot
from tests.support.stage import eventually

pytestmark = pytest.mark.agents


def is_busy_for_a_while():
    babysit("wait", "ao-1", "--timeout=4", code=124)
    return snapshot()["ao-1"]["state"] == "WORKING"


@pytest.mark.parametrize("install", THE_FIVE)
def test_a_redesign_that_defeats_every_screen_rule(ready, model, install, home, catalog):  # noqa: F811
    agent, known = ready(install), catalog.named(install)
    blind = {
        "process": known.process,
        "files": {"format": known.files.format, "folders": known.files.folders},
        "layout": {"input": [{"prompt": "never drawn"}], "pointers": "☃"},
    }
    (home / ".config/babysit/agents").mkdir()
    (home / f".config/babysit/agents/{install}.yaml").write_text(json.dumps(blind))
    assert "none fits this screen" in babysit("explain", "ao-1").stdout
    with Running("watch", "ao-1", "--keep-watching") as watch:
        for prompt in ("Why is the total wrong?", "And why is the tax wrong?"):
            reply = model.will(f"The answer to: {prompt[:-1]}.", hold=threading.Event())
            agent.say(prompt)
            assert reply.asked.wait(30) and is_busy_for_a_while()
            reply.hold.set()
            assert settled()["state"] == "COMPLETED"
        assert "its files give COMPLETED" in babysit("explain", "ao-1").stdout
        model.will("Incorrect API key provided.", status=401)
        agent.say("Try that once more")
        watch.expect("[NOTIFY] ao-1: ERRORED", 40)
        eventually(lambda: snapshot()["ao-1"]["reason"] == "auth")


@pytest.mark.parametrize("install", THE_FIVE)
def test_a_menu_of_commands_over_a_running_turn(ready, model, install):  # noqa: F811
    agent = ready(install)
    model.will("\n\n".join(f"Rate {n} is right." for n in range(40)))
    babysit("send", "-s", "ao-1", "--wait", "List the rates")
    reply = model.will("Done.", hold=threading.Event())
    babysit("send", "-s", "ao-1", "Check them")
    assert reply.asked.wait(30)
    agent.keys("/")
    assert is_busy_for_a_while()
    reply.hold.set()
    assert settled()["state"] == "COMPLETED"


def test_a_codex_subagent_that_outlasts_the_turn(ready, model):  # noqa: F811
    ready("codex")
    hold = threading.Event()

    def think(request):
        calls = [each for each in request["input"] if each.get("type") == "function_call"]
        is_main = any(call.get("name") == "spawn_agent" for call in calls)
        return Reply("\n\n".join(["Started."] * 40)) if is_main else Reply("Audited.", hold=hold)

    model.think = think
    task = {"task_name": "review", "message": "Audit the cart", "fork_turns": "none"}
    model.will("", tool=("collaboration.spawn_agent", task))
    babysit("send", "-s", "ao-1", "Run a review")
    eventually(lambda: snapshot()["ao-1"]["reason"] == "background-agent")
    assert is_busy_for_a_while()
    hold.set()
    assert settled()["state"] == "COMPLETED"


def test_gemini_without_true_colour(ready):  # noqa: F811
    ready("gemini", variables={"COLORTERM": ""})
    assert "Done." in babysit("send", "-s", "ao-1", "--wait", "Hello").stdout
