"""The only code that types. tmux tests the pane once more in the command that delivers."""

import os
import re
from enum import Enum

from classifiers import Screen
from monitor.clock import Clock
from monitor.observe.observer import Observation
from monitor.observe.panes import last_keypress
from monitor.observe.tmux import Tmux, version_number

PERSON_PAUSE = 5.0  # someone who pressed a key this recently is still typing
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
    # tmux 3.7 spells out the control characters of a paste unless it is told not to.
    raw = "-S" if version_number(seen.pane.version) >= (3, 7) else ""
    buffer = f"babysit-{os.urandom(8).hex()}"
    return _paste(tmux, seen, rows, buffer, ["set-buffer", "-b", buffer, key.value], raw)


def _paste(
    tmux: Tmux, seen: Observation, rows: list[int], buffer: str, fill: list[str], flags: str
) -> bool:
    # Unlike send-keys, a paste reaches a pane in copy mode and is never repeated to other panes.
    pane = seen.pane.id
    paste = f"paste-buffer -d -r {flags} -b {buffer} -t {pane} ; display-message -p {_DONE}"
    test = [
        "if-shell",
        "-F",
        "-t",
        pane,
        _unchanged(seen, rows),
        paste,
        f"delete-buffer -b {buffer}",
    ]
    return tmux.attempt(*fill, ";", *test)[0] == _DONE


def _unchanged(seen: Observation, rows: list[int]) -> str:
    """A tmux format that is true while the same program shows the same rows in the same places."""
    pane = seen.pane
    expected = {
        "#{pid}-#{start_time}": pane.server,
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
    """The start of a row, as a pattern in which no character means anything to a format."""
    start = line[:120].rstrip()  # tmux does not search the spaces that end a row
    return "".join(
        "." if char.isascii() and not char.isalnum() and char != " " else char for char in start
    )
