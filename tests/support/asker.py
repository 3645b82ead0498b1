"""Acts out Claude Code's permission dialogs in a staged pane, one after another."""

import re
import threading
import time
from dataclasses import replace

from tests.support.frames import PERMISSION, WORKING

LABELS = ("Yes", "Yes, and don’t ask again for: git push *", "No")
_KEY = re.compile(rb"\x1b\[[AB]|\r")


def asking(command, selected=0, labels=LABELS):
    options = [f" {'❯' if at == selected else ' '} {at + 1}. {x}" for at, x in enumerate(labels)]
    top = ["❯ Publish it", "", "─" * 80, " Bash command", "╌" * 80, f" {command}", "╌" * 80]
    rows = [*top, " Do you want to proceed?", *options, "", " esc to cancel"]
    return replace(PERMISSION, text="\n".join(rows))


class Asker:
    """Without `by_itself`, it responds only when `respond` is called."""

    def __init__(self, pane, *commands, by_itself=True):
        self.pane, self.answered, self._waiting = pane, [], list(commands)
        self.taken, self._selected, self._stopped = len(pane.typed), 0, not by_itself
        self.labels = LABELS
        self._draw()
        self._thread = threading.Thread(target=self._listen, daemon=True)
        self._thread.start()
        pane.stage.listeners.append(self)

    def swap(self, command, labels=LABELS):
        """Another dialog takes the place of the open one, with its highlight where that was."""
        self._waiting[:1], self.labels = [command], labels
        self._draw()

    def respond(self):
        while key := _KEY.match(self.pane.typed, self.taken):
            self.taken = key.end()
            if key[0] == b"\r":
                self.answered.append((self._waiting.pop(0), self.labels[self._selected]))
                self._selected = 0
            else:
                self._selected = (self._selected + (1 if key[0].endswith(b"B") else -1)) % 3
            self._draw()

    def stop(self):
        self._stopped = True
        self._thread.join()

    def _listen(self):
        while not self._stopped:
            self.respond()
            time.sleep(0.01)

    def _draw(self):
        waiting = self._waiting
        self.pane.paint(asking(waiting[0], self._selected, self.labels) if waiting else WORKING)
