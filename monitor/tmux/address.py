"""Where a tmux server is. This is apart from libtmux, whose import the quickest commands skip."""

import os
from pathlib import Path
from zlib import crc32


class Address:
    """`name` and `path` are tmux's own `-L` and `-S`."""

    def __init__(self, name: str | None = None, path: Path | None = None) -> None:
        self.options = ["-S", str(path.absolute())] if path else ["-L", name] if name else []
        inside, *_ = os.environ.get("TMUX", "").rsplit(",", 2)
        if path is None and name is None and inside:
            path = Path(inside)
        sockets = Path(os.environ.get("TMUX_TMPDIR") or "/tmp", f"tmux-{os.getuid()}")
        self.socket = (path or sockets / (name or "default")).resolve()
        self.short_id = f"{crc32(os.fsencode(self.socket)):08x}"
        self.inside = bool(inside) and Path(inside).resolve() == self.socket
        self.is_own_default = (
            self.socket == (sockets / "default").resolve()
        )  # as $TMUX_TMPDIR has it
        usual = Path("/tmp", f"tmux-{os.getuid()}").resolve()
        self.is_default = self.socket == usual / "default"
        # What reaches it from a shell that has neither our $TMUX nor our $TMUX_TMPDIR.
        by_name = self.socket.parent == usual
        self.absolute_options = ["-L", self.socket.name] if by_name else ["-S", str(self.socket)]
        self.own_pane = os.environ.get("TMUX_PANE") if self.inside else None
