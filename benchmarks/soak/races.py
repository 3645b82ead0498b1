"""Workers that act, for which `answer`, `send` and `restart` are made to race each other."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

import psutil

from tests.support.command import BABYSIT
from tests.support.frames import DONE, PERMISSION, WORKING
from tests.support.stage import eventually

PATIENCE = 240  # an alert may have to wait for its channel


def install():
    home, frames = Path.home(), {"done": DONE, "working": WORKING, "permission": PERMISSION}
    painted = {name: f"\x1b[?2004h{frame.painted()}" for name, frame in frames.items()}
    (home / "frames").write_text(json.dumps(painted))
    source = Path(__file__).with_name("claude.py").read_text()
    (home / "claude").write_text(f"#!{sys.executable} -Xutf8\n{source}")
    (home / "claude").chmod(0o700)


class Racer:
    """It goes by the alerts alone, as a person would."""

    def __init__(self, soak, session):
        self.soak, self.session, self.rounds = soak, session, 0
        (folder := Path.home() / session).mkdir()
        self._got = folder / "got"
        self._got.touch()
        soak.stage.start(
            session, "sh", "-c", '"$0"; exec bash --norc', Path.home() / "claude", folder=folder
        )
        eventually(lambda: self.got("started"))
        time.sleep(3)

    def got(self, line):
        return self._got.read_text().splitlines().count(line)

    def strays(self):
        return [line for line in self._got.read_text().splitlines() if line.startswith("stray")]

    def round(self):
        self.rounds += 1
        self.at_a_dialog(f"r{self.rounds}")
        self.at_a_death(f"d{self.rounds}")
        self.soak.done["race"] += 2

    def at_a_dialog(self, word):
        approved = self.got("approved")
        self.require("the first send", self.race(self.send(f"ask {word}")) == [0])
        alert = self.alerted("TUI-BLOCKED")
        answer = (
            "answer",
            self.session,
            "yes",
            re.search(r"--dialog \w+", alert)[0].replace(" ", "="),
        )
        sends = [self.send(f"{word}-{n}") for n in "ab"]
        codes = self.race(answer, answer, self.restart, *sends)
        self.require("one answer", sorted(codes[:2]) == [0, 1])
        self.require("one approval", self.got("approved") == approved + 1)
        self.require("no restart of the living", codes[2] == 1)
        sent = [int(code == 0) for code in codes[3:]]  # one that finds the dialog open is refused
        self.require("each message once", [self.got(f"{word}-{n}") for n in "ab"] == sent)
        self.race(("wait", self.session))

    def at_a_death(self, word):
        starts = self.got("started")
        pane = self.soak.stage.tmux("display", "-p", "-t", f"={self.session}:", "#{pane_pid}")
        psutil.Process(int(pane)).children()[0].kill()
        self.alerted("DEAD")
        stale = "answer", self.session, "yes", "--dialog=00000000"
        codes = self.race(self.restart, self.restart, stale, self.send(word))
        time.sleep(4)
        self.require(
            "one restart", (sorted(codes[:2]), self.got("started")) == ([0, 1], starts + 1)
        )
        self.require("a message only if it is said to be sent", self.got(word) == (codes[3] == 0))

    @property
    def restart(self):
        return "restart", "-s", self.session

    def send(self, text):
        return "send", "-s", self.session, "--timeout=60", text

    def alerted(self, state):
        self.soak.expected[self.session, state] += 1

        def latest():
            time.sleep(0.3)
            told = [
                a for a in self.soak.alerts() if (a["name"], a["state"]) == (self.session, state)
            ]
            return len(told) >= self.soak.expected[self.session, state] and told[-1]["message"]

        return eventually(latest, PATIENCE)

    def race(self, *commands):
        with Path(Path.home(), "races").open("a") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            started = [subprocess.Popen([BABYSIT, *words], **streams) for words in commands]
        return [process.wait() for process in started]

    def require(self, what, holds):
        if not holds:
            self.soak.lost_races.append((self.session, self.rounds, what))
