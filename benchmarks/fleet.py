"""A default watch over 50 workers, and a snapshot and a watch over 1,000."""

import itertools
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.timing import medians, private_stage, report, seconds_until
from tests.support.command import BABYSIT, Running
from tests.support.frames import DONE, ERRORED, IDLE, IN_TOOL
from tests.support.stage import DOWN, ENTER


def worktree(number):
    """A worker's folder. The first is the repository."""
    first, git = Path.home() / "tree0", ["git", "-c", "user.name=a", "-c", "user.email=a@b"]
    if number == 0:
        subprocess.run([*git, "init", "-q", first], check=True)
        subprocess.run([*git, "commit", "-qm", "Start", "--allow-empty"], cwd=first, check=True)
    else:
        subprocess.run([*git, "worktree", "add", "-q", f"../tree{number}"], cwd=first, check=True)
    return Path.home() / f"tree{number}"


def share_of_a_core(watch, seconds):
    """In percent, with its tmux clients and git."""
    process = psutil.Process(watch.process.pid)
    before = sum(process.cpu_times()[:4])
    time.sleep(seconds)
    return 100 * (sum(process.cpu_times()[:4]) - before) / seconds


@contextmanager
def streaming(panes):
    stop = threading.Event()

    def stream():
        for count in itertools.count():
            for pane in panes:
                pane.paint(IN_TOOL.edited("24 tokens", f"{count} tokens"))
            if stop.wait(0.25):
                return

    with ThreadPoolExecutor() as pool:
        streamed = pool.submit(stream)
        try:
            yield
        finally:
            stop.set()
    streamed.result()


def fifty(stage, panes):
    with Running("watch-all", "--keep-watching") as watch:
        watch.expect("ao-49: ")
        time.sleep(3)
        used = share_of_a_core(watch, 20)
        report("watch of 50, quiet", f"{used:.1f}% of a core", "", "≤ 2%", used <= 2)
        with streaming(panes[:10]):
            used = share_of_a_core(watch, 20)
        report("watch of 50, ten streaming", f"{used:.1f}% of a core", "", "≤ 5%", used <= 5)
        taken = []
        for number in range(5):
            pane = stage.show(f"ao-new{number}", IDLE).act_out_trust_dialog()
            taken.append(seconds_until(lambda pane=pane: pane.typed == DOWN + ENTER))
        report(
            "  a trust dialog is cleared, at worst",
            f"{max(taken):.1f} s",
            "",
            "≤ 2 s",
            max(taken) <= 2,
        )
        watch.output = ""


def thousand(panes):
    with Running("watch-all", "--keep-watching") as watch:
        watch.expect("ao-999: ", 120)
        time.sleep(5)
        taken = []
        with streaming(panes[:100]):
            for number in range(500, 505):
                panes[number].paint(ERRORED)
                taken.append(seconds_until(lambda n=number: f"[NOTIFY] ao-{n}" in watch.output))
            used = share_of_a_core(watch, 10)
        size = psutil.Process(watch.process.pid).memory_info().rss >> 20
        report("watch of 1,000, a hundred streaming", f"{size} MB", "", "< 100 MB", size < 100)
        print(f"  {used:.0f}% of a core; an alert takes {max(taken):.1f} s at worst")
        watch.output = ""


def main():
    with private_stage() as stage:
        panes = []

        def grow(count):
            for number in range(len(panes), count):
                panes.append(stage.show(f"ao-{number}", DONE, folder=worktree(number), wait=False))
            panes[-1].wait_until_started()

        grow(50)
        fifty(stage, panes)
        grow(200)
        (small,) = medians([BABYSIT, "snapshot"], runs=3)
        grow(1000)
        (large,) = medians([BABYSIT, "snapshot"], runs=3)
        figures, ratio = f"{large:.0f} ms / {small:.0f} ms", large / small
        report("snapshot of 1,000 / 200 worktrees", figures, f"{ratio:.1f}×", "≤ 6×", ratio <= 6)
        thousand(panes)


if __name__ == "__main__":
    main()
