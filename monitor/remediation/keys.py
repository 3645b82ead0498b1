"""The only code that types. tmux tests the pane once more in the command that delivers."""

import os
import re
import tempfile
from enum import Enum

from classifiers import Screen
from monitor.clock import Clock
from monitor.observe.observer import Observation
from monitor.observe.panes import last_keypress
from monitor.observe.tmux import Tmux, version_number

PERSON_PAUSE = 5.0  # someone who pressed a key this recently is still typing
_MAX_ROW = 120
_DONE = "typed"


class Key(Enum):
    ENTER = "\r"
    UP = "\x1b[A"
    DOWN = "\x1b[B"


def person_is_typing(tmux: Tmux, pane: str, clock: Clock) -> bool:
    pressed = last_keypress(tmux, pane)
    return pressed is not None and abs(clock.now().wall - pressed) < PERSON_PAUSE


def press(tmux: Tmux, seen: Observation, key: Key, rows: list[int]) -> bool:
    """Type `key` if the pane is still as `seen`, down to the text of `rows`."""
    buffer = _buffer_name()
    return _paste(tmux, seen, rows, buffer, ["set-buffer", "-b", buffer, key.value], _raw(seen))


def paste(tmux: Tmux, seen: Observation, text: str, rows: list[int]) -> bool:
    """Paste `text`, which holds no control characters, under the same condition as `press`."""
    buffer, flags = _buffer_name(), "-p"
    if seen.pane.modes:  # tmux would ask copy mode, not the agent, whether to mark a paste
        text, flags = f"\x1b[200~{text}\x1b[201~", _raw(seen)
    with tempfile.NamedTemporaryFile(prefix="babysit-") as file:  # private, unlike an argument
        file.write(text.encode())
        file.flush()
        path = file.name.replace("#", "##")
        return _paste(tmux, seen, rows, buffer, ["load-buffer", "-b", buffer, path], flags)


def _buffer_name() -> str:
    return f"babysit-{os.urandom(8).hex()}"


def _raw(seen: Observation) -> str:
    """tmux 3.7 spells out the control characters of a paste unless it is told not to."""
    return "-S" if version_number(seen.pane.version) >= (3, 7) else ""


def _paste(
    tmux: Tmux, seen: Observation, rows: list[int], buffer: str, fill: list[str], flags: str
) -> bool:
    # Unlike send-keys, a paste reaches a pane in copy mode and is never repeated to other panes.
    pane = seen.pane.id
    deliver = f"paste-buffer -d -r {flags} -b {buffer} -t {pane} ; display-message -p {_DONE}"
    test = [
        "if-shell",
        "-F",
        "-t",
        pane,
        _unchanged(seen, rows),
        deliver,
        f"delete-buffer -b {buffer}",
    ]
    return tmux.attempt(*fill, ";", *test)[0] == _DONE


def _unchanged(seen: Observation, rows: list[int]) -> str:
    """A tmux format that is true while the same program shows the same rows in the same places."""
    pane = seen.pane
    expected = {
        "#{pid}-#{start_time}": pane.server,
        "#{pane_in_mode}": str(pane.modes),
        "#{pane_pid}": str(pane.pid),
        "#{pane_dead}#{pane_input_off}": "00",
        "#{pane_current_command}": re.sub(r"[#,}]", r"#\g<0>", pane.command),
        "#{cursor_x}:#{cursor_y}": f"{pane.cursor_x}:{pane.cursor_y}",
    }
    lines = Screen(seen.text).text.split("\n")
    for row in rows:
        # tmux answers a search with the number of the first row that fits.
        source = _row_pattern(lines[row])
        first = next(at for at, line in enumerate(lines) if re.match(source, line))
        expected[f"#{{C/r:^{source}}}"] = str(first + 1)
    test = "1"
    for actual, value in expected.items():
        test = f"#{{&&:#{{==:{actual},{value}}},{test}}}"
    return test


def _row_pattern(line: str) -> str:
    """A row, as a pattern in which no character of its own means anything to a format."""
    start = line[:_MAX_ROW].rstrip()  # tmux does not search the spaces that end a row
    literal = re.sub(r"[!-/:-@\[-`{-~]", ".", start)
    return literal if len(line) > _MAX_ROW else f"{literal}[^0-9A-Za-z]*$"
