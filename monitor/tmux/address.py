"""Where a tmux server is. This is apart from libtmux, whose import the quickest commands skip."""

import os
import re
from pathlib import Path

from monitor.support.programs import find_program

TIMEOUT = 5.0
AO_SESSION = re.compile(r"[0-9a-f]{12}-(.+-\d+)")


class Address:
    """`name` and `path` are tmux's own `-L` and `-S`."""

    def __init__(self, name: str | None = None, path: Path | None = None) -> None:
        self.options = ["-S", str(path.absolute())] if path else ["-L", name] if name else []
        inside, *_ = os.environ.get("TMUX", "").rsplit(",", 2)
        if path is None and name is None and inside:
            path = Path(inside)
        sockets = Path(os.environ.get("TMUX_TMPDIR") or "/tmp", f"tmux-{os.getuid()}")
        self.socket = (path or sockets / (name or "default")).resolve()
        self.inside = bool(inside) and Path(inside).resolve() == self.socket
        usual = Path("/tmp", f"tmux-{os.getuid()}").resolve()
        self.is_default = self.socket == usual / "default"
        # What reaches it from a shell that has neither our $TMUX nor our $TMUX_TMPDIR.
        by_name = self.socket.parent == usual
        self.absolute_options = ["-L", self.socket.name] if by_name else ["-S", str(self.socket)]
        self.own_pane = os.environ.get("TMUX_PANE") if self.inside else None

    def names(self) -> set[str]:
        """The names of its sessions, and their ao ids. Empty if there is no answer."""
        program = find_program("tmux") if self.socket.exists() else None
        if program is None:
            return set()
        import select

        reader, writer = os.pipe()
        streams = [
            (os.POSIX_SPAWN_DUP2, writer, 1),
            (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
        ]
        command = [program, "-u", *self.options, "list-sessions", "-F", "#S"]
        pid = os.posix_spawn(program, command, os.environ, file_actions=streams)
        os.close(writer)
        output = b""
        while select.select((reader,), (), (), TIMEOUT)[0] and (more := os.read(reader, 1 << 16)):
            output += more
        os.close(reader)
        os.kill(pid, 9)
        os.waitpid(pid, 0)
        sessions = output.decode(errors="replace").splitlines()
        return {*sessions, *(found[1] for found in map(AO_SESSION.fullmatch, sessions) if found)}
