"""`babysit snapshot` beside the import of libtmux, and beside a shell loop."""

import itertools
import sys

from benchmarks.timing import medians, private_stage, report
from tests.support.command import BABYSIT
from tests.support.frames import frames

SHELL_LOOP = """
for session in $(tmux list-sessions -F '#S'); do
  text=$(tmux capture-pane -p -t "=$session:")
  echo "$text" | grep -oE 'PR #[0-9]+'
  echo "$text" | grep -q uncommitted
  echo "$text" | grep -E 'esc to interrupt|Baked|queued'
done; true
"""


def main():
    sized = [frame for frame in frames() if frame.still and frame.cols >= 120]
    spread = itertools.cycle(sized[at] for step in range(23) for at in range(step, len(sized), 23))
    snapshot = [BABYSIT, "snapshot"]
    with private_stage() as stage:
        for number in range(8):
            stage.show(f"ao-{number}", next(spread))
        ours, theirs = medians(snapshot, [sys.executable, "-c", "import libtmux"], runs=30)
        figures, ratio = f"{ours:.0f} ms / {theirs:.0f} ms", ours / theirs
        report(
            "snapshot of 8 / import libtmux", figures, f"{ratio:.2f}x as long", "<= 2x", ratio <= 2
        )
        for number in range(8, 200):
            stage.show(f"ao-{number}", next(spread))
        ours, theirs = medians(snapshot, ["bash", "-c", SHELL_LOOP], runs=9)
        figures, ratio = f"{ours:.0f} ms / {theirs:.0f} ms", theirs / ours
        report("snapshot of 200 / shell loop", figures, f"{ratio:.1f}x faster", ">= 6x", ratio >= 6)


if __name__ == "__main__":
    main()
