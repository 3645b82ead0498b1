"""A private tmux server whose panes show chosen frames and record every byte typed into them."""

import os
import re
import shlex
import subprocess
import threading
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from tests.support.frames import DONE, IDLE, TRUST_ON_NO, TRUST_ON_YES, WORKING

DOWN, ENTER = b"\x1b[B", b"\r"
_SCRIPT_HOSTS = ("node", "python", "bun")
_KEYS = re.compile(rb"\x1b\[200~(.*?)\x1b\[201~|\r", re.DOTALL)


@cache
def _version():
    return subprocess.check_output(["tmux", "-V"], text=True)


def eventually(condition, timeout=20):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return result


class StagedPane:
    def __init__(self, stage, line, log):
        self.stage, self._log = stage, log
        self.id, self.tty, pid = line.split()
        self.pid = int(pid)
        self._painting = threading.Lock()  # a listener paints too, and tmux keeps one mark

    @property
    def typed(self):
        return self._log.read_bytes()

    def wait_until_started(self):
        eventually(self._log.exists)

    def write(self, text):
        descriptor = os.open(self.tty, os.O_WRONLY | os.O_NOCTTY)
        os.write(descriptor, text.encode())
        os.close(descriptor)

    def paint(self, frame):
        """Show `frame`, and return once tmux has it."""
        mark = os.urandom(4).hex()
        shown = ("display", "-p", "-t", self.id, "#{pane_path}")
        with self._painting:
            self.write(f"{frame.painted()}\x1b]7;{mark}\x07")
            eventually(lambda: mark in self.stage.tmux(*shown))

    def act_out_trust_dialog(self):
        """Respond as Claude Code does: Down moves to Yes, and Enter there opens the prompt."""

        def respond():
            eventually(lambda: self.typed.startswith(DOWN), 60)
            self.paint(TRUST_ON_YES)
            eventually(lambda: self.typed.startswith(DOWN + ENTER), 60)
            self.paint(IDLE)

        self.paint(TRUST_ON_NO)
        threading.Thread(target=respond, daemon=True).start()
        return self


class Listener:
    """Acts out an agent in a staged pane: shows a paste in its box, and takes it on Enter."""

    def __init__(self, pane, rest=DONE, *, on_paste=None, deaf_enters=0, then=WORKING):
        self.pane, self.messages, self._stopped = pane, [], False
        self._script = rest, on_paste, deaf_enters, then
        pane.paint(rest.edited("❯\xa0", "\x1b[?2004h❯\xa0"))  # it asks for pastes to be marked
        self._thread = threading.Thread(target=self._listen, daemon=True)
        self._thread.start()
        pane.stage.listeners.append(self)

    def stop(self):
        self._stopped = True
        self._thread.join()

    def _listen(self):
        rest, on_paste, deaf_enters, then = self._script
        taken, draft = 0, ""
        while not self._stopped:
            time.sleep(0.01)
            found = _KEYS.match(self.pane.typed, taken)
            if found is None:
                continue
            taken = found.end()
            if found[1] is not None:
                draft += found[1].decode()
                shown = draft if len(draft) < 50 and "\n" not in draft else "[Pasted text #1]"
                self.pane.paint(on_paste or rest.edited("❯\xa0", f"❯\xa0{shown}"))
            elif deaf_enters:
                deaf_enters -= 1
            else:
                self.messages.append(draft)
                draft = ""
                self.pane.paint(then)


class Stage:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.socket = self.folder / f"tmux-{os.getuid()}" / "default"
        self.socket.parent.mkdir(mode=0o700, exist_ok=True)
        self._config = self.folder / "tmux.conf"
        # Without this, tmux 3.2 ignores the size of a new session. With it, 3.3 crashes.
        sized = "set -g window-size manual\n" * _version().startswith("tmux 3.2")
        self._config.write_text(f"set -g status off\nset -g default-shell /bin/sh\n{sized}")
        self._count = 0
        self.listeners = []

    def tmux(self, *words, check=True):
        command = ["tmux", "-u", "-S", self.socket, "-f", self._config, *map(str, words)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=20)
        assert not (check and done.returncode), done.stderr
        return done.stdout

    def close(self):
        for listener in self.listeners:
            listener.stop()
        pid = self.tmux("display", "-p", "#{pid}", check=False).strip()
        self.tmux("kill-server", check=False)
        if pid:
            eventually(lambda: "no server" in self._complaint())

    def _complaint(self):
        command = ["tmux", "-S", self.socket, "list-sessions"]
        return subprocess.run(command, capture_output=True, text=True).stderr

    def show(self, session, frame=IDLE, *, folder=None, split=False, window=False, wait=True):
        """A pane whose process bears the name that the frame's agent has."""
        self._count += 1
        home = self.folder / f"pane{self._count}"
        (home / "bin").mkdir(parents=True)
        (home / "frame").write_text(frame.painted(), encoding="utf-8")
        log = home / "bin" / frame.agent
        record = f"tee {log} >/dev/null" if frame.command in _SCRIPT_HOSTS else f"cat >{log}"
        stay = f"exec -a {shlex.quote(frame.command)} {record}"
        if frame.pane_dead:
            stay = f"tmux set -p remain-on-exit on; : >{log}; exit 1"
        script = f"stty raw -echo; cat {home}/frame; {stay}"
        where = {"folder": folder, "split": split, "window": window}
        line = self.start(session, "bash", "-c", script, frame=frame, **where)
        pane = StagedPane(self, line, log)
        if wait:
            pane.wait_until_started()
            listed = ("display", "-p", "-t", pane.id, "#{pane_dead}#{pane_current_command}")
            eventually(lambda: self.tmux(*listed).startswith(("1", f"0{frame.command}")))
        return pane

    def start(self, session, *command, frame=IDLE, folder=None, split=False, window=False):
        if split:
            self.tmux("resize-window", "-t", f"={session}:", "-x", 2 * frame.cols + 1)
            where = ("split-window", "-h", "-t", f"={session}:")
        elif window:
            where = ("new-window", "-d", "-t", f"={session}:")
        else:
            where = ("new-session", "-d", "-s", session, "-x", frame.cols, "-y", frame.rows)
        facts = "#{pane_id} #{pane_tty} #{pane_pid}"
        return self.tmux(*where, "-c", folder or self.folder, "-PF", facts, *command)

    @contextmanager
    def control_client(self, session):
        """What iTerm2 attaches. Gives a function that runs a command through it."""
        command = ["tmux", "-S", self.socket, "-C", "attach", "-t", session]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "bufsize": 0}
        with subprocess.Popen(command, **pipes) as client:
            eventually(lambda: self.tmux("list-clients"))
            yield lambda line: client.stdin.write(f"{line}\n".encode())

    def screen(self, session):
        return self.tmux("capture-pane", "-p", "-t", f"={session}:")
