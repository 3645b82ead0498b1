"""One tmux server, reached through libtmux, with a deadline on every call."""

import re
from functools import cached_property
from typing import Any

import libtmux
from libtmux.common import tmux_cmd
from libtmux.exc import LibTmuxException, TmuxCommandTimeout

from monitor.errors import TmuxDownError, TmuxError, TmuxMissingError, TmuxSilentError
from monitor.support.programs import find_program
from monitor.tmux.address import Address

TIMEOUT = 5.0
_NO_SERVER = ("no server running", "No such file or directory)", "server exited", "lost server")


def version_number(text: str) -> tuple[int, int]:
    """(3, 3) for `tmux 3.3a`. A build with no number is taken to be the newest."""
    found = re.search(r"(\d+)\.(\d+)", text)
    return (int(found[1]), int(found[2])) if found else (99, 0)


class Tmux:
    def __init__(self, address: Address | None = None, *, config: str | None = None) -> None:
        """`config` is the file for a server that a command starts."""
        self.address = address = address or Address()
        self.socket, self.own_pane = address.socket, address.own_pane
        # Without -u, a client that has no UTF-8 locale turns every glyph into `_`.
        self._options = ["-u", *address.options, *(("-f", config) if config else ())]

    @cached_property
    def program(self) -> str:
        if program := find_program("tmux"):
            return program
        raise TmuxMissingError("tmux is not installed, or not on PATH. Install tmux 3.2 or later.")

    @cached_property
    def server(self) -> libtmux.Server:
        """For libtmux's own objects, whose commands then go through `call`."""
        return _Server(self)

    def run(self, *arguments: str) -> str:
        output, complaint = self.attempt(*arguments)
        if complaint:
            raise TmuxError(f"tmux {arguments[0]} failed: {complaint}")
        return output

    def attempt(self, *arguments: str) -> tuple[str, str]:
        """What the command printed, and its complaint if it failed."""
        done = self.call(*arguments)
        complaint = (" ".join(done.stderr) or "it gave no reason") if done.returncode else ""
        if any(words in complaint for words in _NO_SERVER):
            raise TmuxDownError(f"No tmux server is running at {self.socket}.")
        return "\n".join(done.stdout), complaint

    def call(self, *arguments: str) -> tmux_cmd:
        try:
            return tmux_cmd(*self._options, *arguments, tmux_bin=self.program, timeout=TIMEOUT)
        except TmuxCommandTimeout:
            silence = f"The tmux server at {self.socket} is not answering."
            raise TmuxSilentError(silence) from None
        except (LibTmuxException, OSError) as error:
            raise TmuxError(f"{self.program} could not be run: {error}") from error


class _Server(libtmux.Server):
    def __init__(self, tmux: Tmux) -> None:
        super().__init__(socket_path=tmux.socket, tmux_bin=tmux.program)
        self._tmux = tmux

    def cmd(self, cmd: str, *args: Any, target: str | int | None = None, **_: Any) -> tmux_cmd:
        aim = () if target is None else ("-t", str(target))
        return self._tmux.call(cmd, *aim, *map(str, args))
