"""Starts, drives and kills `scripted_claude` in a pane of the session `work`."""

import json
import os
import sys
from pathlib import Path

import pytest

from monitor.observe.process_facts import is_running
from tests.support.stage import eventually


class Scripted:
    def __init__(self, stage, home):
        self.stage, self.home = stage, home
        self.folder = home / "it's #{here}"
        self.folder.mkdir()
        (home / "bin").mkdir()
        source = (Path(__file__).parent / "scripted_claude.py").read_text()
        self.program = home / "bin/claude"
        self.program.write_text(f"#!{sys.executable} -Xutf8\n{source}")
        self.program.chmod(0o700)

    def start(self, *command, name="work"):
        self.stage.start(name, *command, folder=str(self.folder).replace("#", "##"))

    def in_a_shell(self, line, shell=("bash", "--norc", "-i")):
        self.start(*shell)
        eventually(lambda: self.stage.screen("work").strip())
        self.keys(line.replace("claude", str(self.program), 1), "Enter")

    def keys(self, *keys):
        self.stage.tmux("send-keys", "-t", "=work:", *keys)

    def is_up(self, name="work"):
        eventually(lambda: "total is fixed" in self.stage.tmux("capture-pane", "-pt", name))

    def kill(self):
        for status in (self.home / ".claude/sessions").iterdir():
            os.kill(int(status.stem), 9)
            eventually(lambda status=status: not is_running(int(status.stem)))

    @property
    def starts(self):
        return [json.loads(line) for line in (self.home / "starts").read_text().splitlines()]

    @property
    def id(self):
        return next(self.home.glob(".claude/projects/*/*.jsonl")).stem


@pytest.fixture
def agent(stage, home, configure):
    configure()
    return Scripted(stage, home)
