"""Captures an agent's own files after each step of one scripted conversation.

    scripts/offline .venv/bin/python -m tests.agents.capture_transcripts INSTALL FOLDER

Records that babysit does not read are left out, and long strings are cut, so that no agent's
system prompt is kept.
"""

import json
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

from benchmarks.timing import private_stage
from tests.agents.launch import Agent, past_the_trust_dialog
from tests.agents.model import Model
from tests.support.command import Running

ANSWER = "All done.\n\n- **one**\n- 二\n\nShall I push it?"
_UNREAD = ("api-request", "attachment", "world_state", "token_usage", "file-history")


def cut(value):
    if isinstance(value, dict):
        return {key: cut(each) for key, each in value.items() if key != "tools"}
    if isinstance(value, list):
        return list(map(cut, value[:6]))
    return value[:24] if isinstance(value, str) and len(value) > 160 else value


def _saved(home):
    for database in home.glob(".local/share/opencode/opencode.db"):
        with closing(sqlite3.connect(database)) as opened:
            tables = ('"session"', '"message"', '"part"', "`session`", "`message`", "`part`")
            return [
                line
                for line in opened.iterdump()
                if line.split()[2:3] and line.split()[2] in tables
            ]
    kinds = ("projects/*/*", "projects/*/chats/*", "sessions/*/*/*/*", "tmp/*/chats/*")
    path = max(
        (p for kind in kinds for p in home.glob(f".*/{kind}.jsonl")),
        key=lambda p: p.stat().st_mtime,
    )
    records = map(json.loads, path.read_text().splitlines())
    return [json.dumps(cut(r)) for r in records if not r.get("type", "").startswith(_UNREAD)]


def main(install, folder):
    model, steps = Model(), {}
    with private_stage() as stage:
        subprocess.run(["git", "init", "-q", work := stage.folder / "shop"], check=True)
        agent = Agent(stage, model, install, work)

        def keep(step):
            time.sleep(4)
            steps[step] = [line.replace(str(stage.folder), "/home") for line in _saved(agent.home)]

        try:
            agent.start()
            with Running("watch", "ao-1") as watch:
                past_the_trust_dialog(watch, agent)
            time.sleep(2)
            model.will("First I look.", command="rm -r build"), model.will(ANSWER)
            agent.say("Clean up")
            time.sleep(4)
            keep("asking")
            agent.keys("Enter")
            keep("finished")
            model.will("Too late.", hold=threading.Event(), command="true")
            agent.say("Take your time")
            keep("running")
            for key in ("Escape", *["Escape"] * (agent.name == "opencode"), "C-u"):
                agent.keys(key), time.sleep(0.5)
            keep("interrupted")
            model.will("Bad key", status=401)
            agent.say("Try again")
            keep("failed")
        finally:
            agent.kill()
    Path(folder, f"{install}.json").write_text(json.dumps(steps, indent=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
