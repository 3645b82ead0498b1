"""The agents' own files in fixtures/transcripts, laid out as each agent keeps them."""

import json
import re
import sqlite3
from contextlib import closing

from tests.support.frames import ROOT


def lines_of(agent, step):
    return json.loads((ROOT / f"fixtures/transcripts/{agent}.json").read_text())[step]


def lay_out(agent, step, home, id_="0" * 36, edit=lambda text: text):
    """For a process whose folder is `home`. Returns the conversation's location."""
    text = edit("\n".join(lines_of(agent, step)).replace("/home/shop", str(home))) + "\n"
    project = re.sub("[^0-9A-Za-z]", "-", str(home))
    paths = {
        "claude": f".claude/projects/{project}/{id_}.jsonl",
        "codex": f".codex/sessions/2027/01/04/rollout-2027-01-04T10-00-00-{id_}.jsonl",
        "gemini": f".gemini/tmp/shop/chats/session-2027-01-04T10-00-{id_[:8]}.jsonl",
        "qwen": f".qwen/projects/{project}/chats/{id_}.jsonl",
        "opencode": ".local/share/opencode/opencode.db",
    }
    path = home / paths[agent.partition("-")[0]]
    path.parent.mkdir(parents=True, exist_ok=True)
    if agent == "gemini":
        (home / ".gemini/projects.json").write_text(json.dumps({"projects": {str(home): "shop"}}))
    if agent != "opencode":
        path.write_text(text)
        return str(path)
    text = re.sub(r"\b(ses|msg|prt)_", rf"\1_{id_[:8]}", text)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(text.replace("CREATE TABLE", "CREATE TABLE IF NOT EXISTS"))
        (session,) = database.execute("SELECT max(id) FROM session").fetchone()
    return f"{path}#{session}"
