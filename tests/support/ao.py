"""Files in the shapes that ao's three layouts have."""

import json
import sqlite3
from contextlib import closing

PR = "https://github.com/acme/shop/pull/661"


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def fork(home, worktree, config):
    """As jleechanorg/agent-orchestrator-ts wrote them. Each of these returns the session."""
    project = home / ".agent-orchestrator/35f93f86b605-shop-8d9001d3"
    _write(project / ".origin", str(config))
    _write(
        project / "sessions/web-1",
        f"worktree={worktree}\nbranch=session/web-1\nstatus=spawning\ntmuxName=35f93f86b605-web-1\n"
        f'project=shop\nagent=claude-code\nruntimeHandle={{"runtimeName":"tmux"}}\npr={PR}\n',
    )
    return "35f93f86b605-web-1"


def upstream(home, worktree, config):
    """As upstream's TypeScript wrote them."""
    lifecycle = {"version": 2, "pr": {"state": "open", "number": 661, "url": PR}}
    record = {"worktree": str(worktree), "branch": "session/web-1", "tmuxName": "web-1"}
    path = home / ".agent-orchestrator/projects/shop/sessions/web-1.json"
    _write(path, json.dumps(record | {"project": "shop", "lifecycle": lifecycle}, indent=2))
    _write(path.with_name("web-2.json"), '{"worktree": ')
    return "web-1"


def upstream_in_go(home, worktree, config):
    """The columns that we read, of the tables that its migrations make."""
    _write(home / ".ao/running.json", '{"pid": 7, "port": 3055}')
    (home / ".ao/data").mkdir()
    with closing(sqlite3.connect(home / ".ao/data/ao.db")) as database:
        database.executescript(
            f"""
            PRAGMA journal_mode = WAL;
            CREATE TABLE sessions (id, is_terminated, branch, workspace_path, runtime_handle_id);
            CREATE TABLE pr (url, session_id, pr_state, updated_at);
            INSERT INTO sessions VALUES ('web-1', FALSE, 'ao/web-1', '{worktree}', 'web-1'),
                ('web-2', TRUE, '', '', 'web-2');
            INSERT INTO pr VALUES ('{PR}', 'web-1', 'open', 1), ('{PR}0', 'web-1', 'closed', 2);
            """
        )
    return "web-1"
