"""Sets the demo's stage, runs the real commands on it, and clears it away."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import click
from libtmux.exc import LibTmuxException

from monitor.errors import BabysitError
from monitor.tmux.address import Address
from monitor.tmux.client import Tmux

_PARTS = {"ao-6305": "stalled", "ao-6307": "limited", "ao-6309": "trust", "ao-6312": "working"}
_CONFIG = "notify: {desktop: false}\n"
_WATCH = ("watch", "ao-6309", "--max-min", "0.2")


def run() -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):  # unwind, so that the server is ended
        signal.signal(number, lambda *_: sys.exit(1))
    # In /tmp, because macOS's own temporary folder makes too long a path for a socket.
    with tempfile.TemporaryDirectory(prefix="babysit-demo-", dir="/tmp") as name:
        home = Path(name)
        tmux = Tmux(Address(path=home / "tmux"), config=os.devnull)
        try:
            _set_stage(tmux, home)
            _show(home, tmux)
        finally:
            with suppress(BabysitError, LibTmuxException):
                tmux.server.kill()
    _tell("\nThe demo's server and files are gone. On your own workers, try: babysit snapshot")


def _set_stage(tmux: Tmux, home: Path) -> None:
    agent = shutil.copy(Path(__file__).with_name("claude.py"), home / "claude")
    (home / "config.yaml").write_text(_CONFIG)
    commands = {"ao-6302": ["sh", "-i"]}
    commands |= {
        name: [sys.executable, "-IXutf8", str(agent), part] for name, part in _PARTS.items()
    }
    for name, command in commands.items():
        tmux.server.new_session(
            name,
            start_directory=home,
            window_command=f"exec {shlex.join(command)}",
            x=80,
            y=24,
            environment={"HOME": str(home)},
        )
    deadline = time.monotonic() + 8
    while not all(tmux.run("capture-pane", "-p", "-t", f"={name}:").strip() for name in _PARTS):
        if time.monotonic() > deadline:
            raise BabysitError("The demo's workers did not start.")
        time.sleep(0.05)


def _show(home: Path, tmux: Tmux) -> None:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    environment = inherited | {"HOME": str(home), "PYTHONPATH": os.pathsep.join(sys.path)}
    place = ("-S", str(tmux.socket), "--config", str(home / "config.yaml"))
    babysit = (sys.executable, "-P", "-m", "monitor", *place)

    _tell("Five scripted workers are running on a private tmux server.")
    _prompt("babysit snapshot")
    subprocess.run([*babysit, "snapshot"], env=environment, check=False)

    _tell('\nao-6309 waits on a trust dialog, where a bare Enter would choose "No, exit".')
    _prompt("babysit watch ao-6309")
    with subprocess.Popen(
        [*babysit, *_WATCH], env=environment, stderr=subprocess.PIPE, encoding="utf-8"
    ) as watch:
        try:
            alert = watch.stderr.readline().rstrip() if watch.stderr else ""
            click.secho(alert, fg="yellow")
        finally:
            watch.terminate()
    if not (dialog := re.search(r"--dialog (\w+)$", alert)):
        raise BabysitError("The demo's watch did not raise its alert. Try `babysit doctor`.")
    _tell("\nThe trust dialog was answered. A permission gets no key until a person says which.")
    for words in (("answer", "ao-6309", "yes", "--dialog", dialog[1]), ("read", "ao-6309")):
        _prompt(f"babysit {' '.join(words)}")
        subprocess.run([*babysit, *words], env=environment, check=False)


def _tell(text: str) -> None:
    click.secho(text, fg="cyan")


def _prompt(command: str) -> None:
    click.secho(f"\n$ {command}", bold=True)
