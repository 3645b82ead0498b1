"""Lists a server's panes and captures their screens, in as few tmux calls as possible."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import msgspec
from msgspec.structs import replace

from monitor.errors import TmuxError
from monitor.tmux.client import Tmux
from monitor.tmux.options import AGENT_PANES, AGENT_WINDOWS, LAUNCH, STAMP_LENGTH

_PANES_A_CALL = 150  # tmux refuses a command of more than about 16 kB
FEW_PANES = 16  # the same, with a format for each
_PANES_AT_FIRST = 50  # nothing can be done until these arrive
_CAPTURE = ("capture-pane", "-pe", "-t")
_VANISHED = "can't find"
_OF_SESSION = ("session", "session_id", "agent_panes", "agent_windows", "created", "index")
_FORMATS = {
    "id": "#{pane_id}",
    "server": "#{pid}-#{start_time}",
    "version": "#{version}",
    "session": "#{session_name}",
    "session_id": "#{session_id}",
    "agent_panes": f"#{{{AGENT_PANES}}}",
    "agent_windows": f"#{{{AGENT_WINDOWS}}}",
    "created": "#{session_created}",
    "window": "#{window_name}",
    "index": "#{window_index}",
    "named_by_tmux": "#{automatic-rename}",
    "launch": f"#{{={STAMP_LENGTH}:{LAUNCH}}}",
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
    "on_show": "#{?window_active_clients,#{?window_zoomed_flag,#{pane_active},1},0}",
}


class Pane(msgspec.Struct, frozen=True):
    id: str
    key: str  # the same, but never that of a pane on another server
    server: str  # differs after a restart, when pane ids begin again
    version: str
    session: str
    session_id: str
    agent_panes: str  # the ids of its session's panes in which an agent has been seen
    agent_windows: str  # the names and indexes that their windows have had
    created: int
    window: str
    index: int  # of its window
    named_by_tmux: bool  # after whatever runs in it
    launch: str  # a stamp of the launch that is noted in it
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
    on_show: bool  # whether a client displays it

    def key_of(self, id_: str) -> str:
        """The key of another pane on this server."""
        return f"{self.server}-{id_[1:]}"


def pane_of(key: str) -> str:
    return "%" + key.rpartition("-")[2]


class PaneLister:
    """Lists a server again and again. A pane that has not changed is not parsed again."""

    def __init__(self, tmux: Tmux) -> None:
        self._tmux, self._mark = tmux, _mark()
        self._layout = _layout(self._mark)
        self._known: dict[int, Pane] = {}  # by the hash of its row

    def __call__(self) -> list[Pane]:
        """Every pane. One that sessions share is listed for each."""
        output, complaint = self._tmux.attempt("list-panes", "-a", "-F", self._layout)
        # A server that has no sessions left finds no target at all.
        if complaint and not complaint.startswith((_VANISHED, "no current target")):
            raise TmuxError(f"tmux list-panes failed: {complaint}")
        rows, known = f"{output}\n".split(f"{self._mark}.\n"), self._known
        if rows.pop().strip():
            raise TmuxError("tmux listed its panes in an unexpected form.")
        self._known = {hash(row): known.get(hash(row)) or _parse(row, self._mark) for row in rows}
        return list(self._known.values())


def list_panes(tmux: Tmux) -> list[Pane]:
    return PaneLister(tmux)()


def read_panes(tmux: Tmux, panes: Sequence[Pane]) -> list[tuple[Pane, str]] | None:
    """A few panes and their screens at one instant. None if any of them has gone."""
    mark = _mark()
    facts = mark + _layout(mark)
    each = ((";", *_CAPTURE, p.id, ";", "display", "-p", "-t", p.id, facts) for p in panes)
    output, complaint = tmux.attempt(*[word for words in each for word in words][1:])
    if complaint and not complaint.startswith((_VANISHED, "no current target")):
        raise TmuxError(f"tmux capture-pane failed: {complaint}")
    found = []
    for old, part in zip(panes, f"{output}\n".split(f"{mark}.\n")[:-1], strict=False):
        text, _, row = part.partition(mark)
        if (pane := _parse(row, mark)).key == old.key:
            # Of the sessions that share a pane, tmux may have picked another.
            home = () if pane.session_id == old.session_id else _OF_SESSION
            found.append((replace(pane, **{name: getattr(old, name) for name in home}), text))
    return found if len(found) == len(panes) else None


def capture(tmux: Tmux, ids: Sequence[str]) -> Iterator[tuple[str, str | TmuxError]]:
    """The id and the visible, coloured text of each pane that still exists, or why there is none.

    tmux works on the next batch while the caller reads this one.
    """
    mark, failures = _mark(), 0

    def ask(batch: Sequence[str]) -> tuple[str, str]:
        each = ((";", *_CAPTURE, id_, ";", "display", "-p", mark) for id_ in batch)
        return tmux.attempt(*[word for words in each for word in words][1:])

    with ThreadPoolExecutor(1) as pool:
        batch, ahead = ids[:_PANES_AT_FIRST], None
        while batch:
            output, complaint = ahead.result() if ahead else ask(batch)
            texts = f"{output}\n".split(f"{mark}\n")[:-1]
            screens: list[tuple[str, str | TmuxError]] = [*zip(batch, texts, strict=False)]
            if len(texts) < len(batch) and not complaint.startswith(_VANISHED):
                error = TmuxError(f"tmux capture-pane failed: {complaint or 'no screen came'}")
                if (failures := 1 if texts else failures + 1) > FEW_PANES:
                    raise error  # it is not about any one pane
                screens.append((batch[len(texts)], error))
            # The chain stops at a pane that fails: go on after it.
            ids = ids[min(len(texts) + 1, len(batch)) :]
            batch = ids[:_PANES_A_CALL]
            ahead = pool.submit(ask, batch) if batch else None
            yield from screens


def _layout(mark: str) -> str:
    return mark.join([*_FORMATS.values(), "."])


def _parse(row: str, mark: str) -> Pane:
    values = dict(zip(_FORMATS, row.split(mark), strict=False))
    values["key"] = f"{values.get('server')}-{values['id'][1:]}"
    values["pid"] = values.get("pid") or "0"  # some versions of tmux give a dead pane none
    try:
        return msgspec.convert(values, Pane, strict=False)
    except msgspec.ValidationError as error:
        raise TmuxError(f"tmux listed its panes in an unexpected form: {error}") from error


def _mark() -> str:
    """A separator that no pane can have printed."""
    return os.urandom(5).hex()
