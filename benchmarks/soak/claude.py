"""Run as `claude`, it takes messages, asks a permission when told to, and notes what it gets."""

import json
import os
import re
import select
import sys
import time
import tty
import uuid
from pathlib import Path

words, home = sys.argv[1:], Path.home()
frames = json.loads((home / "frames").read_text())
id_ = words[words.index("--resume") + 1] if "--resume" in words else str(uuid.uuid4())
project = re.sub(r"[^0-9A-Za-z]", "-", str(Path.cwd()))
transcript = home / f".claude/projects/{project}/{id_}.jsonl"
status = home / f".claude/sessions/{os.getpid()}.json"
about = {"pid": os.getpid(), "sessionId": id_, "startedAt": 1000 * time.time()}


def note(text):
    with Path("got").open("a") as got:
        print(text, file=got)


def become(state, old="", new=""):
    said = {"done": "idle", "working": "busy", "permission": "waiting"}[state]
    status.with_suffix(".new").write_text(json.dumps(about | {"status": said}))
    status.with_suffix(".new").replace(status)
    os.write(1, frames[state].replace(old, new).encode())


def record(role, text):
    message = {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}
    with transcript.open("a") as file:
        print(json.dumps({"type": role, "message": message}), file=file)


def work(seconds):
    become("working")
    time.sleep(seconds)
    if select.select([0], [], [], 0)[0]:
        note(f"stray {os.read(0, 4096)!r}")


def turn(message):
    note(message)
    record("user", message)
    work(1)
    if message.startswith("ask"):
        become("permission", "cart.js", f"{message[4:]}.js")
        key = os.read(0, 4096)
        note("approved" if key == b"\r" else f"stray {key!r}")
        work(1)
    record("assistant", f"Yes, it has {message}.")
    become("done", "one test file", message)


for path in (transcript, status):
    path.parent.mkdir(parents=True, exist_ok=True)
tty.setraw(0)
note("started")
become("done")
typed, draft = b"", ""
while more := os.read(0, 4096):
    typed += more
    while found := re.match(rb"\x1b\[200~(.*?)\x1b\[201~|\r|[^\x1b]", typed, re.DOTALL):
        typed = typed[found.end() :]
        if found[1] is not None:
            draft += found[1].decode()
            become("done", "❯\xa0", f"❯\xa0{draft}")
        elif found[0] == b"\r" and draft:
            turn(draft)
            draft = ""
        else:
            note(f"stray {found[0]!r}")
