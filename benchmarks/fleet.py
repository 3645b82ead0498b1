"""A default watch over 50 workers, and a snapshot and a watch over 1,000."""

import itertools
import statistics
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import psutil

from benchmarks.timing import medians, private_stage, report, seconds_until
from tests.support.command import BABYSIT, Running, babysit
from tests.support.frames import DONE, IDLE, IN_TOOL, PERMISSION
from tests.support.stage import DOWN, ENTER, Listener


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
def streaming(panes, every=0.25):
    stop = threading.Event()

    def stream():
        for count in itertools.count():
            for pane in panes:
                pane.write(IN_TOOL.edited("24 tokens", f"{count} tokens").painted())
            if stop.wait(every):
                return

    with ThreadPoolExecutor() as pool:
        streamed = pool.submit(stream)
        try:
            yield
        finally:
            stop.set()
    streamed.result()


def trust_dialogs(stage, prefix, median):
    """Half open in a pane that has just been made, and half in one that was there."""
    begun, cleared = [], []
    for number in range(12):
        pane = stage.show(name := f"ao-{prefix}{number}", IDLE)
        time.sleep(1.3 * (number % 2))
        shown = time.time()
        pane.act_out_trust_dialog()
        seconds_until(lambda pane=pane: pane.typed == DOWN + ENTER)
        cleared.append(time.time() - shown)
        begun.append(
            Path.home().joinpath(f".cache/babysit/{name}.last_enter").stat().st_mtime - shown
        )
        time.sleep(0.3)
    for what, taken, pause in (("taken up", begun, 0), ("cleared", cleared, 0.3)):
        usual, worst = statistics.median(taken), max(taken)
        met = usual <= median + pause and worst <= 0.3 + pause
        figures, target = (
            f"{usual:.2f} s, {worst:.2f} s",
            f"≤ {median + pause:.2f}, {0.3 + pause} s",
        )
        report(f"  trust {what}: median, worst", figures, "", target, met)


def permissions(watch, panes):
    taken = []
    for number, pane in panes:
        with streaming([pane]):
            time.sleep(1 + number % 7 / 10)
        pane.paint(PERMISSION)
        taken.append(seconds_until(lambda n=number: f"[NOTIFY] ao-{n}:" in watch.output))
    worst = max(taken)
    report("  an unseen permission is told, worst", f"{worst:.2f} s", "", "≤ 1.5 s", worst <= 1.5)


def steering(stage):
    agent, sends, waits = Listener(stage.show("listener")), [], []
    for _ in range(7):
        time.sleep(2.5)
        sends.append(seconds_until(lambda: babysit("send", "-s", "listener", "cart total")))
        with redirect_stdout(None), Running("wait", "listener") as waiter:
            with streaming([agent.pane], every=0.1):
                time.sleep(1)
            agent.pane.paint(DONE)
            waits.append(seconds_until(lambda waiter=waiter: waiter.process.poll() == 0))
    send, wait = statistics.median(sends), max(waits)
    report("send to an idle Claude Code", f"{1000 * send:.0f} ms", "", "≤ 320 ms", send <= 0.32)
    report("wait, after a marked end, worst", f"{wait:.2f} s", "", "≤ 0.3 s", wait <= 0.3)
    stage.tmux("kill-session", "-t", "=listener")


def fifty(stage, panes):
    with Running("watch-all", "--forever") as watch:
        watch.expect("ao-49: ")
        time.sleep(3)
        used = share_of_a_core(watch, 60)
        report("watch of 50, at rest", f"{used:.2f}% of a core", "", "≤ 0.5%", used <= 0.5)
        with streaming(panes[:10]):
            time.sleep(2)
            used = share_of_a_core(watch, 20)
        report("watch of 50, ten streaming", f"{used:.1f}% of a core", "", "≤ 3%", used <= 3)
        trust_dialogs(stage, "new", 0.15)
        permissions(watch, list(enumerate(panes))[20:27])
        watch.output = ""


def thousand(stage, panes):
    with Running("watch-all", "--forever") as watch:
        watch.expect("ao-999: ", 120)
        time.sleep(5)
        with streaming(panes[:100]):
            time.sleep(3)
            used = share_of_a_core(watch, 20)
            size = psutil.Process(watch.process.pid).memory_info().rss >> 20
            figures, met = f"{used:.1f}%, {size} MB", used <= 12 and size <= 56
            report("watch of 1,000, a hundred streaming", figures, "", "≤ 12%, 56 MB", met)
            trust_dialogs(stage, "late", 0.3)
        watch.output = ""


def main():
    with private_stage() as stage:
        panes = []

        def grow(count):
            for number in range(len(panes), count):
                panes.append(stage.show(f"ao-{number}", DONE, folder=worktree(number), wait=False))
            panes[-1].wait_until_started()

        (config := Path.home() / ".config/babysit/config.yaml").parent.mkdir(parents=True)
        config.write_text("notify: {desktop: false}")  # there is none here
        grow(50)
        fifty(stage, panes)
        steering(stage)
        grow(200)
        (small,) = medians([BABYSIT, "snapshot"], runs=3)
        grow(1000)
        (large,) = medians([BABYSIT, "snapshot"], runs=3)
        figures, ratio = f"{large:.0f} ms / {small:.0f} ms", large / small
        report("snapshot of 1,000 / 200 worktrees", figures, f"{ratio:.1f}×", "≤ 6×", ratio <= 6)
        thousand(stage, panes)


if __name__ == "__main__":
    main()
