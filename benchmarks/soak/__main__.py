"""`python -m benchmarks.soak [MINUTES [SEED [WAKE]]]`: watches under abuse, against its own record.

docs/performance.md says what is done to them. WAKE is the setting `wake_on_output`.
"""

import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import psutil

from benchmarks.soak import races
from benchmarks.soak.workers import DWELL, Scripted
from benchmarks.timing import private_stage
from tests.support.command import BABYSIT

WORKERS, SESSIONS, RACERS = 100, 80, 2
ALL_DIE_IN = 0.2  # of the run, so that one watch then lives long enough to show a leak
CONFIG = """
after: {blocked: 3s, idle: 2h, stalled: 2h, hung: 2h}
repeat: {enter: 10s, notify: 2h}
notify: {desktop: false, channels: [{command: test ! -e ~/channel-down && cat >> ~/alerts}]}
"""
# It fails once for each time that its file is made.
FAILING_TMUX = """#!/bin/sh
[ -e ~/tmux-fails ] && rm ~/tmux-fails 2>/dev/null && { echo 'out of memory' >&2; exit 1; }
exec %s "$@"
"""


class Soak:
    def __init__(self, stage, seed, seconds):
        self.stage, self.chance, home = stage, random.Random(seed), Path.home()
        self.expected, self.done, self.keys, self.usage = Counter(), Counter(), [], []
        self.lost_races, self.racers, self.racing = [], [], False
        self.all_die_until = time.monotonic() + ALL_DIE_IN * seconds
        (home / "alerts").touch()
        (home / "bin").mkdir()
        (home / "bin/tmux").write_text(FAILING_TMUX % shutil.which("tmux"))
        (home / "bin/tmux").chmod(0o700)
        races.install()
        self.fill()
        self.watches = [self.start("--keep-watching") for _ in range(3)]
        self.cron = self.start("--once")

    def fill(self):
        self.workers = []
        for number in range(WORKERS):
            self.workers.append(Scripted(self, f"ao-{number % SESSIONS}"))

    def start(self, mode):
        variables = os.environ | {"PATH": f"{Path.home()}/bin:{os.environ['PATH']}"}
        with Path(Path.home(), "log").open("a") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            return psutil.Popen([BABYSIT, "watch-all", mode, "--forever"], env=variables, **streams)

    def alerts(self):
        return [json.loads(line) for line in Path(Path.home(), "alerts").read_text().splitlines()]

    def half(self, seconds):
        def race(name):
            self.racers.append(racer := races.Racer(self, name))
            while self.racing:
                racer.round()

        self.racing, names = True, [f"ao-race{len(self.racers) + n}" for n in range(RACERS)]
        with ThreadPoolExecutor() as pool:
            racing = [pool.submit(race, name) for name in names]
            try:
                self.run(seconds)
            finally:
                self.racing = False
            self.run(DWELL, calm=True)
            while not all(each.done() for each in racing) or self.has_alerts_waiting():
                self.run(5, calm=True)
        self.lost_races += [repr(each.exception()) for each in racing if each.exception()]

    def has_alerts_waiting(self):
        return any(Path.home().glob(".local/state/babysit/outbox/*/[0-9]*.json"))

    def run(self, seconds, *, calm=False):
        end, chance = time.monotonic() + seconds, self.chance
        while time.monotonic() < end:
            time.sleep(1)
            first = self.watches[0]
            self.usage.append((first.memory_info().rss >> 20, first.num_fds()))
            if self.cron.poll() is not None and chance.random() < 0.2:
                self.cron = self.start("--once")
            if calm:
                Path(Path.home(), "channel-down").unlink(missing_ok=True)
                continue
            self.done.update(w.step() for w in self.workers if w.due < time.monotonic())
            self.done[chance.choice(self.workers).disturb()] += 1
            self.kill_something()
            self.break_something()

    def kill_something(self):
        chance = self.chance
        if self.cron.poll() is None and chance.random() < 0.15:
            self.kill(self.cron)
            self.done["cron kill"] += 1
        if chance.random() < 0.02:
            self.kill(self.watches.pop(chance.choice((1, 2))))
            self.watches.append(self.start("--keep-watching"))
            self.done["watch kill"] += 1
        if time.monotonic() < self.all_die_until and chance.random() < 0.03:
            self.kill(*self.watches, self.cron)
            time.sleep(chance.uniform(1, 6))
            self.watches, self.usage = [self.start("--keep-watching") for _ in range(3)], []
            self.done["every watch killed"] += 1

    def break_something(self):
        chance, down = self.chance, Path(Path.home(), "channel-down")
        if chance.random() < 0.2:
            Path(Path.home(), "tmux-fails").touch()
            self.done["failed tmux call"] += 1
        if chance.random() < 0.01:
            server = int(self.stage.tmux("display", "-p", "#{pid}"))
            os.kill(server, signal.SIGSTOP)
            time.sleep(1.5)
            os.kill(server, signal.SIGCONT)
            self.done["frozen tmux"] += 1
        if down.exists() and chance.random() < 0.08:
            down.unlink()
        elif chance.random() < 0.01:
            down.touch()
            self.done["channel down"] += 1

    def kill(self, *processes):
        for process in (each for each in processes if each.poll() is None):
            process.kill()
            process.wait()

    def restart_tmux(self):
        self.stage.close()
        self.expected["tmux", "DEAD"] += 1
        self.run(8, calm=True)
        self.fill()

    def quarters(self):
        """The first watch's greatest size, and its usual count of descriptors."""
        size = len(self.usage) // 4
        for at in range(4):
            megabytes, descriptors = zip(*self.usage[at * size : (at + 1) * size], strict=True)
            yield max(megabytes), median(descriptors)

    def judge(self):
        def subject(alert):
            return re.split("[:.]", alert["name"])[0], alert["state"]

        # A kill or a failed call in the middle of a trust answer rightly leads to an alert.
        alerts = self.alerts()
        cut_off = [alert for alert in alerts if "trust dialog was not answered" in alert["message"]]
        got = Counter(subject(alert) for alert in alerts if alert not in cut_off)
        logs = "".join(Path(Path.home(), name).read_text() for name in ("log", "races"))
        wrong = [(name, pane.typed) for name, pane, keys in self.keys if pane.typed != keys]
        faults = {
            "wrong keys": wrong + [line for racer in self.racers for line in racer.strays()],
            "missed alerts": list((self.expected - got).elements()),
            "extra alerts": list((got - self.expected).elements()),
            "races that went wrong": self.lost_races,
            "tracebacks": re.findall(r"Traceback.*|.*[Ii]nternal error.*", logs),
        }
        print(f"{dict(self.done)}\n{self.expected.total()} alerts were due;", end=" ")
        print(f"{sum(bool(keys) for *_, keys in self.keys)} trust dialogs, {len(cut_off)} cut off")
        _, early, _, late = quarters = list(self.quarters())  # caches fill in the first
        for number, (megabytes, descriptors) in enumerate(quarters, 1):
            print(f"quarter {number}: {megabytes} MB, {descriptors:.0f} descriptors")
        faults["leaks"] = ["memory"] * (late[0] > early[0] + 2) + ["files"] * (late[1] > early[1])
        for what, found in faults.items():
            print(f"{what}: {len(found)} {found[:20] or ''}")
        for alert in alerts:
            if subject(alert) in faults["extra alerts"][:5]:
                print(alert)
        return any(faults.values())


def main(minutes=30, seed=9, wake="true"):
    with private_stage() as stage:
        (config := Path(Path.home(), ".config/babysit/config.yaml")).parent.mkdir(parents=True)
        config.write_text(f"{CONFIG}wake_on_output: {wake}\n")
        soak = Soak(stage, int(seed), 60 * float(minutes))
        try:
            soak.half(30 * float(minutes))
            soak.restart_tmux()
            soak.half(30 * float(minutes))
        finally:
            for process in (*soak.watches, soak.cron):
                if process.poll() is None:
                    process.terminate()
                process.wait()
        if failed := soak.judge():
            kept = tempfile.mkdtemp(prefix="soak")
            for name in ("log", "races", "alerts"):
                shutil.copy(Path.home() / name, kept)
            print(f"Its logs are in {kept}.")
        sys.exit(failed)


if __name__ == "__main__":
    main(*sys.argv[1:])
