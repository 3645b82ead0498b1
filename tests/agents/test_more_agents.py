"""One real turn of each further agent, from its start to its restart."""

import json
import threading

import pytest

from tests.agents.launch import MORE_AGENTS, past_the_trust_dialog
from tests.agents.test_loop import answer, settled, turn
from tests.support.command import Running, babysit, snapshot
from tests.support.stage import eventually

pytestmark = pytest.mark.more_agents
YES = {"aider": "yes", "cline": "approve", "crush": "allow", "grok": "Yes, proceed"}
NO = {"cline": "deny", "crush": "deny", "hermes": "deny", "vibe": "deny", "kimi": "reject"}
NO |= {"kilo": "reject", "grok": "No, reject"}
ANSWER = "The total ignores the quantity of each line, and adds floats."


@pytest.mark.parametrize("install", [*MORE_AGENTS, "qwen-0.15.10", "qwen-1.0"])
def test_a_turn_a_permission_and_a_restart(launch, model, install, repository):
    (repository / "AGENTS.md").write_text("Be brief.\n")
    (repository / ".pi").mkdir()
    (repository / ".pi/settings.json").write_text("{}")
    (repository / "build").mkdir()
    agent = launch(install)
    with Running("watch", "ao-1", "--keep-watching") as watch:
        if install == "cline":  # an offer, which only a person may turn down
            watch.expect("It waits on a setup dialog", 90)
            agent.keys("Escape")
        past_the_trust_dialog(watch, agent)
        assert snapshot()["ao-1"]["agent"] == agent.name
        reply = model.will(ANSWER, hold=threading.Event())
        babysit("send", "-s", "ao-1", "--timeout=30", "Why is the total wrong?")
        assert reply.asked.wait(40)
        babysit("wait", "ao-1", "--timeout=3", code=124)
        reply.hold.set()
        assert settled()["state"] == "COMPLETED"
        eventually(lambda: "ao-1: COMPLETED" in watch.output.partition("ao-1: WORKING")[2])
        read = json.loads(babysit("read", "ao-1", "--json").stdout)
        assert ANSWER in read["answer"]
        assert read["source"] == (
            "screen" if install in ("aider", "crush", "vibe") else "transcript"
        )
        for approves in (False, True) if agent.asks_permission else ():
            model.will(**agent.running("rm -rf build"))
            dialog = turn("Clean up")["dialog"]
            assert "rm -rf build" in dialog["detail"]
            answer(dialog, YES.get(install, "1") if approves else NO.get(install, "no"))
            if install == "kilo" and not approves:  # it asks what to do instead
                answer(settled()["dialog"], "submit")
            assert settled()["dialog"] is None
            assert (repository / "build").exists() != approves
        agent.kill()
        watch.expect("To bring it back: ")
    restarted = babysit("restart", "-s", "ao-1", code=None, timeout=90)
    if install in ("aider", "crush"):
        assert "knows no way to resume" in restarted.stderr
        return
    assert restarted.returncode == 0, restarted.stderr
    if install == "copilot":  # its trust lasts for one session
        answer(eventually(lambda: snapshot()["ao-1"]["dialog"]), "1")
    eventually(lambda: snapshot()["ao-1"]["state"] in ("IDLE", "COMPLETED"), 60)
    assert turn("What was it?")["state"] == "COMPLETED"
    assert "adds floats" in json.dumps(model.requests[-1])
