"""The commands that have no peer, on small and large inputs, beside a bare interpreter."""

import statistics
import sys
import time
from contextlib import closing
from pathlib import Path

from benchmarks.timing import medians, private_stage, seconds_until
from monitor.claude.marketplace import PLUGIN
from monitor.logbook.store import Entry, Store
from monitor.orchestration import runs
from tests.support.command import BABYSIT
from tests.support.frames import DONE, WORKING, Frame
from tests.support.runs import BABYSITTER

COMMANDS = (
    *(
        [BABYSIT, *line.split()]
        for line in (
            "--help",
            "snapshot --format tmux",
            "explain ao-0",
            "status -s ao-0",
            "log -s ao-0",
            "wait ao-0 --until WORKING",
            "watch-all --once",
            "jump",
            "history",
            "history --json",
            "doctor",
            "list",
        )
    ),
    *(
        [BABYSITTER, name]
        for name in (
            "run:list",
            "breakpoint:history",
            "breakpoint:list-rules",
            "process-library:list",
        )
    ),
)


def fill(stage, first, last):
    """For each number: a worker, 100 entries of history, a run and a process."""
    now, library = time.time(), Path.home() / ".claude/skills/a/process"
    library.mkdir(parents=True, exist_ok=True)
    with closing(Store(stage.socket, 5)) as store:
        for number in range(first, last):
            stage.show(name := f"ao-{number}", WORKING)
            entries = [
                Entry(now - 200 * n, name, "state", ("IDLE", "WORKING")[n % 2], None, "")
                for n in range(100, 0, -1)
            ]
            store.add(entries, [name], now - 20_000, 0)
            store.add((), [name], now, 30_000)
            runs.create(Path.home() / f".a5c/runs/r{number}", "p", None, None, {})
            (library / f"p{number}.js").write_text("export async function process() {}")


def dashboard(stage):
    stage.start("top", BABYSIT, "top", frame=Frame("", cols=120, rows=40))
    first, keys = seconds_until(lambda: "(1 of " in stage.screen("top")), []
    for row in range(2, 9):
        stage.tmux("send-keys", "-t", "=top:", "Down")
        keys.append(seconds_until(lambda row=row: f"({row} of " in stage.screen("top")))
    stage.tmux("kill-session", "-t", "=top")
    print(
        f"  top: first frame {1000 * first:.0f} ms, a key {1000 * statistics.median(keys):.0f} ms"
    )


def main():
    with private_stage() as stage:
        (screen := Path.home() / "screen").write_text(DONE.text)
        others = [BABYSIT, "classify", screen], ["sh", PLUGIN / "hooks/run.sh", "stop"]
        for first, last in ((0, 8), (8, 200)):
            fill(stage, first, last)
            print(f"{last} workers, runs and processes")
            commands = [*COMMANDS, *others]
            bare, *taken = medians([sys.executable, "-c", "pass"], *commands, runs=3)
            for command, ours in zip(commands, taken, strict=True):
                line = " ".join(Path(word).name for word in command)
                print(f"  {line:<40} {ours:5.0f} ms  {ours / bare:5.1f}× a bare interpreter")
            dashboard(stage)


if __name__ == "__main__":
    main()
