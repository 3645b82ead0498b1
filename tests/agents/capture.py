"""Captures fixtures from a real agent, labelled by the scripted reply that produced each.

    scripts/offline .venv/bin/python -m tests.agents.capture INSTALL COLSxROWS FOLDER [THEME]

INSTALL names a folder of .agents, such as claude-2.0.60. THEME is one of the agent's own, or
`no-colour`. Look at each frame before keeping it: a label says what the script intended.
"""

import json
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

from benchmarks.timing import private_stage
from monitor.cli.record_fixture import Label, save
from monitor.tmux.client import Tmux
from monitor.tmux.panes import capture, list_panes
from tests.agents.launch import INSTALLS, Agent
from tests.agents.model import Model

LONG = "\n".join(
    f"{n}. 手順{n}: see [docs](https://example.com/{n}) for the total." for n in range(1, 40)
)
QUOTE = "It shows:\n\n```\nTrust this folder?\n❯ 1. Yes, I trust this folder\n  2. No, exit\n✶ Working… (3s · esc to interrupt)\n```"  # noqa: E501
MENU = re.compile(r"[❯›>●] +(?:\d\. )?(?:Yes|No|Trust|Try|Use|Allow|Require)")


class Session:
    def __init__(self, agent, model, install, folder, theme):
        self.agent, self.model, self.folder, self.theme = agent, model, folder, theme
        packages = json.loads((INSTALLS / install / "package.json").read_text())["dependencies"]
        self.version = next(iter(packages.values())).lstrip("^")

    def settle(self, quiet=2.0, at_most=25):
        """Until the screen has stood still for `quiet` seconds."""
        deadline, last, since = time.monotonic() + at_most, None, 0
        while time.monotonic() < deadline:
            screen = self.agent.screen
            if screen != last or len(screen.split()) < 12:
                last, since = screen, time.monotonic()
            elif time.monotonic() - since > quiet:
                return
            time.sleep(0.1)

    def keep(self, scenario, state, reason=None):
        tmux = Tmux()
        (pane,) = list_panes(tmux)
        scenario += f"-{self.theme}" if self.theme else ""
        label = Label(self.agent.name, scenario, state, reason, self.version)
        save(self.folder / self.agent.name, pane, dict(capture(tmux, [pane.id]))[pane.id], label)

    def turn(self, prompt, *arguments, **options):
        reply = self.model.will(*arguments, **options)
        self.agent.say(prompt)
        assert reply.asked.wait(30), self.agent.screen
        time.sleep(2)

    def play(self):
        self.settle(4)
        while MENU.search(screen := self.agent.screen) and "? for shortcuts" not in screen:
            asks_trust = "trust" in screen.lower()
            self.keep("start-up", "TUI-BLOCKED", "trust" if asks_trust else "setup")
            self.agent.keys(*["Down"] * ("❯ No" in screen))
            time.sleep(0.5)
            self.agent.keys("Enter")
            self.settle(6)
            if self.agent.screen == screen or "Type your message" in self.agent.screen:
                break
        self.keep("fresh", "IDLE")
        hold, pause = threading.Event(), threading.Event()
        self.turn("Explain the totals", LONG + "\n\nThat is", hold=hold, pause=pause)
        self.keep("waiting", "WORKING")
        hold.set()
        time.sleep(3)
        self.keep("streaming", "WORKING")
        pause.set()
        self.settle()
        self.keep("finished-long", "COMPLETED")
        self.turn("What is on the other pane?", QUOTE)
        self.settle()
        self.keep("decoy-answer", "COMPLETED")
        self.turn("Clean up", "I will remove it.", command="rm -r build")
        self.settle(3, 8)
        self.keep("permission", "TUI-BLOCKED", "permission")
        self.agent.keys("Escape")
        self.settle()
        self.keep("permission-declined", "IDLE")
        self.turn("Try again", "Incorrect API key provided.", status=401)
        self.settle(4)
        self.keep("error-401", "ERRORED")
        self.model.replies.clear()
        self.turn("Once more", "Done.", hold=(hold := threading.Event()))
        self.agent.keys("-l", "then open a PR")
        time.sleep(1)
        self.keep("working-draft", "WORKING")
        steers = self.agent.name == "codex" and int(self.version.split(".")[1]) > 97
        self.agent.keys("Tab" if steers else "Enter")
        time.sleep(1.5)
        self.keep("queued", "QUEUED")
        hold.set()


def main(install, size, folder, theme=None):
    model, plain = Model(), theme == "no-colour"
    with private_stage() as stage:
        work = stage.folder / "dev/shop-api"
        (work / "build").mkdir(parents=True)
        subprocess.run(["git", "init", "-q", work], check=True)
        agent = Agent(
            stage,
            model,
            install,
            work,
            size=tuple(map(int, size.split("x"))),
            theme=None if plain else theme,
            variables={"NO_COLOR": "1", "COLORTERM": ""} if plain else None,
        )
        try:
            agent.start()
            Session(agent, model, install, Path(folder), theme).play()
        finally:
            agent.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
