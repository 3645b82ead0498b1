"""The main job: real Claude Code follows the skill, and watches another in a fresh worktree."""

import json
import os
import re
import threading

import pytest

from tests.agents.launch import Agent, past_the_trust_dialog
from tests.agents.model import Model, Reply
from tests.support.asker import Asker
from tests.support.command import BABYSIT, Running, babysit, snapshot
from tests.support.stage import eventually

pytestmark = pytest.mark.agents


class Reader:
    """A model that does what the skill says, and no more. It keeps the lines that it was given."""

    def __init__(self, start, *, monitor, stay):
        self._start, self._monitor, self._stay = start, monitor, stay
        self._heard, self._command = 0, None
        self.lines, self.starts, self.ended = [], 0, threading.Event()

    def __call__(self, request):
        messages, first = request["messages"], self._heard == 0
        news = json.dumps([m for m in messages[self._heard :] if m["role"] != "assistant"])
        self._heard = len(messages)
        if first:
            assert "babysit driver --detach NAME" in news
            return Reply("Starting.", command=self._start)
        lines = re.findall(r"\[(?:NOTIFY|END)\] .*?(?=\\n|</|\"[,}])", news)
        self.lines += lines
        if any(line.startswith("[END]") for line in lines):
            self.ended.set()
        elif more := re.search(r"\[MORE\].*?run: (babysit alerts \w+)", news):
            return self._listen(more[1])
        elif not self._monitor and (file := re.search("<output-file>(.*?)</output-file>", news)):
            return Reply("Reading.", tool=("Read", {"file_path": file[1]}))
        return Reply("Noted.")

    def _listen(self, command):
        self.starts += 1
        call = {"command": f"{command} --timeout {self._stay}", "description": "Alerts"}
        if not self._monitor:
            return Reply("Listening.", tool=("Bash", call | {"run_in_background": True}))
        call |= {"command": f"{call['command']} --follow", "timeout_ms": 1800000}
        return Reply("Listening.", tool=("Monitor", call))


def supervise(stage, home, folder, reader, request, allow=("Bash(babysit:*)",)):
    """Claude Code with the skill, in a session of its own, which has been given the request."""
    model = Model()
    model.think = reader
    own = home / "lead"
    babysit("install-skill", env=os.environ | {"HOME": str(own), "PATH": str(BABYSIT.parent)})
    allowed = {"permissions": {"allow": allow}}
    (own / ".claude/settings.json").write_text(json.dumps(allowed))
    variables = {
        "ENABLE_TOOL_SEARCH": "false",
        "TMUX_TMPDIR": home,
        "XDG_CONFIG_HOME": home / ".config",
        "GH_TOKEN": "dummy",
        "TMPDIR": home,
        "XDG_CACHE_HOME": home / ".cache",
    }
    lead = Agent(stage, model, "claude", folder, session="lead", home=own, variables=variables)
    lead.start()
    with Running("watch", "lead") as watch:
        past_the_trust_dialog(watch, lead)
    lead.say(request)
    return lead


@pytest.mark.parametrize("monitor", [True, False], ids=["monitor", "background-bash"])
def test_trust_permission_driver_and_completion(
    monitor, launch, model, stage, home, github, worktree, configure
):
    worker = launch("claude", "'Clean up'", folder=worktree)
    configure("driver: {poll: 2s}")
    model.will("I will.", command="rm -r cart.py")
    (home / "notes").mkdir()
    reader = Reader("babysit driver --detach ao-1", monitor=monitor, stay=8)
    lead = supervise(stage, home, home / "notes", reader, "/babysit driver ao-1")
    try:
        eventually(lambda: reader.lines, 60)
        assert (worktree / "cart.py").exists() and "Do you want to proceed?" in worker.screen
        worker.keys("Escape")
        eventually(lambda: len(model.requests) == 2, 60)
        github.conclusion = "SUCCESS"
        assert reader.ended.wait(60)
    finally:
        print(lead.screen)
        lead.kill()
    told = json.dumps(model.requests[-1])
    assert (len(model.requests), told.count("DRIVER (babysit): types failing")) == (2, 1)
    assert "change shop/cart.py:5" in told
    assert [line.split()[:3] for line in reader.lines] == [
        ["[NOTIFY]", "ao-1:", "TUI-BLOCKED"],
        ["[NOTIFY]", "ao-1:", "COMPLETED"],
        ["[END]", "All", "workers"],
    ]
    assert reader.starts >= 3  # the watch outlived several readers


def test_the_skill_reads_freely_and_must_ask_before_it_answers(stage, home, repository, configure):
    configure()
    asker = Asker(stage.show("ao-1"), "rm -r build")
    id_ = snapshot()["ao-1"]["dialog"]["id"]
    commands = ["babysit status -s ao-1", f"babysit answer ao-1 3 --dialog {id_}"]

    def think(request):
        return Reply("", command=commands.pop(0)) if commands else Reply("Done.")

    lead = supervise(stage, home, repository, think, "/babysit answer ao-1 no", allow=())
    try:
        dialog = eventually(lambda: snapshot()["lead"]["dialog"], 40)
        assert "babysit answer" in dialog["detail"] and asker.answered == []
        dialog = json.loads(babysit("wait", "lead", "--json").stdout)["workers"][0]["dialog"]
        babysit("answer", "lead", "yes", "--dialog", dialog["id"])
        assert eventually(lambda: asker.answered) == [("rm -r build", "No")]
    finally:
        print(lead.screen)
        lead.kill()
