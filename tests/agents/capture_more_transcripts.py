"""Captures the files of a further agent's conversation, after a finished and a running turn.

scripts/offline .venv/bin/python -m tests.agents.capture_more_transcripts INSTALL FOLDER
"""

import json
import re
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

from benchmarks.timing import private_stage
from tests.agents.capture import Session
from tests.agents.capture_transcripts import ANSWER, cut
from tests.agents.launch import Agent
from tests.agents.model import Model
from tests.support.command import babysit

SYSTEM = re.compile(r'"role": ?"system"|"preamble"')  # an agent's own prompt is not kept


def _text_of(path):
    if path.suffix == ".db":
        with closing(sqlite3.connect(path)) as opened:
            own = re.compile(r'(?:CREATE TABLE|INSERT INTO) "?messages\b"? ').match
            return "\n".join(filter(own, opened.iterdump()))
    parts = path.read_text().splitlines() if path.suffix == ".jsonl" else [path.read_text()]
    kept = (part for part in parts if path.suffix != ".jsonl" or not SYSTEM.search(part))
    return "".join(json.dumps(cut(json.loads(part))) + "\n" for part in kept)


def _saved(stage):
    location = re.search(r"^Files .*? (/\S+)", babysit("explain", "ao-1").stdout, re.MULTILINE)[1]
    path = Path(location.partition("#")[0])
    paths = {path, *path.parent.glob(f"{path.stem}.messages.json"), *path.glob("events/*.json")}
    files = {
        str(each.relative_to(path.parent)): _text_of(each).replace(str(stage.folder), "/home")
        for each in sorted(paths)
        if each.is_file()
    }
    return {"location": location.removeprefix(f"{path.parent}/"), "files": files}


def main(install, folder):
    model, steps = Model(), {}
    with private_stage() as stage:
        subprocess.run(["git", "init", "-q", work := stage.folder / "shop"], check=True)
        agent = Agent(stage, model, install, work)
        session = Session(agent, model, stage.folder / "frames", [(100, 30)])
        try:
            agent.start()
            session.start_up()
            session.turn("Why is the total wrong?", ANSWER)
            time.sleep(4)
            steps["finished"] = _saved(stage)
            session.turn("Take your time", "Too late.", hold=threading.Event())
            steps["running"] = _saved(stage)
        finally:
            agent.kill()
    Path(folder, f"{install}.json").write_text(json.dumps(steps, indent=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
