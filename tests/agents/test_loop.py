"""`answer`, `read` and `restart` on the real agents."""

import json
import re
import threading

import pytest

from tests.agents.launch import EVERY_AGENT, THE_FIVE, past_the_trust_dialog
from tests.support.command import Running, babysit, snapshot
from tests.support.stage import eventually

pytestmark = pytest.mark.agents
LONG = "\n\n".join(f"Rate {n} of **{{}}** comes from the tax table." for n in range(1, 61))
YES = {"codex": "Yes, proceed", "gemini": "allow once", "qwen": "1", "opencode": "Allow once"}


@pytest.fixture
def ready(launch):
    def start(install, *arguments, **options):
        agent = launch(install, *arguments, **options)
        with Running("watch", agent.session) as watch:
            past_the_trust_dialog(watch, agent)
        return agent

    return start


def turn(text, name="ao-1"):
    sent = babysit("send", "-s", name, "--wait", "--json", "--timeout=60", text, timeout=90)
    result = json.loads(sent.stdout)
    return result["workers"][0] | {"answer": result["answer"], "source": result["answer_source"]}


def settled():
    return json.loads(babysit("wait", "ao-1", "--json", "--timeout=40").stdout)["workers"][0]


def answer(dialog, *words, **options):
    return babysit("answer", "ao-1", *words, "--dialog", dialog["id"], **options)


def question(agent, *kinds):
    options = [
        {"label": label, "description": f"Use {label}"} for label in ("Redis", "SQLite", "Files")
    ]
    more = {"codex": {"id": "store"}, "gemini": {"type": "choice"}}.get(agent.name, {})
    several = {"opencode": "multiple", "codex": None}.get(agent.name, "multiSelect")
    asked = [
        {"question": f"Which store {n}?", "header": f"Store{n}", "options": options}
        | more
        | ({several: kind == "multiple"} if several else {})
        for n, kind in enumerate(kinds)
    ]
    tools = {
        "claude": "AskUserQuestion",
        "codex": "request_user_input",
        "gemini": "ask_user",
        "qwen": "ask_user_question",
        "opencode": "question",
    }
    return tools[agent.name], {"questions": asked}


def result_given_to(model):
    request = model.requests[-1]
    said = request.get("messages") or request.get("input") or request["contents"]
    return json.dumps([each for each in said if each.get("role") != "system"][-1])


@pytest.mark.parametrize("install", EVERY_AGENT)
def test_approve_deny_and_a_stale_id(ready, model, install, repository):
    agent = ready(install)
    model.will("", command="rm cart.py")
    model.will("", command="rm -r .git")
    first = turn("Clean up")["dialog"]
    assert "rm cart.py" in first["detail"]
    answer(first, YES.get(agent.name, "yes"))
    second = settled()["dialog"]
    assert not (repository / "cart.py").exists()
    assert "rm -r .git" in second["detail"]
    assert "no longer open. Nothing was typed" in answer(first, "1", code=1).stderr
    if install == "claude-2.0.60":  # its only way to say no is with words
        answer(second, "--text", "Keep it")
    else:
        answer(second, "reject" if agent.name == "opencode" else "no")
    assert settled()["dialog"] is None
    assert (repository / ".git/HEAD").exists()
    assert babysit("history", "ao-1").stdout.count("by babysit answer") == 2


@pytest.mark.parametrize("install", THE_FIVE)
def test_a_command_that_the_screen_cuts_is_given_whole(ready, model, install):
    ready(install)
    lines = "\n".join(f"echo line {n}" for n in range(60))
    model.will("", command=f"rm cart.py\n{lines}\ngit push --force origin main\n{lines}")
    dialog = turn("Publish")["dialog"]
    assert "git push --force origin main" in dialog["detail"]


@pytest.mark.parametrize("install", THE_FIVE)
def test_questions_of_each_kind(ready, model, install):
    agent = ready(install)
    if agent.name == "codex":
        turn("Hello")
        agent.keys("BTab")  # it asks only in Plan mode
    cases = [
        ("single", ["sqlite"], ["SQLite"], ["Redis"]),
        ("single", ["--text", "Use a dict; $HOME"], ["Use a dict; $HOME"], ["Redis"]),
        ("multiple", ["1,3"], ["Redis", "Files"], ["SQLite"]),
        ("multiple", ["2", "--text", "a dict"], ["SQLite", "a dict"], ["Redis"]),
    ]
    for kind, words, chosen, others in cases[: 2 if agent.name == "codex" else None]:
        model.will("", tool=question(agent, kind))
        dialog = turn("Add a cache")["dialog"]
        assert [option["label"] for option in dialog["options"][:3]] == ["Redis", "SQLite", "Files"]
        answer(dialog, *words)
        if review := settled()["dialog"]:
            answer(review, "submit")
        assert settled()["state"] == "COMPLETED"
        result = result_given_to(model)
        assert [word for word in chosen + others if word in result] == chosen


@pytest.mark.parametrize("words", [["Yes, manually"], ["--text", "Use cents"]], ids=["yes", "text"])
def test_a_plan(ready, model, words):
    ready("claude", "--permission-mode", "plan")
    turn("Hello")
    path = re.search(r"/[\w/]+/\.claude/plans/[\w-]+\.md", json.dumps(model.requests[-1]))[0]
    model.will("", tool=("Write", {"file_path": path, "content": "1. Store prices"}))
    model.will("", tool=("ExitPlanMode", {}))
    answer(turn("Plan it")["dialog"], *words)
    assert settled()["state"] == "COMPLETED"
    assert ("Use cents" if words[1:] else "approved") in result_given_to(model)


@pytest.mark.parametrize("install", EVERY_AGENT)
def test_two_in_one_folder_each_give_their_own_long_answer(ready, model, install):
    texts = {"ao-1": LONG.replace("{}", "apples"), "ao-2": LONG.replace("{}", "pears")}
    ready(install)
    ready(install, session="ao-2", trusted=True)
    assert babysit("read", "ao-2", code=None).stdout.count("Rate") == 0
    for name, text in texts.items():
        model.will(text)
        assert turn("List the rates", name)["answer"] == text
    for name, text in texts.items():
        done = babysit("read", name)
        assert (done.stdout, done.stderr) == (f"{text}\n", "")
    assert snapshot()["ao-1"]["task"] in ("List the rates", "Cart totals")


@pytest.mark.parametrize("loss", ["kill", "reboot"])
@pytest.mark.parametrize("install", THE_FIVE)
def test_a_killed_agent_comes_back_with_its_conversation(ready, model, install, loss, stage):
    model.will("The password is swordfish.")
    prompt = {"gemini": ["-i"], "qwen": ["-i"], "opencode": ["--prompt"]}.get(install, [])
    agent = ready(install)
    agent.say("/quit" if install in ("gemini", "qwen") else "/exit")
    eventually(lambda: snapshot()["ao-1"]["state"] == "DEAD")
    agent.keys("clear", "Enter")
    agent.start(*prompt, "'Remember the first prompt'")
    with Running("watch", "ao-1", "--keep-watching") as watch:
        watch.expect("ao-1: COMPLETED", 60)
        held = model.will("Never.", hold=threading.Event())
        babysit("send", "-s", "ao-1", "Take your time")
        assert held.asked.wait(30)
        assert "alive" in babysit("restart", "-s", "ao-1", code=1).stderr
        agent.kill()
        watch.expect("To bring it back: ")
    variables = None
    if loss == "reboot":
        stage.close()
        variables = agent.environment | {"XDG_STATE_HOME": str(stage.folder / ".local/state")}
        variables["TMUX_TMPDIR"] = str(stage.folder)
        profile = "".join(f"export {name}='{value}'\n" for name, value in agent.environment.items())
        (agent.home / ".bash_profile").write_text(profile)
    asked = len(model.requests)
    print(babysit("restart", "-s", "ao-1", env=variables, timeout=90).stdout)
    assert len(model.requests) == asked
    assert (resumed := turn("What was it?"))["answer"] == "Done.", resumed
    history = json.dumps(model.requests[-1])
    assert "swordfish" in history
    assert "auto mode on" not in stage.screen("ao-1")


@pytest.mark.parametrize("then", ["", "; sleep 1"], ids=["prompt", "another-program"])
@pytest.mark.parametrize("install", EVERY_AGENT)
def test_leaving_on_purpose_is_no_alarm(ready, install, then):
    agent = ready(install, then)
    with Running("watch", "ao-1") as watch:
        watch.expect("ao-1: IDLE")
        agent.say("/quit" if agent.name in ("gemini", "qwen") else "/exit")
        assert watch.wait() == 0
    assert "[NOTIFY]" not in watch.output


@pytest.mark.parametrize("install", ["claude", "codex"])  # the others retry by themselves for long
def test_an_overloaded_api_is_ridden_out(ready, model, install, configure):
    configure("retry: {enabled: true, gap: 2s}")
    ready(install)
    failing = model.will("Overloaded", status=529)
    with Running("watch", "ao-1") as watch:
        babysit("send", "-s", "ao-1", "Fix the totals")
        watch.expect("ao-1: ERRORED", 40)
        watch.expect("its error may have passed")
        model.replies.remove(failing)
        assert watch.wait(60) == 0
    assert "[NOTIFY] ao-1: ERRORED" not in watch.output
