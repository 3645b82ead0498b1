"""Loads a run's process, or says why that run cannot go on here."""

import os
import re

from monitor.orchestration.engine.process import JAVASCRIPT, PYTHON, Process, load_failed
from monitor.orchestration.engine.replay import Replay
from monitor.orchestration.errors import RunError
from monitor.orchestration.store import places
from monitor.orchestration.store.run import BARE, LAYOUT, Run


def load(replay: Replay) -> Process:
    run = replay.run
    _check(run)
    try:
        os.chdir(run.workspace)
    except OSError as error:
        raise RunError(
            "WORKSPACE_MISSING",
            f"The run works in {run.workspace}: {error.strerror}. If that has moved, go there and "
            f"run `babysitter run:assign-process {run.id} --force --cwd . --entry PATH`.",
        ) from error
    path = places.entry(run.folder, run.process)
    export = run.process["entrypoint"].get("exportName") or "process"
    if path.suffix in PYTHON:
        from monitor.orchestration.engine.python import PythonProcess

        return PythonProcess(replay, path, export, run.inputs())
    if path.suffix in JAVASCRIPT:
        from monitor.orchestration.engine.node import NodeProcess

        return NodeProcess(replay, path, export, run.inputs())
    raise load_failed(f"{path} is neither Python nor JavaScript.")


def _check(run: Run) -> None:
    if (layout := run.meta.get("layoutVersion")) != LAYOUT:
        raise RunError("UNKNOWN_LAYOUT", f"{run.folder} has the layout {layout}, not {LAYOUT}.")
    if (run.process.get("entrypoint") or {}).get("importPath", BARE) == BARE:
        raise RunError("NO_PROCESS", f"{run.folder} has no process yet. Use run:assign-process.")
    version = run.meta.get("sdkVersion")
    if version and not all(re.match(r"S\d{6}", step) for step in run.ledger.by_step):
        raise RunError(
            "OTHER_SDK",
            f"Version {version} of @a5c-ai/babysitter-sdk began this run, and names its steps in "
            "another way. Finish the run with that version. The other commands work on it.",
        )
