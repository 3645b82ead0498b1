"""Runs `babysit` on one machine: another, through ssh, or this one."""

import json
import shlex
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from monitor.errors import BabysitError
from monitor.remote.heartbeat import ASKED
from monitor.support.files import cache_folder, private_folder
from monitor.support.text import one_line

SSH_FAILED = 255
_SETTINGS = (
    "BatchMode=yes",
    "ControlMaster=auto",
    "ControlPersist=60",
    "ConnectTimeout=8",
    "ServerAliveInterval=5",
    "ServerAliveCountMax=3",
    "RemoteCommand=none",
)


# A command's PATH often lacks the folders that pipx, uv and Homebrew install into.
_PATH = 'PATH="$PATH:$HOME/.local/bin:/opt/homebrew/bin"'


class UnreachableError(BabysitError):
    def __init__(self, host: str | None, why: str) -> None:
        super().__init__(f"{host} cannot be reached: {why}.")
        self.why = why


class Host(NamedTuple):
    name: str | None  # None is this machine
    place: Sequence[str] = ()  # its -L, -S and --config

    def command(self, words: Sequence[str], mode: str = "once") -> list[str]:
        setting = f"{ASKED}={mode}"
        if self.name is None:
            return ["env", setting, sys.executable, "-Pm", "monitor", *self.place, *words]
        return self.ssh("-T", ["env", setting, "babysit", *words])

    def ssh(self, terminal: str, words: Sequence[str]) -> list[str]:
        private_folder(sockets := cache_folder() / "ssh")
        # Shorter than ssh's own %C, for a socket's path has about a hundred bytes.
        name = sha256(ascii(self.name).encode()).hexdigest()[:12]
        path = str(sockets / name).replace("%", "%%")
        settings = [f"-o{setting}" for setting in (*_SETTINGS, f'ControlPath="{path}"')]
        return ["ssh", terminal, *settings, "--", str(self.name), f"{_PATH} {shlex.join(words)}"]

    def by_hand(self, line: str) -> str:
        """What a person types here to run that line there."""
        return shlex.join(["ssh", "-t", str(self.name), f"{_PATH}; {line}"])

    def run(
        self, *words: str, given: str = "", timeout: float = 30
    ) -> subprocess.CompletedProcess[str]:
        try:
            done = subprocess.run(
                self.command(words),
                input=given,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=timeout,
            )
        except subprocess.TimeoutExpired:
            raise self.unreachable(f"no answer in {timeout} s") from None
        except OSError as error:
            raise self.unreachable(f"ssh: {error.strerror}") from error
        if done.returncode == SSH_FAILED:
            raise self.unreachable(done.stderr)
        return done

    def converse(
        self, words: Sequence[str], given: str, hear: Callable[[str], None]
    ) -> subprocess.CompletedProcess[str]:
        """`run` with no time limit, and with each line of stderr given to `hear` as it comes."""
        said = ""
        try:
            with (
                TemporaryFile("w+", encoding="utf-8", errors="replace") as text,
                ThreadPoolExecutor(1) as pool,
            ):
                text.write(given)
                text.seek(0)
                with subprocess.Popen(
                    self.command(words),
                    stdin=text,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    encoding="utf-8",
                    errors="replace",
                ) as process:
                    assert process.stdout and process.stderr
                    output = pool.submit(process.stdout.read)
                    try:
                        for said in process.stderr:
                            hear(one_line(said).strip())
                        process.wait()
                    finally:
                        process.kill()
                    answer = output.result()
        except OSError as error:
            raise self.unreachable(f"ssh: {error.strerror}") from error
        if process.returncode == SSH_FAILED:
            raise self.unreachable(said)
        return subprocess.CompletedProcess(words, process.returncode, answer, said)

    def workers(self, names: Sequence[str]) -> list[dict[str, Any]]:
        done = self.run("snapshot", "--json", "--", *names)
        if not (answer := self.last_document(done.stdout)):
            raise self.failure(done.stderr)
        return list(answer.get("workers", ()))

    def document(self, line: str) -> dict[str, Any] | None:
        """A line of its JSON, with each worker named `host:session`. None for a login's chatter."""
        try:
            fields = json.loads(line)
            for part in (fields, *fields.get("workers", ())):
                if self.name and "session" in part:
                    own = {"session": part["session"], "name": part.get("name", part["session"])}
                    part |= {key: f"{self.name}:{value}" for key, value in own.items()}
                    part["host"] = self.name
        except (ValueError, AttributeError, TypeError, RecursionError):
            return None
        return dict(fields)

    def last_document(self, output: str) -> dict[str, Any] | None:
        return self.document(output.rstrip().rpartition("\n")[2])

    def unreachable(self, said: str) -> UnreachableError:
        return UnreachableError(self.name, _last_line(said) or "the connection was lost")

    def failure(self, said: str) -> BabysitError:
        why = _last_line(said).removeprefix("Error: ") or "babysit gave no answer"
        return BabysitError(f"{self.name}: {why}." if self.name else f"{why}.")


def _last_line(said: str) -> str:
    return one_line(said.strip().rpartition("\n")[2]).strip().rstrip(".")[:300]
