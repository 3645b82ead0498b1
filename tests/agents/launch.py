"""Starts a real agent CLI in tmux: our own install, a cleared environment and a dummy key."""

import json
import os
import shutil
import socket
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.command import BABYSIT, snapshot
from tests.support.frames import ROOT, Frame
from tests.support.stage import eventually

INSTALLS = Path(os.environ.get("AGENT_INSTALLS", ROOT / ".agents"))
EVERY_AGENT = ("claude", "claude-2.1.100", "claude-2.0.60", "codex", "gemini", "qwen", "opencode")
THE_FIVE = tuple(install for install in EVERY_AGENT if "-" not in install)
KEY = "sk-ant-dummy-00000000000000000000"
_QUIET = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
}


def _write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():  # else an agent that shares the home has it in use
        path.write_text(value if isinstance(value, str) else json.dumps(value))


def _claude(home, url, theme):
    approved = {"approved": [KEY[-20:]], "rejected": []}
    settings = {"hasCompletedOnboarding": True, "customApiKeyResponses": approved}
    _write(home / ".claude.json", settings | {"theme": theme or "dark"})
    off = ("DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING")
    variables = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_MAX_RETRIES": "0",
    }
    return variables | dict.fromkeys(off, "1"), ["--permission-mode", "default"]


def _codex(home, url, theme):
    provider = f'name = "mock"\nbase_url = "{url}/v1"\nwire_api = "responses"\nenv_key = "MOCK_KEY"'
    _write(
        home / ".codex/config.toml",
        'model_provider = "mock"\ncheck_for_update_on_startup = false\n'
        f"[analytics]\nenabled = false\n[model_providers.mock]\n{provider}\n"
        "request_max_retries = 0\nstream_max_retries = 0\n",
    )
    updater = {"updater": {"autoUpdateEnabled": False}}
    _write(home / ".codex/app-server-daemon/settings.json", updater)
    return {"MOCK_KEY": KEY}, []


def _gemini(home, url, theme):
    security = {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": True}}
    ui = {"ui": {"theme": theme}} if theme else {}
    _write(home / ".gemini/settings.json", _QUIET | ui | {"security": security})
    variables = {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": url}
    return variables | {"METADATA_SERVER_DETECTION": "none"}, []


def _qwen(home, url, theme):
    security = {"auth": {"selectedType": "openai"}, "folderTrust": {"enabled": True}}
    more = {"memory": {"enableManagedAutoMemory": False}, "tools": {"approvalMode": "default"}}
    _write(home / ".qwen/settings.json", _QUIET | more | {"security": security})
    return {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": f"{url}/v1", "OPENAI_MODEL": "coder"}, []


def _opencode(home, url, theme):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": KEY},
        "models": {"coder": {"name": "Coder 1"}},
    }
    settings = {"model": "acme/coder", "autoupdate": False, "permission": {"bash": "ask"}}
    themed = {"theme": theme} if theme else {}
    _write(
        home / ".config/opencode/opencode.json",
        settings | themed | {"provider": {"acme": provider}},
    )
    off = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    return {f"OPENCODE_DISABLE_{name}": "1" for name in off}, []


SETTINGS = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "qwen": _qwen,
    "opencode": _opencode,
}


def isolated(install, home, model, theme=None, variables=None):
    """The words that clear the environment for an agent, and the arguments that it needs."""
    assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == [], (
        "a real agent runs only in a network namespace of its own: use `make test-agents`"
    )
    own, arguments = SETTINGS[install.partition("-")[0]](home, model.url, theme)
    programs = [INSTALLS / install / "node_modules/.bin", Path(shutil.which("node")).parent]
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
        self.asks_for_trust = self.name != "opencode" and not trusted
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
        self.keys(" ".join([self.name, *self._arguments, *arguments]), "Enter")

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
