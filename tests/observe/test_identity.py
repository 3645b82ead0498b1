"""Which agent a pane runs, and what Claude Code says of itself."""

import json
import os
import sys
import time
from pathlib import Path

import psutil
import pytest

from monitor.observe.process_facts import stat_fields
from tests.support.frames import PERMISSION, TRUST_ON_YES, claude
from tests.support.stage import eventually

STREAMING = claude("working-streaming-with-draft")


@pytest.mark.parametrize(
    ("words", "agent"),
    [
        ("/home/a/.local/share/claude/versions/2.1.358", "claude"),
        ("node /usr/lib/node_modules/@anthropic-ai/claude-code/cli.js", "claude"),
        ("node --max-old-space-size=4096 /usr/bin/gemini", "gemini"),
        ("node -r ./hook.js /x/_npx/1/node_modules/.bin/qwen", "qwen"),
        ("/x/vendor/codex-x86_64-unknown-linux-musl", "codex"),
        ("bun /x/bin/opencode", "opencode"),
        ("agy", "antigravity"),
        ("/nix/store/x-claude-code-2.1.358/bin/.claude-wrapped", "claude"),
        ("/nix/store/x-codex/bin/codex-unwrapped", "codex"),
        ("python3.12 /opt/aider/bin/aider", "aider"),
        ("node /x/node_modules/@github/copilot/index.js", "copilot"),
        ("cursor-agent", "cursor"),
        ("python3 /x/pi/server.py", None),
        ("vim claude", None),
        ("node /x/claude/server.js", None),
        ("ssh gemini", None),
        ("claude-monitor", None),
    ],
)
@pytest.mark.parametrize("launcher", ["exec", "true;"], ids=["itself", "under-a-script"])
def test_by_process(words, agent, launcher, stage, rig, home):
    # `yes` takes any arguments, and waits once the pipe that nobody reads is full.
    name, _, arguments = words.partition(" ")
    os.mkfifo(home / "pipe")
    program = f"exec -a {name} yes -- {arguments} 1<>{home}/pipe"
    stage.start("ao-1", "bash", "-c", f"{launcher} bash -c '{program}'; true")
    watch = rig()
    eventually(lambda: any(b"--\0" in text for text in command_lines(watch.step().seen.pane.pid)))
    assert watch.step(5).seen.program.agent == agent


def test_an_agent_below_a_pty_proxy_has_its_own_folder(stage, rig, home):
    (home / "shop").mkdir()
    inner = f"cd {home}/shop; exec -a claude sleep 60"
    stage.start("ao-1", "env", "SHELL=/bin/bash", "script", "-qc", inner, "/dev/null")
    watch = rig()
    eventually(lambda: watch.step(5).seen.program.agent == "claude")
    assert watch.step().seen.program.folder == str(home / "shop")


def command_lines(session):
    leader = psutil.Process(session)
    return [
        "\0".join([*p.cmdline(), ""]).encode() for p in (leader, *leader.children(recursive=True))
    ]


def write_status(folder, pane, **fields):
    path = Path(folder, "sessions", f"{pane.pid}.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    own = {"pid": pane.pid, "startedAt": time.time() * 1000, "status": "busy"}
    path.write_text(json.dumps(own | fields))
    return path


def test_the_status_file_decides_what_the_frame_cannot(stage, rig, home):
    pane, watch = stage.show("ao-1", STREAMING), rig()
    states = []
    for fields in (
        {},
        {"status": "waiting", "waitingFor": "permission prompt"},
        {"status": "idle"},
    ):
        write_status(home / ".claude", pane, **fields)
        states.append((watch.step(1).state, watch.workers[0].reason))
    assert states == [("WORKING", None), ("TUI-BLOCKED", "permission"), ("COMPLETED", None)]


def test_it_is_found_in_the_agents_own_config_folder(stage, rig, home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
        pane = stage.show("ao-1", STREAMING)
    start = stat_fields(pane.pid)[19].decode() if sys.platform == "linux" else "?"
    write_status(home / "work", pane, procStart=start)
    assert rig().step().state == "WORKING"


@pytest.mark.parametrize(
    "fields",
    [{"pid": 1}, {"startedAt": 1000}, {"procStart": "1", "startedAt": 1000}, {"status": 3}],
)
def test_another_processs_file_counts_for_nothing(fields, stage, rig, home):
    write_status(home / ".claude", stage.show("ao-1", STREAMING), **fields)
    assert rig().step().state == "COMPLETED"


def test_it_overrules_no_dialog_and_authorises_no_key(stage, rig, home):
    blocked = stage.show("ao-1", PERMISSION)
    garbled = stage.show("ao-2", TRUST_ON_YES.edited("❯", "*").edited("confirm", "x"))
    write_status(home / ".claude", blocked)
    write_status(home / ".claude", garbled, status="waiting", waitingFor="trust")
    watch = rig()
    watch.step()
    watch.supervisor.close()
    assert [(w.state, w.reason) for w in watch.workers] == [
        ("TUI-BLOCKED", "permission"),
        ("TUI-BLOCKED", "question"),
    ]
    assert blocked.typed == garbled.typed == b""
