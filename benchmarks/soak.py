"""`python -m benchmarks.soak [MINUTES [SEED [WAKE]]]`: watches under abuse, against its own record.

100 scripted workers change state, die, respawn, resize and enter copy mode. Three watches overlap
with cron passes; all but the first are killed at random. tmux is restarted half way.
WAKE is the setting `wake_on_output`: true or false.
"""

import json
import random
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import median

import psutil

from benchmarks.timing import private_stage
from tests.support.command import BABYSIT
from tests.support.frames import DONE, ERRORED, IDLE, PERMISSION, TRUST_ON_NO, WORKING
from tests.support.stage import DOWN, ENTER

WORKERS, DWELL = 100, 25
CONFIG = """
after: {blocked: 3s, idle: 2h, stalled: 2h, hung: 2h}
repeat: {enter: 10s, notify: 2h}
notify: {desktop: false, channels: [{command: cat >> ~/alerts}]}
"""


class Scripted:
    """Works, does one other thing for a while, and works again."""

    def __init__(self, soak, name):
        self.soak, self.name, self.pane, self.frame = soak, name, None, None
        self.due = time.monotonic() + soak.chance.uniform(DWELL, 2 * DWELL)
        self.spawn(WORKING)

    def spawn(self, frame):
        # The trust frame is small, and a pane of its size would garble the frames that follow.
        first = IDLE if frame is TRUST_ON_NO else frame
        self.pane, self.frame = self.soak.stage.show(self.name, first), frame
        self.soak.keys.append((self.name, self.pane, DOWN + ENTER if frame is TRUST_ON_NO else b""))
        if frame is TRUST_ON_NO:
            self.pane.act_out_trust_dialog()

    def step(self):
        soak, chance = self.soak, self.soak.chance
        self.due = time.monotonic() + chance.uniform(DWELL, 2 * DWELL)
        if self.pane is None:
            self.spawn(chance.choice((WORKING, TRUST_ON_NO)))
            return "respawn"
        if self.frame is not WORKING:
            self.pane.paint(frame := WORKING)
        elif (dice := chance.random()) < 0.2:
            soak.stage.tmux("kill-pane", "-t", self.pane.id)
            soak.expected[self.name, "DEAD"] += 1
            self.pane = None
            return "death"
        else:
            frame, state = (
                (PERMISSION, "TUI-BLOCKED")
                if dice < 0.5
                else (ERRORED, "ERRORED")
                if dice < 0.75
                else (DONE, None)
            )
            self.pane.paint(frame)
            soak.expected[self.name, state] += bool(state)
        self.frame = frame
        return "change"

    def disturb(self):
        tmux, chance = self.soak.stage.tmux, self.soak.chance
        if self.pane is None or self.frame is TRUST_ON_NO:
            return "nothing"
        if chance.random() < 0.5:
            tmux(
                "resize-window",
                "-t",
                self.pane.id,
                "-x",
                self.frame.cols + chance.randrange(40),
                "-y",
                50,
            )
            self.pane.paint(self.frame)
            return "resize"
        tmux("copy-mode", *chance.choice(((), ("-q",))), "-t", self.pane.id)
        return "copy mode"


class Soak:
    def __init__(self, stage, seed):
        self.stage, self.chance = stage, random.Random(seed)
        self.expected, self.done, self.keys, self.usage = Counter(), Counter(), [], []
        self.workers = [Scripted(self, f"ao-{number}") for number in range(WORKERS)]
        self.watches = [self.start("--keep-watching") for _ in range(3)]
        self.cron = self.start("--once")

    def start(self, mode):
        with Path(Path.home(), "log").open("a") as log:
            command = [BABYSIT, "watch-all", mode, "--forever"]
            return psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def run(self, seconds, *, calm=False):
        end, chance = time.monotonic() + seconds, self.chance
        while time.monotonic() < end:
            time.sleep(1)
            first = self.watches[0]
            self.usage.append((first.memory_info().rss >> 20, first.num_fds()))
            if self.cron.poll() is not None and chance.random() < 0.2:
                self.cron = self.start("--once")
            if calm:
                continue
            self.done.update(w.step() for w in self.workers if w.due < time.monotonic())
            self.done[chance.choice(self.workers).disturb()] += 1
            if self.cron.poll() is None and chance.random() < 0.15:
                self.kill(self.cron, "cron kill")
            if chance.random() < 0.02:
                self.kill(self.watches.pop(chance.choice((1, 2))), "watch kill")
                self.watches.append(self.start("--keep-watching"))

    def kill(self, process, what):
        process.kill()
        process.wait()
        self.done[what] += 1

    def restart_tmux(self):
        self.stage.close()
        self.expected["tmux", "DEAD"] += 1
        self.run(8, calm=True)
        self.workers = [Scripted(self, worker.name) for worker in self.workers]

    def quarters(self):
        """The first watch's greatest size, and its usual count of descriptors."""
        size = len(self.usage) // 4
        for at in range(4):
            megabytes, descriptors = zip(*self.usage[at * size : (at + 1) * size], strict=True)
            yield max(megabytes), median(descriptors)

    def judge(self):
        alerts = [json.loads(line) for line in Path(Path.home(), "alerts").read_text().splitlines()]
        # A watch that is killed as it answers a trust dialog rightly leads to an alert.
        cut_off = [alert for alert in alerts if "an answer was tried" in alert["message"]]
        got = Counter((a["session"], a["state"]) for a in alerts if a not in cut_off)
        faults = {
            "wrong keys": [
                (name, pane.typed) for name, pane, keys in self.keys if pane.typed != keys
            ],
            "missed alerts": list((self.expected - got).elements()),
            "extra alerts": list((got - self.expected).elements()),
            "tracebacks": [
                line
                for line in Path(Path.home(), "log").read_text().splitlines()
                if "Traceback" in line
            ],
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
            if (alert["session"], alert["state"]) in faults["extra alerts"][:5]:
                print(alert)
        return any(faults.values())


def main(minutes=20, seed=9, wake="true"):
    with private_stage() as stage:
        (config := Path(Path.home(), ".config/babysit/config.yaml")).parent.mkdir(parents=True)
        config.write_text(f"{CONFIG}wake_on_output: {wake}\n")
        soak = Soak(stage, int(seed))
        try:
            for half in (1, 2):
                soak.run(30 * float(minutes))
                soak.run(DWELL, calm=True)
                if half == 1:
                    soak.restart_tmux()
        finally:
            for process in (*soak.watches, soak.cron):
                if process.poll() is None:
                    process.terminate()
                process.wait()
        sys.exit(soak.judge())


if __name__ == "__main__":
    main(*sys.argv[1:])
