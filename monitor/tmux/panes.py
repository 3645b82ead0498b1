"""Lists a server's panes and captures their screens, in as few tmux calls as possible."""

import os
from collections.abc import Callable, Iterator, Sequence

import msgspec

from monitor.errors import TmuxError
from monitor.tmux.client import Tmux

AGENT_PANES = "@babysit-agent-panes"  # a session option, so it lasts just as long as the name
_PANES_A_CALL = 150  # tmux refuses a command of more than about 16 kB
_PANES_AT_FIRST = 50  # nothing can be done until these arrive
_FORMATS = {
    "id": "#{pane_id}",
    "server": "#{pid}-#{start_time}",
    "version": "#{version}",
    "session": "#{session_name}",
    "session_id": "#{session_id}",
    "agent_panes": f"#{{{AGENT_PANES}}}",
    "created": "#{session_created}",
    "pid": "#{pane_pid}",
    "dead": "#{pane_dead}",
    "tty": "#{pane_tty}",
    "command": "#{pane_current_command}",
    "folder": "#{pane_current_path}",
    "title": "#{pane_title}",
    "width": "#{pane_width}",
    "height": "#{pane_height}",
    "cursor_x": "#{cursor_x}",
    "cursor_y": "#{cursor_y}",
    "cursor_shown": "#{cursor_flag}",
    "modes": "#{pane_in_mode}",
    "alternate": "#{alternate_on}",
    "activity": "#{window_activity}",
}


class Pane(msgspec.Struct, frozen=True):
    id: str
    server: str  # differs after a restart, when pane ids begin again
    version: str
    session: str
    session_id: str
    agent_panes: str  # the ids of its session's panes in which an agent has been seen
    created: int
    pid: int
    dead: bool
    tty: str
    command: str
    folder: str
    title: str
    width: int
    height: int
    cursor_x: int
    cursor_y: int
    cursor_shown: bool
    modes: int  # copy mode and the like
    alternate: bool
    activity: int  # the last output anywhere in its window, in whole seconds

    @property
    def key(self) -> str:
        return f"{self.server}-{self.id[1:]}"

    def key_of(self, id_: str) -> str:
        """The key of another pane on this server."""
        return f"{self.server}-{id_[1:]}"


def pane_of(key: str) -> str:
    return "%" + key.rpartition("-")[2]


def list_panes(tmux: Tmux, beside: str | None = None) -> list[Pane]:
    """Every pane, or those in the window of the pane `beside`. A shared pane is listed twice."""
    mark = _mark()
    layout = "".join(f"{source}{mark}" for source in _FORMATS.values())
    scope = ("-t", beside) if beside else ("-a",)
    output, complaint = tmux.attempt("list-panes", *scope, "-F", layout)
    # A server that has no sessions left finds no target at all.
    if complaint and not complaint.startswith(("can't find", "no current target")):
        raise TmuxError(f"tmux list-panes failed: {complaint}")
    values = output.replace(f"{mark}\n%", f"{mark}%").split(mark)[:-1]
    rows = [
        dict(zip(_FORMATS, values[at : at + len(_FORMATS)], strict=False))
        for at in range(0, len(values), len(_FORMATS))
    ]
    for row in rows:
        row["pid"] = row.get("pid") or "0"  # some versions of tmux give a dead pane none
    try:
        return msgspec.convert(rows, list[Pane], strict=False)
    except msgspec.ValidationError as error:
        raise TmuxError(f"tmux listed its panes in an unexpected form: {error}") from error


def capture(tmux: Tmux, ids: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The id and the visible, coloured text of each pane that still exists.

    tmux works on the next batch while the caller reads this one.
    """
    mark = _mark()

    def ask(batch: Sequence[str]) -> Callable[[], tuple[str, str]] | None:
        each = ((";", "capture-pane", "-pe", "-t", p, ";", "display", "-p", mark) for p in batch)
        return tmux.start(*[word for words in each for word in words][1:]) if batch else None

    answer = ask(batch := ids[:_PANES_AT_FIRST])
    while answer:
        texts = f"{answer()[0]}\n".split(f"{mark}\n")[:-1]
        screens = zip(batch, texts, strict=False)
        # The chain stops at a pane that has vanished: go on after it.
        ids = ids[min(len(texts) + 1, len(batch)) :]
        answer = ask(batch := ids[:_PANES_A_CALL])
        yield from screens


def note_agent_panes(tmux: Tmux, panes: Sequence[Pane]) -> None:
    for start in range(0, len(panes), _PANES_A_CALL):
        each = (
            (";", "set-option", "-aq", "-t", pane.session_id, AGENT_PANES, f" {pane.id}")
            for pane in panes[start : start + _PANES_A_CALL]
        )
        tmux.attempt(*[word for words in each for word in words][1:])


def _mark() -> str:
    """A separator that no pane can have printed."""
    return os.urandom(8).hex()
