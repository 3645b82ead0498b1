"""What the dashboard's keys do. Each returns what to tell the user."""

import json
import re
import subprocess
import sys
from pathlib import Path

from monitor.orchestration.errors import RunError
from monitor.orchestration.questions import answer, files_of, question_of
from monitor.orchestration.store.run import Run
from monitor.remote.host import Host
from monitor.support.programs import find_program
from monitor.tmux.address import Address
from monitor.views.rows import Row
from monitor.workers.record import CLOSED, GONE

_BABYSITTER = "from monitor.orchestration.cli import main; main()"


class Actions:
    def __init__(self, here: Host, server: Address) -> None:
        self._here, self.server = here, server

    def screen(self, row: Row) -> str:
        return self._said(row, "log", "--raw", "--tail=100", "-s", row.target)

    def explain(self, row: Row) -> str:
        command = ("explain",) if row.kind == "worker" else ("status", "-s")
        return self._said(row, *command, row.target)

    def send(self, row: Row, text: str) -> str:
        lines = self._said(row, "send", "--timeout=150", "-s", row.target, given=text).splitlines()
        return " ".join(line for line in lines if not line.startswith("babysit: ")) or "Sent."

    def read(self, row: Row) -> str:
        if row.breakpoint:
            try:
                run = Run(Path(row.target), whole=False)
                return (
                    "\n".join(files_of(question_of(run, run.effect(row.breakpoint))))
                    or "It has none."
                )
            except RunError as error:
                return str(error)
        return self._said(row, "read", "--", row.target)

    def restart(self, row: Row) -> str:
        gone = row.reason in (GONE, CLOSED)  # then only its name is known
        name = row.name.removeprefix(f"{row.host}:") if gone else row.target
        return self._said(row, "restart", f"--session={name}")

    def mute(self, row: Row) -> str:
        return self._said(row, "unmute" if row.muted else "mute", "--", row.target)

    def choose(self, row: Row, typed: str) -> str:
        """Numbers, text, or `NUMBERS: TEXT`, for the dialog that the row holds."""
        found = re.fullmatch(r"\s*(\d+(?:[, ]+\d+)*)?\s*(?:(?(1):)\s*(.+))?", typed)
        numbers, text = found.groups("") if found else ("", typed)
        given = [
            f"--dialog={row.dialog.id if row.dialog else ''}",
            *[f"--text={text}"] * bool(text),
        ]
        options = [f"{number}." for number in re.findall(r"\d+", numbers)]
        return self._said(row, "answer", *given, "--", row.target, *options).partition("\n")[0]

    def settle_breakpoint(self, row: Row, text: str) -> str:
        if isinstance(value := answer(text, row.choices), str):
            return f"Not answered. {value}"
        words = "task:post", row.target, str(row.breakpoint), "--status=ok", "--value=-"
        command = [sys.executable, "-Pc", _BABYSITTER, *words]
        done = subprocess.run(command, input=json.dumps(value), capture_output=True, text=True)
        verdict = "approved" if value["approved"] else "rejected"
        return done.stderr if done.returncode else f"{Path(row.target).name}: {verdict}."

    def visit(self, row: Row) -> tuple[list[str], bool]:
        """The command that goes to it, and whether that needs the terminal."""
        host = self._host(row)
        if row.kind == "command":
            words = ["attach", "-s", row.target]
            return host.ssh("-t", ["babysit", *words]) if row.host else host.command(words), True
        if row.host:
            return host.ssh("-t", ["tmux", "attach", "-t", row.target]), True
        how = "switch-client" if self.server.inside else "attach"
        tmux = [find_program("tmux") or "tmux", *self.server.options]
        return [*tmux, how, "-t", row.target], not self.server.inside

    def _host(self, row: Row) -> Host:
        return Host(row.host) if row.host else self._here

    def _said(self, row: Row, *words: str, given: str = "") -> str:
        done = self._host(row).run(*words, given=given, timeout=180)
        return done.stdout + done.stderr
