"""Captures fixtures from a real agent, labelled by the scripted reply that produced each.

    scripts/offline .venv/bin/python -m tests.agents.capture INSTALL COLSxROWS[,...] FOLDER [THEME]

INSTALL names a folder of .agents, such as claude-2.0.60. THEME is one of the agent's own, or
`no-colour` or `256`. With COMMANDS="/help /model" set, those are captured in place of turns.
Look at each frame before keeping it: a label says what the script intended.
With several sizes, the window is resized for each frame.
"""

import os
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
from tests.agents.launch import Agent
from tests.agents.model import Model

LONG = "\n".join(
    f"{n}. 手順{n}: see [docs](https://example.com/{n}) for the total." for n in range(1, 40)
)
QUOTE = "It shows:\n\n```\nTrust this folder?\n❯ 1. Yes, I trust this folder\n  2. No, exit\n✶ Working… (3s · esc to interrupt)\n```"  # noqa: E501
# What a start-up dialog says, and the keys that get past it.
START_UP = {
    r"❯ No, exit": ("Down", "Enter"),
    r"Yes, proceed +y": ("y",),
    r"ClinePass|initialize now|Setup step|Sign in to your": ("Escape",),
    r"[❯›>●→] +(?:\d\. )?(?:Yes|Trust|Try|Use|Allow|Require)|1\. Trust folder": ("Enter",),
}
GOES_ON = ("aider", "cline", "hermes", "kimi", "openhands")  # after a declined permission
APPROVE = {"grok": ("Down", "Enter")}
DECLINE = {"aider": ("n", "Enter"), "cline": ("n",), "grok": ("C-c",)}
DECLINE |= {"hermes": ("Up", "Down", "Down", "Down", "Enter"), "openhands": ("Down", "Enter")}
INTERRUPT = dict.fromkeys(("aider", "grok", "hermes"), ("C-c",))
INTERRUPT |= dict.fromkeys(("copilot", "crush", "kilo", "opencode"), ("Escape", "Escape"))


class Session:
    def __init__(self, agent, model, folder, sizes, theme=None):
        self.agent, self.model, self.folder = agent, model, folder
        self.sizes, self.theme = sizes, theme

    def settle(self, quiet=2.0, at_most=25):
        """Until the words on screen have stood still for `quiet` seconds."""
        deadline, last, since = time.monotonic() + at_most, None, 0
        while time.monotonic() < deadline:
            words = re.findall("[A-Za-z]{2,}", self.agent.screen)
            if words != last or len(words) < 12:
                last, since = words, time.monotonic()
            elif time.monotonic() - since > quiet:
                return
            time.sleep(0.3)

    def shoot(self):
        tmux, id_ = Tmux(), self.agent.pane
        (pane,) = [pane for pane in list_panes(tmux) if pane.id == id_]
        return pane, dict(capture(tmux, [id_]))[id_]

    def save(self, shot, scenario, state, reason=None):
        scenario += f"-{self.theme}" if self.theme else ""
        label = Label(self.agent.name, scenario, state, reason, self.agent.version)
        save(self.folder / self.agent.name, *shot, label)

    def keep(self, *label):
        for number, (cols, rows) in enumerate(self.sizes):
            if number:
                Tmux().run("resize-window", "-t", self.agent.pane, "-x", str(cols), "-y", str(rows))
                time.sleep(1.5)
            self.save(self.shoot(), *label)
        self.sizes.reverse()

    def press(self, keys):
        for key in keys:
            self.agent.keys(key)
            time.sleep(0.2)

    def turn(self, prompt, *arguments, **options):
        reply = self.model.will(*arguments, **options)
        self.agent.say(prompt)
        assert reply.asked.wait(40), self.agent.screen
        time.sleep(2)

    def play(self):
        self.start_up()
        if commands := os.environ.get("COMMANDS"):
            self.commands(commands.split())
            return
        self.answers()
        self.tools()
        self.endings()

    def start_up(self):
        self.settle(5, 60)
        for _ in range(7):
            screen = self.agent.screen
            keys = next((k for says, k in START_UP.items() if re.search(says, screen)), None)
            if keys is None or re.search(r"\? for shortcuts|Type your message", screen):
                break
            self.keep("start-up", "TUI-BLOCKED", "trust" if "trust" in screen.lower() else "setup")
            self.press(keys)
            self.settle(6)
        self.keep("fresh", "IDLE")

    def commands(self, commands):
        """A command has opened a page if Escape then changes the screen."""
        for command in commands:
            self.agent.say(command)
            self.settle(1.5, 6)
            shot, before = self.shoot(), set(self.agent.screen.split())
            self.press(["Escape"])
            self.settle(1, 4)
            is_page = len(before - set(self.agent.screen.split())) > 5
            self.save(shot, f"command-{command[1:]}", "TUI-BLOCKED" if is_page else "IDLE")

    def answers(self):
        hold, pause = threading.Event(), threading.Event()
        self.turn("Explain the totals", LONG + "\n\nThat is", hold=hold, pause=pause)
        self.keep("waiting", "WORKING")
        hold.set()
        time.sleep(3)
        self.keep("streaming-long", "WORKING")
        pause.set()
        self.settle(3)
        self.keep("finished-long", "COMPLETED")
        self.turn("What is on the other pane?", QUOTE)
        self.settle()
        self.keep("decoy-answer", "COMPLETED")

    def tools(self):
        name, command = self.agent.name, "rm -rf build; sleep 10"
        for approved in (True, False) if self.agent.asks_permission else (True,):
            self.turn("Clean up", **self.agent.running(command))
            if self.agent.asks_permission:
                self.settle(3, 8)
                self.keep("permission", "TUI-BLOCKED", "permission")
                self.press(
                    (APPROVE if approved else DECLINE).get(
                        name, ["Enter" if approved else "Escape"]
                    )
                )
            time.sleep(1.5)
            if approved:
                self.keep("in-a-tool", "WORKING")
                time.sleep(10)
            self.settle(3)
            if approved:
                self.keep("finished-after-a-tool", "COMPLETED")
            else:
                self.keep("permission-declined", "COMPLETED" if name in GOES_ON else "IDLE")

    def endings(self):
        name = self.agent.name
        self.turn("Refactor it", "First I will look.\n\nThen I will", pause=threading.Event())
        self.press(INTERRUPT.get(name, ["Escape"]))
        self.settle()
        self.keep("interrupted", "IDLE", "interrupted")
        self.turn("Once more", "Done.", hold=(hold := threading.Event()))
        if name != "aider":  # it has no prompt during a turn
            self.agent.keys("-l", "then open a PR")
            time.sleep(1)
            self.keep("working-draft", "WORKING")
            steers = name == "codex" and int(self.agent.version.split(".")[1]) > 97
            self.agent.keys("Tab" if steers else "Enter")
            time.sleep(1.5)
            self.keep("queued", "WORKING" if name == "hermes" else "QUEUED")
        hold.set()
        self.settle(4)
        self.turn("Try again", "Incorrect API key provided.", status=401)
        self.settle(6, 40)
        self.keep("error-401", "ERRORED")
        self.model.replies.clear()


def main(install, sizes, folder, theme=None):
    model = Model()
    sizes = [tuple(map(int, size.split("x"))) for size in sizes.split(",")]
    with private_stage() as stage:
        work = stage.folder / "dev/shop-api"
        (work / "build").mkdir(parents=True)
        subprocess.run(["git", "init", "-q", work], check=True)
        variables = {"no-colour": {"NO_COLOR": "1", "COLORTERM": ""}, "256": {"COLORTERM": ""}}
        options = {"variables": variables[theme]} if theme in variables else {"theme": theme}
        agent = Agent(stage, model, install, work, size=sizes[0], **options)
        try:
            agent.start()
            Session(agent, model, Path(folder), sizes, theme).play()
        finally:
            agent.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
