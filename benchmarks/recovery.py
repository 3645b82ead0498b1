"""The commands that mend things, each doing its whole job, on small and large inputs."""

import json
import os
import statistics
import subprocess
import time
from pathlib import Path

import psutil

from benchmarks.soak import races
from benchmarks.timing import private_stage
from monitor.orchestration.drive import worktrees
from tests.support.command import BABYSIT, snapshot
from tests.support.runs import BABYSITTER, begin
from tests.support.stage import eventually

ROUNDS = 3


class Times(dict):
    def of(self, what, work):
        began = time.perf_counter()
        done = work()
        self.setdefault(what, []).append(1000 * (time.perf_counter() - began))
        return done

    def command(self, program, name, *words):
        line = [program, name, *words]
        self.of(name, lambda: subprocess.run(line, capture_output=True, check=True))

    def show(self, heading):
        print(f"{heading}: ", end="")
        print(", ".join(f"{what} {statistics.median(ms):.0f} ms" for what, ms in self.items()))


def worker(stage, megabytes):
    name, times = f"w{megabytes}", Times()
    (folder := Path.home() / name).mkdir()
    pid = stage.start(name, "sh", "-c", "~/claude; exec bash --norc", folder=folder).split()[2]
    eventually((folder / "got").exists)
    (status,) = Path.home().glob(f".claude/sessions/{psutil.Process(int(pid)).children()[0].pid}.*")
    project = next(Path.home().glob(f".claude/projects/*{name}"))
    filler = json.dumps({"type": "user", "message": {"content": "x" * 9950}})
    transcript = project / f"{json.loads(status.read_text())['sessionId']}.jsonl"
    transcript.write_text(f"{filler}\n" * 100 * megabytes)
    for number in range(ROUNDS):
        times.command(BABYSIT, "send", "-s", name, f"ask r{number}")
        dialog = eventually(lambda: snapshot(name)[name]["dialog"])
        times.command(BABYSIT, "answer", name, "yes", f"--dialog={dialog['id']}")
        subprocess.run([BABYSIT, "wait", name], capture_output=True, check=True)
        for command in ("read", "mute", "unmute"):
            times.command(BABYSIT, command, name)
        psutil.Process(int(pid)).children()[0].kill()
        eventually(lambda: snapshot(name)[name]["state"] == "DEAD")
        times.command(BABYSIT, "restart", "-s", name)
    times.show(f"A worker with a transcript of {megabytes} MB")


def run_of(steps):
    run = begin(f"""
        await ctx.parallel.map(range({steps}), lambda n: ctx.task(sh, {{"command": f": {{n}}"}}))
        await ctx.task(ask)
    """)
    run("run:drive", "--no-wait", code=3)
    times = Times()
    for _ in range(ROUNDS):
        for command in ("run:cancel", "run:retry", "run:iterate", "run:events"):
            times.command(BABYSITTER, command, run.folder)
    times.show(f"A run of {steps:,} tasks")


def repository_of(files):
    (project := Path.home() / f"repo{files}").mkdir()
    for number in range(files):
        (project / str(number % 100)).mkdir(exist_ok=True)
        (project / f"{number % 100}/{number}.py").write_text(f"total = {number}\n")
    start = "git init -q; git add .; git -c user.name=a -c user.email=a@b commit -qm Start"
    subprocess.run(start, shell=True, cwd=project, check=True)
    times = Times()
    for name in map(str, range(ROUNDS)):
        tree = times.of("make", lambda name=name: worktrees.make(project, name, Path.home()))
        Path(tree.folder, "0/0.py").write_text(name)
        times.of("merge", lambda tree=tree: worktrees.merge(tree, Path.home()))
        times.of("remove", lambda tree=tree: worktrees.tidy(tree, merged=True))
    place = f"--state-dir={project}-state"
    times.command(BABYSITTER, "process-library:clone", f"--repo=file://{project}", place)
    times.command(BABYSITTER, "process-library:update", place)
    times.show(f"A worktree, and a library, of {files:,} files")


def main():
    with private_stage() as stage:
        os.chdir(Path.home())
        (config := Path(".config/babysit/config.yaml")).parent.mkdir(parents=True)
        config.write_text("notify: {desktop: false}")
        races.install()
        for megabytes in (0, 500):
            worker(stage, megabytes)
        for steps in (10, 1000):
            run_of(steps)
        for files in (100, 10_000):
            repository_of(files)


if __name__ == "__main__":
    main()
