"""Workers that only show frames. Every key that reaches one is kept."""

import time

from tests.support.frames import (
    DONE,
    ERRORED,
    IDLE,
    PERMISSION,
    TRUST_ON_NO,
    WORKING,
    frame,
)
from tests.support.stage import DOWN, ENTER

DWELL = 25
# One dialog, as Claude Code wraps it at two sizes.
WRAPPINGS = [frame(f"claude-2.1.358-permission-bash-{size}") for size in ("36x30", "200x50")]


class Scripted:
    """Works, does one other thing for a while, and works again."""

    def __init__(self, soak, session):
        self.soak, self.session, self.pane, self.frame = soak, session, None, None
        self.due = time.monotonic() + soak.chance.uniform(DWELL, 2 * DWELL)
        self.spawn(WORKING)

    def spawn(self, shown):
        soak, trust = self.soak, shown is TRUST_ON_NO
        # The trust frame is small, and a pane of its size would garble the frames that follow.
        shared = any(each.session == self.session and each.pane for each in soak.workers)
        self.pane = soak.stage.show(self.session, IDLE if trust else shown, window=shared)
        self.frame = shown
        soak.keys.append((self.session, self.pane, DOWN + ENTER if trust else b""))
        if trust:
            self.pane.act_out_trust_dialog()
            if soak.chance.random() < 0.5:
                soak.done[f"{self.disturb()} at a trust dialog"] += 1

    def step(self):
        soak, chance = self.soak, self.soak.chance
        self.due = time.monotonic() + chance.uniform(DWELL, 2 * DWELL)
        if self.pane is None:
            self.spawn(chance.choice((WORKING, TRUST_ON_NO)))
            return "respawn"
        if self.frame is not WORKING:
            self.show(WORKING)
        elif chance.random() < 0.2:
            soak.stage.tmux("kill-pane", "-t", self.pane.id)
            soak.expected[self.session, "DEAD"] += 1
            self.pane = None
            return "death"
        else:
            self.show(
                shown := chance.choice((PERMISSION, *WRAPPINGS, ERRORED, ERRORED, DONE, DONE))
            )
            soak.expected[self.session, shown.state] += shown is not DONE
        return "change"

    def show(self, shown):
        if (shown.cols, shown.rows) != (self.frame.cols, self.frame.rows):
            self.resize(shown.cols, shown.rows)
        self.pane.paint(shown)
        self.frame = shown

    def resize(self, columns, rows):
        self.soak.stage.tmux("resize-window", "-t", self.pane.id, "-x", columns, "-y", rows)

    def disturb(self):
        chance = self.soak.chance
        if self.pane is None:
            return "nothing"
        if chance.random() < 0.5:
            self.soak.stage.tmux("copy-mode", *chance.choice(((), ("-q",))), "-t", self.pane.id)
            return "copy mode"
        if self.frame in WRAPPINGS:
            self.show(WRAPPINGS[self.frame is WRAPPINGS[0]])
            return "dialog wrapped anew"
        self.resize(80 + chance.randrange(40), 50)
        if self.frame is not TRUST_ON_NO:
            self.pane.paint(self.frame)
        return "resize"
