"""One tmux server, reached through libtmux, with a deadline on every call."""

import re
import threading
from collections.abc import Callable, Sequence
from functools import cached_property, partial

from libtmux.common import tmux_cmd

from monitor.errors import TmuxDownError, TmuxError, TmuxUnreachableError
from monitor.support.programs import find_program
from monitor.tmux.address import TIMEOUT, Address

_NO_SERVER = ("no server running", "No such file or directory)", "server exited", "lost server")


def version_number(text: str) -> tuple[int, int]:
    """(3, 3) for `tmux 3.3a`. A build with no number is taken to be the newest."""
    found = re.search(r"(\d+)\.(\d+)", text)
    return (int(found[1]), int(found[2])) if found else (99, 0)


class _Call(tmux_cmd):
    """libtmux's command on a thread of its own, because libtmux would wait for ever."""

    def __init__(self, program: str, arguments: Sequence[str]) -> None:
        self.failure: Exception | None = None
        self.thread = threading.Thread(target=self._run, args=(program, arguments), daemon=True)
        self.thread.start()

    def _run(self, program: str, arguments: Sequence[str]) -> None:
        try:
            super().__init__(*arguments, tmux_bin=program)
        except Exception as error:
            self.failure = error


class Tmux:
    def __init__(self, address: Address | None = None) -> None:
        self.address = address = address or Address()
        self.socket, self.own_pane, self._choice = address.socket, address.own_pane, address.options
        self._stuck: _Call | None = None

    @cached_property
    def program(self) -> str:
        if program := find_program("tmux"):
            return program
        raise TmuxError("tmux is not installed, or not on PATH. Install tmux 3.2 or later.")

    def run(self, *arguments: str) -> str:
        output, complaint = self.attempt(*arguments)
        if complaint:
            raise TmuxError(f"tmux {arguments[0]} failed: {complaint}")
        return output

    def attempt(self, *arguments: str) -> tuple[str, str]:
        """What the command printed, and its complaint if it failed."""
        return self.start(*arguments)()

    def start(self, *arguments: str) -> Callable[[], tuple[str, str]]:
        """`attempt`, in the background. Returns what waits for it."""
        # A frozen server holds a killed client's pipes open, so more calls would only pile up.
        if self._stuck and self._stuck.thread.is_alive():
            raise self._silence()
        # Without -u, a client that has no UTF-8 locale turns every glyph into `_`.
        return partial(self._result, _Call(self.program, ["-u", *self._choice, *arguments]))

    def _silence(self) -> TmuxUnreachableError:
        return TmuxUnreachableError(f"The tmux server at {self.socket} is not answering.")

    def _result(self, call: _Call) -> tuple[str, str]:
        call.thread.join(TIMEOUT)
        if call.thread.is_alive():
            self._stuck = call
            if process := getattr(call, "process", None):
                process.kill()
            raise self._silence()
        if call.failure:
            raise TmuxError(f"{self.program} could not be run: {call.failure}")
        complaint = (" ".join(call.stderr) or "it gave no reason") if call.returncode else ""
        if any(words in complaint for words in _NO_SERVER):
            raise TmuxDownError(f"No tmux server is running at {self.socket}.")
        return "\n".join(call.stdout), complaint
