"""Makes fixtures/ci by running the real tools, which must be on PATH, on cases.yaml.

Arguments name the cases to run. Maven and Gradle take JUnit from Debian's packages.

Each log is laid out as `gh run view --log-failed` prints one, with a runner's paths.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from tests.support.frames import ROOT

LOGS = ROOT / "fixtures/ci"
CASES = yaml.safe_load(Path(__file__).with_name("cases.yaml").read_bytes())
WORKSPACE = "/home/runner/work/shop/shop"
PYTHON = "/opt/hostedtoolcache/Python/3.11/x64"


def as_gh_prints(output, job="ci", step="Run"):
    return "".join(
        f"{job}\t{step}\t2027-01-02T10:00:00.0000000Z {line}\n" for line in output.split("\n")
    )


def log_of(command, files):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text)
        done = subprocess.run(
            command,
            shell=True,
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=os.environ | {"CI": "true"},
        )
    assert done.returncode not in (0, 127), (command, done.stdout)
    output = done.stdout.replace(folder, WORKSPACE)
    output = output.replace(sys.prefix, PYTHON).replace(sys.base_prefix, PYTHON)
    output = re.sub(
        r"(?:\.\./)+(?=opt/hostedtoolcache)|(?:\.\./)*\.\.(?=/opt/hostedtoolcache)", "/", output
    )
    output = re.sub(r"[\w./-]*/node_modules/", f"{WORKSPACE}/node_modules/", output)
    output = output.replace(str(Path.home()), "/home/runner")
    output = re.sub(r"/tmp/cc\w+\.o", "cart.o", output)
    ending = f"##[error]Process completed with exit code {done.returncode}."
    return as_gh_prints(f"##[group]Run {command}\n{command}\n##[endgroup]\n{output}{ending}")


if __name__ == "__main__":
    for name in sys.argv[1:] or CASES:
        case = CASES[name]
        for number, command in enumerate(case["run"], 1):
            (LOGS / f"{name}-{number}.log").write_text(log_of(command, case["files"]))
