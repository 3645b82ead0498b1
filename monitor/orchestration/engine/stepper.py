"""Takes a run forward: replays its process, records what is new, and settles what is due."""

import os
import time
from contextlib import suppress
from pathlib import Path

from monitor.orchestration import approvals
from monitor.orchestration.engine.process import JAVASCRIPT, PYTHON, Ending, Process, load_failed
from monitor.orchestration.engine.replay import Replay
from monitor.orchestration.errors import RunError
from monitor.orchestration.hooks import Hooks
from monitor.orchestration.store import locate
from monitor.orchestration.store.ledger import BREAKPOINT, SLEEP, Effect
from monitor.orchestration.store.run import BARE, KEPT_OUTPUT, LAYOUT, OUTPUT, Run
from monitor.orchestration.store.values import Json, JsonObject
from monitor.orchestration.tasks import results
from monitor.orchestration.tasks.results import Result


class Engine:
    def __init__(self, run: Run, hooks: Hooks) -> None:
        self.run, self.hooks = run, hooks
        point = run.process.get("entrypoint") or {}
        if run.meta.get("layoutVersion") != LAYOUT:
            raise RunError(
                "UNKNOWN_LAYOUT",
                f"{run.folder} has the layout {run.meta.get('layoutVersion')}, not {LAYOUT}.",
            )
        if point.get("importPath", BARE) == BARE:
            raise RunError(
                "NO_PROCESS", f"{run.folder} has no process yet. Use run:assign-process."
            )
        path = Path(run.folder, point["importPath"]).resolve()
        with suppress(OSError):
            os.chdir(run.workspace)
        self.head = run.head  # the last event that the process has been shown
        self._replay = Replay(run)
        self._wakes: dict[str, float] = {}
        self._process = _load(
            self._replay, path, point.get("exportName") or "process", run.inputs()
        )

    def preview(self) -> tuple[Ending | None, list[JsonObject]]:
        """How `advance` would begin: the ending or the new effects. Nothing is written."""
        ending = self._process.advance()
        self._replay.verify()
        return ending, self._replay.planned()

    def advance(self) -> None:
        """Until the process has ended, or waits for something that cannot be settled at once."""
        run = self.run
        try:
            with run.locked():
                locate.copy_assignment_to_meta(run)
                while not run.ledger.ending:
                    ending, _ = self.preview()
                    self._replay.commit()
                    if ending:
                        self._end(ending)
                    elif not self._settle():
                        break
                self.head = run.head
        finally:
            self.hooks.announce()

    def wake_time(self, effect: Effect) -> float:
        if effect.id not in self._wakes:
            self._wakes[effect.id] = self.run.wake_time(effect)
        return self._wakes[effect.id]

    def _settle(self) -> bool:
        """Resolve due sleeps, and breakpoints that a rule may approve. Returns whether any were."""
        run, before = self.run, self.run.head
        for effect in list(run.ledger.pending.values()):
            if effect.kind == SLEEP and self.wake_time(effect) <= time.time():
                results.commit(run, effect, Result("ok"))
            elif effect.kind == BREAKPOINT and run.meta.get("nonInteractive") is True:
                verdict = approvals.verdict_for(run.definition(effect))
                if verdict["recommended"]:
                    answer = {
                        "approved": True,
                        "response": verdict["reason"],
                        "respondedBy": verdict["matchedRule"],
                    }
                    results.commit(run, effect, Result("ok", answer))
        return run.head is not before

    def _end(self, ending: Ending) -> None:
        if ending.error:
            self.run.append("RUN_FAILED", {"error": ending.error})
            return
        sha = self.run.store(KEPT_OUTPUT, ending.output)
        self.run.store(OUTPUT, ending.output)
        self.run.append("RUN_COMPLETED", {"outputRef": OUTPUT, "outputSha256": sha})


def _load(replay: Replay, path: Path, export: str, inputs: Json) -> Process:
    if path.suffix in PYTHON:
        from monitor.orchestration.engine.python import PythonProcess

        return PythonProcess(replay, path, export, inputs)
    if path.suffix in JAVASCRIPT:
        from monitor.orchestration.engine.node import NodeProcess

        return NodeProcess(replay, path, export, inputs)
    raise load_failed(f"{path} is neither Python nor JavaScript.")
