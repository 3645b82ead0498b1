"""The wrapper beside `script` and a bare interpreter, and what its owner costs while idle."""

import sys
import time

import psutil

from benchmarks.timing import medians, private_stage, report
from monitor.wrapper import sessions
from tests.support.command import BABYSIT, babysit

LINE = b"x" * 99 + b"\n"


def throughput(home):
    (home / "lines").write_bytes(LINE * 500_000)
    cat = f"cat {home}/lines"
    for where, form in {"a terminal": "script -qec '{}' /dev/null", "a pipe": "{} | cat"}.items():
        ours, theirs = medians(
            ["sh", "-c", form.format(f"{BABYSIT} -q -- {cat}")],
            ["sh", "-c", form.format(f'script -qec "{cat}" {home}/typescript')],
            runs=7,
        )
        figures, ratio = f"{50_000 / ours:.0f} / {50_000 / theirs:.0f} MB/s", theirs / ours
        report(f"50 MB to {where} / script", figures, f"{ratio:.2f} of it", ">= 0.9", ratio >= 0.9)
        babysit("prune")


def queries(stage):
    stage.show("ao-1")  # with a server, each name is also checked against tmux's
    for id_, megabytes in (("1kB", 0), ("1GB", 1000)):
        babysit("--id", id_, "--", "seq", 250)
        with (sessions.root() / id_ / "output.log").open("ab") as log:
            log.writelines(LINE * 10_000 for _ in range(megabytes))
    commands = ("status -s 1kB", "log -s 1kB --tail 200", "log -s 1GB --tail 200")
    bare, *times = medians(
        [sys.executable, "-c", "pass"], *([BABYSIT, *c.split()] for c in commands), runs=40
    )
    for command, ours in zip(commands, times, strict=True):
        figures, ratio = f"{ours:.0f} ms / {bare:.1f} ms", ours / bare
        report(f"{command} / bare Python", figures, f"{ratio:.1f}x as long", "<= 6x", ratio <= 6)


def idle():
    babysit("-d", "--id", "idle", "--", "sleep", 60)
    owner = psutil.Process(sessions.load("idle").meta["babysit_pid"])
    both = [owner, *owner.children()]
    time.sleep(0.5)
    before = sum(process.num_ctx_switches().voluntary for process in both)
    time.sleep(5)
    wakeups = sum(process.num_ctx_switches().voluntary for process in both) - before
    size = (owner.memory_info().rss + both[1].memory_full_info().uss) / 1e6
    report(
        "idle owner and its keeper",
        f"{size:.0f} MB",
        f"{wakeups} wake-ups",
        "< 30 MB, 0",
        size < 30 and not wakeups,
    )
    babysit("kill")


if __name__ == "__main__":
    with private_stage() as stage:
        throughput(stage.folder)
        queries(stage)
        idle()
