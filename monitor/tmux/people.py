"""Tells whether a person may be typing into a pane."""

from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from monitor.tmux.client import Tmux
from monitor.tmux.panes import Pane

PAUSE = 5.0  # someone who pressed a key this recently is still typing
INPUT_STEP = 8  # Linux notes when a terminal was read only to this many seconds
# The panes that a client's keys can reach. A control client shows all windows at once.
_REACH = "#{?client_control_mode,#{W:#{P:#{pane_id} }},#{?pane_synchronized,#{P:#{pane_id} },#D}}"


class Typist(StrEnum):
    SEEN = "someone is typing in its pane"
    POSSIBLE = "someone may be typing: tmux cannot see the keys of its control-mode client"


def typist(tmux: Tmux, pane: Pane, wall: float) -> Typist | None:
    clients = tmux.run(
        "list-clients", "-F", f"#{{client_control_mode}} #{{client_activity}} {_REACH}"
    )
    found = None
    for control, pressed, *reach in map(str.split, clients.splitlines()):
        if pane.id in reach and control == "1":
            found = Typist.POSSIBLE
        elif pane.id in reach and abs(wall - int(pressed)) < PAUSE:
            return Typist.SEEN
    return found


def had_input(pane: Pane, wall: float) -> bool:
    """Whether its program may have read a key just now, from whichever source."""
    with suppress(OSError):
        return abs(wall - Path(pane.tty).stat().st_atime) < PAUSE + INPUT_STEP
    return True
