"""The commands that have no peer, on small and large inputs, beside a bare interpreter."""

import os
import shlex
import statistics
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from benchmarks.timing import medians, private_stage, seconds_until
from monitor.claude.marketplace import PLUGIN
from monitor.history.database import Database, HistoryEntry
from monitor.orchestration.store import locate
from tests.support.command import BABYSIT, babysit
from tests.support.frames import DONE, WORKING, Frame
from tests.support.runs import BABYSITTER

# They take turns in this order, so a wrapped command is started, used, ended and pruned each round.
BABYSIT_LINES = """
--help
snapshot --format tmux
explain ao-0
classify screen
record ao-0
status -s ao-0
log -s ao-0
wait ao-0 --until WORKING
watch ao-0 --once
watch-all --once
pr fix/cart --once
driver --log ci.log --check test
-q -- true
jump
alerts WATCH
history
history --json
doctor
-d --id ci -- cat
send -s ci hello
restart -s ci
list
kill -s ci
prune
install-skill
config zsh
complete watch ao-
upgrade --dry-run
"""
BABYSITTER_LINES = """
run:list
run:assign-process r1 --entry tdd --force
breakpoint:approve-rule confirm.*
breakpoint:list-rules
breakpoint:should-auto-approve confirm.ship
breakpoint:remove-rule rule-0
breakpoint:history
process-library:use .claude
process-library:active
process-library:list
harness:install-plugin claude-code --dry-run
session:bind r0 --session-id s1
"""
STOP_HOOK = f"""echo '{{"session_id": "s1"}}' | sh {shlex.quote(str(PLUGIN))}/hooks/run.sh stop"""
COMMANDS = {
    f"{program.name} {line}": [program, *line.split()]
    for program, lines in ((BABYSIT, BABYSIT_LINES), (BABYSITTER, BABYSITTER_LINES))
    for line in lines.strip().splitlines()
} | {"the Stop hook": ["sh", "-c", STOP_HOOK]}


def fill(stage, first, last):
    """For each number: a worker, 100 entries of history, a run, a process and 1,000 log lines."""
    now, library = time.time(), Path.home() / ".claude/skills/a/process"
    library.mkdir(parents=True, exist_ok=True)
    passing = "test\tRun\t2027-01-01T00:00:00.0Z tests/test_cart.py::test_total PASSED\n"
    failing = "test\tRun\t2027-01-01T00:00:00.0Z cart.py:1: error: Name is not defined\n"
    Path("ci.log").write_text(passing * 1000 * last + failing)
    with closing(Database(stage.socket, 5)) as store:
        for number in range(first, last):
            stage.show(name := f"ao-{number}", WORKING)
            entries = [
                HistoryEntry(now - 200 * n, name, "state", ("IDLE", "WORKING")[n % 2], None, "")
                for n in range(100, 0, -1)
            ]
            store.add(entries, [name], now - 20_000, 0)
            store.add((), [name], now, 30_000)
            locate.create(Path.home() / f".a5c/runs/r{number}", "p", None, None, {})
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


def attaching(stage):
    babysit("-d", "--id", "shown", "--", "sh", "-c", "echo compiling; cat")
    stage.start("attach", BABYSIT, "attach", "-s", "shown")
    taken = seconds_until(lambda: "compiling" in stage.screen("attach"))
    babysit("kill", "-s", "shown")
    print(f"attach: first output {1000 * taken:.0f} ms")


def main():
    with private_stage() as stage:
        os.chdir(Path.home())
        os.environ["PATH"] = f"{BABYSIT.parent}:{os.environ['PATH']}"
        Path("screen").write_text(DONE.text)
        subprocess.run(["git", "init", "-qb", "fix/cart", "shop"], check=True)
        stage.show("cart", WORKING, folder=Path.home() / "shop")
        attaching(stage)
        for first, last in ((0, 8), (8, 200)):
            fill(stage, first, last)
            print(f"{last} workers, runs and processes; a CI log of {1000 * last:,} lines")
            watch = babysit("watch-all", "--detach", "--max-min=0").stdout.split()[-1]
            commands = [[watch if w == "WATCH" else w for w in c] for c in COMMANDS.values()]
            bare, *taken = medians([sys.executable, "-c", "pass"], *commands, runs=3)
            for line, ours in zip(COMMANDS, taken, strict=True):
                print(f"  {line:<58} {ours:5.0f} ms  {ours / bare:5.1f}× a bare interpreter")
            dashboard(stage)


if __name__ == "__main__":
    main()
