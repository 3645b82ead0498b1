"""Run as `claude`, it keeps the files that Claude Code 2.1.358 does, and shows its last answer."""

import json
import os
import re
import sys
import time
import uuid
from pathlib import Path

words, home = sys.argv[1:], Path.home() / ".claude"
id_ = words[words.index("--resume") + 1] if "--resume" in words else str(uuid.uuid4())
transcript = home / "projects" / re.sub(r"[^0-9A-Za-z]", "-", str(Path.cwd())) / f"{id_}.jsonl"
status = home / f"sessions/{os.getpid()}.json"
for path in (transcript, status):
    path.parent.mkdir(parents=True, exist_ok=True)
with (Path.home() / "starts").open("a") as starts:
    facts = {"words": words, "folder": str(Path.cwd()), "model": os.environ.get("ANTHROPIC_MODEL")}
    print(json.dumps(facts), file=starts)
unused = "UNUSED" in os.environ  # it has had no turn yet
if "--resume" not in words and not unused:
    content = [{"type": "text", "text": "The total is fixed."}]
    records = (
        {"type": "user", "message": {"content": "Fix the total"}},
        {"type": "assistant", "message": {"content": content, "stop_reason": "end_turn"}},
    )
    transcript.write_text("".join(f"{json.dumps(record)}\n" for record in records))
about = {"pid": os.getpid(), "sessionId": id_, "startedAt": 1000 * time.time(), "status": "idle"}
status.write_text(json.dumps(about))
rule, footer = "─" * 78, os.environ.get("FOOTER", "? for shortcuts")
turn = "" if unused else "❯ Fix the total\n\n● The total is fixed.\n"
print(f"\x1b]2;✳ Fix\x07\x1b[H\x1b[J{turn}")
print(f"{rule}\n❯\xa0\n{rule}\n  {footer}")
if input() == "/exit":
    status.unlink()
    print("\x1b]2;\x07\x1b[H\x1b[J", end="")
