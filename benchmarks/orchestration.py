"""Each `babysitter` command beside the JavaScript SDK's, on short and long runs."""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.timing import medians, private_stage, report
from monitor.orchestration.store.run import Run
from monitor.orchestration.tasks import results
from tests.support.runs import BABYSITTER, SDK, Flow

ROUNDS = 5
PROCESSES = {
    "main.py": """
from monitor.orchestration import define_task
ask = define_task("ask")(lambda args, task: {"kind": "agent", "agent": {"prompt": "Do it."}})
async def process(inputs, ctx):
    await ctx.parallel.map(range(inputs["first"]), lambda n: ctx.task(ask, {"n": n}))
    for n in range(100):
        await ctx.task(ask, {"n": n})
""",
    "main.mjs": """
import { defineTask } from '@a5c-ai/babysitter-sdk';
const ask = defineTask('ask', () => ({ kind: 'agent', agent: { prompt: 'Do it.' } }));
export async function process(inputs, ctx) {
  await ctx.parallel.map([...Array(inputs.first).keys()], (n) => ctx.task(ask, { n }));
  for (let n = 0; n < 100; n++) await ctx.task(ask, { n });
}
""",
}
STEPS = {
    "steps.py": """
from monitor.orchestration import define_task
step = define_task("step")(lambda args, task: {"kind": "shell", "shell": {"command": "true"}})
async def process(inputs, ctx):
    for n in range(inputs["steps"]):
        await ctx.task(step, {"n": n})
""",
    "steps.mjs": """
import { defineTask } from '@a5c-ai/babysitter-sdk';
const step = defineTask('step', () => ({ kind: 'shell', shell: { command: 'true' } }));
export async function process(inputs, ctx) {
  for (let n = 0; n < inputs.steps; n++) await ctx.task(step, { n });
  return {};
}
""",
}


def timed(*command):
    began = time.perf_counter()
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    subprocess.run(command, check=True, **quiet)
    return 1000 * (time.perf_counter() - began)


def long_run(events):
    """Two equal runs, one for each tool. Ours makes both: the SDK would take half an hour."""
    Path("inputs.json").write_text(f'{{"first": {events // 2 - 1}}}')
    for entry in PROCESSES:
        flow = Flow.create("--process-id", "bench", "--entry", "main.py", "--inputs", "inputs.json")
        flow("run:iterate")
        run = Run(flow.folder, whole=False)
        with run.locked():
            for effect in list(run.ledger.pending.values()):
                results.commit(run, effect, results.Result("ok", {"done": True}))
        meta = flow.folder / "run.json"
        meta.write_text(meta.read_text().replace("main.py", entry))
        yield flow.folder


def one_round(tool, folder, entry):
    taken = {"run:iterate": timed(tool, "run:iterate", folder, "--json")}
    (effect,) = Run(folder, whole=True).ledger.pending
    value = "--status", "ok", "--value", Path("inputs.json").resolve()
    for command, *words in (
        ("run:status", folder),
        ("run:events", folder),
        ("task:list", folder),
        ("task:show", folder, effect),
        ("run:rebuild-state", folder),
        ("task:post", folder, effect, *value),
        ("run:create", "--process-id", "p", "--entry", f"{entry}#process"),
    ):
        taken[command] = timed(tool, command, *words, "--json")
    return taken


def sdk_loop(steps):
    """The SDK runs no task itself, so its caller runs each and posts the result."""
    began = time.perf_counter()
    Path("inputs.json").write_text(f'{{"steps": {steps}}}')
    words = "--process-id", "p", "--entry", "steps.mjs#process", "--inputs", "inputs.json"
    folder = sdk("run:create", *words)["runDir"]
    while (said := sdk("run:iterate", folder))["status"] != "completed":
        subprocess.run("true", shell=True, check=True)
        value = "--status", "ok", "--value", Path("inputs.json").resolve()
        sdk("task:post", folder, said["nextActions"][0]["effectId"], *value)
    return 1000 * (time.perf_counter() - began)


def sdk(*words):
    return json.loads(subprocess.check_output([SDK, *words, "--json"], stderr=subprocess.DEVNULL))


def driven(entry, steps):
    Path("inputs.json").write_text(f'{{"steps": {steps}}}')
    folder = Flow.create("--process-id", "p", "--entry", entry, "--inputs", "inputs.json").folder
    return timed(BABYSITTER, "run:drive", folder), folder


def driving():
    theirs = sdk_loop(100)
    for entry in STEPS:
        rounds = [[driven(entry, steps) for steps in (100, 1000)] for _ in range(ROUNDS)]
        (short, small), (long, large) = (sorted(r[i] for r in rounds)[ROUNDS // 2] for i in (0, 1))
        ratio = theirs / short
        report(
            f"run:drive {entry}, 100 steps",
            f"{short:.0f} vs {theirs:.0f} ms",
            f"{ratio:.0f}× faster",
            "≥ 20×",
            ratio >= 20,
        )
        ratio = long / short
        report("  1,000 steps against 100", f"{long:.0f} ms", f"{ratio:.1f}×", "≤ 12×", ratio <= 12)
    commands = [[BABYSITTER, "run:status", folder] for folder in (large, small)]
    ours, *others = medians(*commands, [sys.executable, "-c", "pass"])
    for what, base, most in zip(("100 steps", "a bare interpreter"), others, (1.3, 7), strict=True):
        figures, ratio = f"{ours:.0f} vs {base:.0f} ms", ours / base
        report(
            f"run:status at 1,000 steps, {what}",
            figures,
            f"{ratio:.2f}×",
            f"≤ {most}×",
            ratio <= most,
        )


def main():
    with private_stage():
        os.chdir(Path.home())
        Path("node_modules").symlink_to(SDK.parents[1])
        for name, text in (PROCESSES | STEPS).items():
            Path(name).write_text(text)
        driving()
        for events in (10, 1_000, 10_000):
            sides = list(zip((BABYSITTER, SDK), long_run(events), PROCESSES, strict=True))
            rounds = [[one_round(*side) for side in sides] for _ in range(ROUNDS)]
            for command in rounds[0][0]:
                ours, theirs = (statistics.median(r[i][command] for r in rounds) for i in (0, 1))
                if events < 10_000 or command in ("run:status", "task:post"):
                    target = 3 if events < 10_000 else 10
                    goal, met = f"≥ {target}×", theirs >= target * ours
                else:
                    goal, met = "≥ 2×", theirs >= 2 * ours
                figures, ratio = f"{ours:.0f} vs {theirs:.0f} ms", f"{theirs / ours:.1f}× faster"
                report(f"{command}, {events:,} events", figures, ratio, goal, met)


if __name__ == "__main__":
    main()
