"""Stages labelled screens as live panes, and prints how many `babysit snapshot` gets right.

Usage: python -m benchmarks.accuracy [FOLDER]
"""

import sys
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.timing import private_stage
from tests.support.command import snapshot
from tests.support.frames import SCREENS, frames


def main(folder=SCREENS):
    staged = {f"ao-{n}": frame for n, frame in enumerate(frames(Path(folder))) if frame.still}
    with private_stage() as stage:
        for pane in [stage.show(name, frame, wait=False) for name, frame in staged.items()]:
            pane.wait_until_started()
        time.sleep(1)
        workers = snapshot()
    versions, marks = defaultdict(set), defaultdict(list)
    for name, frame in staged.items():
        worker = workers[name]
        read = worker["state"], worker["reason"] == "trust"
        versions[frame.agent].add(frame.version)
        marks[frame.agent].append(read == (frame.state, frame.reason == "trust"))
        if not marks[frame.agent][-1]:
            print(f"{frame.id}: {worker['state']}, labelled {frame.state}", file=sys.stderr)
    print("| Agent | Versions | Right |\n|---|---|---|")
    for agent, right in marks.items():
        ordered = sorted(versions[agent], key=lambda v: [part.zfill(6) for part in v.split(".")])
        print(f"| {agent} | {', '.join(ordered)} | {sum(right)} of {len(right)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
