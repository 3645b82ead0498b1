"""Starts a real agent CLI in tmux: our own install, a cleared environment and a dummy key."""

import json
import os
import re
import socket
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.agents.settings import OF_A_VERSION, SETTINGS
from tests.support.command import BABYSIT, snapshot
from tests.support.frames import ROOT, Frame
from tests.support.stage import eventually

INSTALLS = Path(os.environ.get("AGENT_INSTALLS", ROOT / ".agents"))
EVERY_AGENT = ("claude", "claude-2.1.100", "claude-2.0.60", "codex", "gemini", "qwen", "opencode")
THE_FIVE = tuple(install for install in EVERY_AGENT if "-" not in install)
MORE_AGENTS = tuple(name for name in SETTINGS if name not in THE_FIVE)


def isolated(install, home, model, theme=None, variables=None):
    """The words that clear the environment for an agent, and the arguments that it needs."""
    assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == [], (
        "a real agent runs only in a network namespace of its own: use `make test-agents`"
    )
    own, arguments = (OF_A_VERSION.get(install) or SETTINGS[install.partition("-")[0]])(
        home, model.url, theme
    )
    folders = ("node_modules/.bin", "bin", "node_modules/@oven/bun-linux-x64/bin")
    programs = [path for folder in folders if (path := INSTALLS / install / folder).is_dir()]
    programs += [INSTALLS / "node/node_modules/.bin"]
    environment = {
        "HOME": home,
        "PATH": ":".join(map(str, [*programs, BABYSIT.parent, "/usr/bin", "/bin"])),
        "TERM": "tmux-256color",
        "COLORTERM": "truecolor",
        "LANG": "C.UTF-8",
        "SHELL": "/bin/bash",
        "PS1": "dev$ ",
    }
    pairs = [f"{k}={v}" for k, v in (environment | own | (variables or {})).items() if v]
    return ["env", "-i", *pairs], arguments


class Agent:
    """`install` names a folder of INSTALLS: `claude`, or `claude-2.0.60` for another version."""

    def __init__(
        self,
        stage,
        model,
        install,
        folder,
        *,
        size=(100, 30),
        theme=None,
        variables=None,
        session="ao-1",
        home=None,
        trusted=False,
    ):
        self.stage, self.name, self.session = stage, install.partition("-")[0], session
        self.asks_for_trust = (
            self.name
            in ("claude", "codex", "gemini", "qwen", "copilot", "kimi", "grok", "pi", "vibe")
            and not trusted
        )
        self.asks_permission = self.name not in ("pi", "omp")
        self._install = INSTALLS / install
        self.home = home or stage.folder / "dev"
        cleared, self._arguments = isolated(install, self.home, model, theme, variables)
        self.environment = dict(pair.split("=", 1) for pair in cleared[2:])
        shell = (*cleared, "bash", "--norc", "--noprofile")
        line = stage.start(
            self.session, *shell, frame=Frame("", cols=size[0], rows=size[1]), folder=folder
        )
        self.pane, _, pid = line.split()
        self._shell = psutil.Process(int(pid))

    def start(self, *arguments):
        eventually(lambda: "dev$" in self.screen)
        first = "sh ~/first; clear; " if (self.home / "first").exists() else ""
        self.keys(first + " ".join([self.name, *self._arguments, *arguments]), "Enter")

    @property
    def version(self):
        if (listed := self._install / "package.json").exists():
            packages = json.loads(listed.read_text())["dependencies"]
            return next(v for name, v in packages.items() if "bun" not in name).lstrip("^")
        facts = (f"lib/*/site-packages/*{self.name}*.dist-info", f"conda-meta/{self.name}-*")
        names = sorted((path.name for kind in facts for path in self._install.glob(kind)), key=len)
        return re.search(r"-(\d[\d.]*\d)", names[0])[1]

    def running(self, command):
        """The reply that makes this agent run a command."""
        if self.name == "aider":
            return {"text": f"Run this:\n\n```bash\n{command}\n```\n"}
        return {"text": "I will run it.", "command": command}

    @property
    def screen(self):
        return self.stage.tmux("capture-pane", "-p", "-t", f"={self.session}:", check=False)

    def keys(self, *keys):
        self.stage.tmux("send-keys", "-t", self.pane, *keys)

    def say(self, text):
        """Type a prompt as a person would."""
        self.keys("-l", text)
        time.sleep(0.6)
        self.keys("Enter")

    def back_to_the_prompt(self):
        """Decline the dialog, let any queued turn run, and empty the box."""
        self.keys("Escape")
        time.sleep(1)
        eventually(lambda: snapshot()[self.session]["state"] in ("IDLE", "COMPLETED"))
        self.keys("C-e", "C-u")

    def kill(self):
        """kill -9 all that the shell started, and any daemon that lives in the agent's home."""
        own = self._shell.children(recursive=True) if self._shell.is_running() else []
        for process in (family := own + self._daemons()):
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(family, 2)  # or they may still write into a home that is being removed

    def _daemons(self):
        processes = psutil.process_iter(["environ"])
        ours = (p for p in processes if (p.info["environ"] or {}).get("HOME") == str(self.home))
        return [
            process
            for process in ours
            if process != self._shell and process.name() != "tmux: server"
        ]


def past_the_trust_dialog(watch, agent):
    """Until a running `babysit watch` has brought the agent to its prompt."""
    answered = "; chose " if agent.asks_for_trust else "Watching"
    eventually(lambda: f"{agent.session}: IDLE" in watch.output.partition(answered)[2], 90)
