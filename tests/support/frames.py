"""The captured screens in fixtures/, with their labels."""

import json
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from classifiers import Screen

ROOT = Path(__file__).parents[2]
SCREENS = ROOT / "fixtures" / "screens"


@dataclass(frozen=True)
class Frame:
    text: str = field(repr=False)
    id: str = "inline"
    agent: str = "claude"
    version: str = ""
    scenario: str = ""
    cols: int = 80
    rows: int = 24
    state: str = ""
    reason: str | None = None
    decoy: bool = False
    title: str = ""
    command: str = "claude"
    cursor_x: int = 0
    cursor_y: int = 0
    cursor_flag: int = 0
    alternate_on: int = 0
    pane_dead: int = 0
    needs: str = "screen"
    selected: str | None = None
    source: str | None = None
    argv: list[str] | None = field(default=None, compare=False)

    @property
    def screen(self):
        row, column = (self.cursor_y, self.cursor_x) if self.cursor_flag else (None, None)
        return Screen(self.text, self.title, row, self.cols, column)

    @property
    def still(self):
        """Whether a pane that shows this one frame has the labelled state."""
        return self.needs != "time" and self.state != "HUNG"

    def edited(self, old, new):
        assert old in self.text
        return replace(self, text=self.text.replace(old, new))

    def painted(self):
        """What a program would print to draw this frame."""
        rows = self.text.split("\n")[: self.rows]
        body = "".join(f"\x1b[{number}H{row}" for number, row in enumerate(rows, 1))
        cursor = f"\x1b[{self.cursor_y + 1};{self.cursor_x + 1}H\x1b[?25{'lh'[self.cursor_flag]}"
        return f"\x1b[0m\x1b[?7l\x1b[H\x1b[J{body}\x1b[0m\x1b]2;{self.title}\x07{cursor}"


@cache
def frames(folder=SCREENS):
    found = []
    for index in sorted(folder.rglob("index.jsonl")):
        for line in index.read_text(encoding="utf-8").splitlines():
            label = json.loads(line)
            text = (index.parent / f"{label['id']}.ansi").read_text(encoding="utf-8")
            found.append(Frame(text, **label))
    return found


def frame(id_):
    return next(found for found in frames() if found.id == id_)


def claude(scenario):
    return frame(f"claude-2.1.358-{scenario}-80x24")


WORKING = claude("working-first-token")
IN_TOOL = claude("working-bash-running")
QUEUED = claude("queued-with-draft")
IDLE = claude("idle-placeholder")
DONE = claude("done-short")
PERMISSION = claude("permission-edit")
ERRORED = claude("error-401")
LIMITED = claude("usage-limit")
TRUST_ON_NO = frame("claude-2.1.358-trust-default-50x20")
TRUST_ON_YES = frame("claude-2.1.358-trust-other-option-50x20")
