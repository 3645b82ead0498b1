import os
import signal
from contextlib import suppress

import pytest

from monitor.wrapper import sessions
from tests.support.command import BABYSIT
from tests.support.stage import eventually


@pytest.fixture(autouse=True)
def end_sessions(home):
    yield
    for session in sessions.every():
        if session.alive:
            with suppress(OSError):
                os.kill(session.meta["babysit_pid"], signal.SIGKILL)
            with suppress(OSError, TypeError):
                os.killpg(session.status["child_pid"], signal.SIGKILL)


class Shell:
    """An interactive shell in a real terminal, with `babysit` on its PATH."""

    def __init__(self, stage, *command):
        self.stage = stage
        path = f"PATH={BABYSIT.parent}:{os.environ['PATH']}"
        stage.start("shell", "env", path, "PS1=ready> ", *command)
        eventually(lambda: self.screen.strip())

    @property
    def screen(self):
        return self.stage.screen("shell")

    def keys(self, *keys):
        self.stage.tmux("send-keys", "-t", "=shell:", *keys)

    def run(self, line):
        self.keys("-l", line)
        self.keys("Enter")

    def expect(self, text, times=1):
        try:
            eventually(lambda: self.screen.count(text) >= times)
        except AssertionError:
            pytest.fail(f"{text!r} did not appear in:\n{self.screen}")


@pytest.fixture
def shell(stage):
    return Shell(stage, "bash", "--norc", "--noprofile", "-i")
