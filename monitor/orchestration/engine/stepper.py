"""Takes a run forward: replays its process, records what is new, and settles what is due."""

import os
import time

from monitor.orchestration import approvals
from monitor.orchestration.engine.loading import load
from monitor.orchestration.engine.process import Ending
from monitor.orchestration.engine.replay import Replay
from monitor.orchestration.hooks import Hooks
from monitor.orchestration.store import locate, places
from monitor.orchestration.store.ledger import BREAKPOINT, SLEEP, Effect
from monitor.orchestration.store.run import KEPT_OUTPUT, OUTPUT, Run
from monitor.orchestration.store.values import JsonObject
from monitor.orchestration.tasks import results
from monitor.orchestration.tasks.results import Result


class Engine:
    def __init__(self, run: Run, hooks: Hooks, *, execute: bool = True) -> None:
        self.run, self.hooks = run, hooks
        self.head = run.head  # the last event that the process has been shown
        self._basis = run.ledger.assigned, run.ledger.retried
        self._replay = Replay(run, execute=execute)
        self._stamps: dict[str, tuple[int, int, int] | None] = {}
        if run.process.get("entrypoint"):  # before it is read, so that no edit is missed
            entry = str(places.entry(run.folder, run.process))
            self._stamps[entry] = _stamp(entry)
        self._process = load(self._replay)
        self._note_sources()

    def is_outdated(self) -> bool:
        """Whether a replay from the start could differ from the process as it is loaded."""
        return self._has_lost_its_basis() or any(
            _stamp(path) != stamp for path, stamp in self._stamps.items()
        )

    def close(self) -> None:
        self._process.close()

    def preview(self) -> tuple[Ending | None, list[JsonObject]]:
        """How `advance` would begin: the ending or the new effects. Nothing is written."""
        ending = self._process.advance()
        self._note_sources()
        self._replay.verify()
        return ending, self._replay.planned()

    def advance(self) -> None:
        """Until the process has ended, or waits for something that cannot be settled at once."""
        run = self.run
        try:
            with run.locked():
                if self._has_lost_its_basis():
                    return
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

    def _has_lost_its_basis(self) -> bool:
        return self._basis != (self.run.ledger.assigned, self.run.ledger.retried)

    def _note_sources(self) -> None:
        for path in self._process.sources():
            if path not in self._stamps:
                self._stamps[path] = _stamp(path)

    def _settle(self) -> bool:
        """Resolve due sleeps, and breakpoints that need no person. Returns whether any were."""
        run, before = self.run, self.run.head
        for effect in list(run.ledger.pending.values()):
            if effect.kind == SLEEP and run.wake_time(effect) <= time.time():
                results.commit(run, effect, Result("ok"))
            elif effect.kind == BREAKPOINT and (answer := self._approval(effect)):
                results.commit(run, effect, Result("ok", answer))
        return run.head is not before

    def _approval(self, effect: Effect) -> JsonObject | None:
        everything = self.run.meta.get("approveAll") is True
        if not everything and self.run.meta.get("nonInteractive") is not True:
            return None
        verdict = approvals.verdict_for(self.run.definition(effect))
        if verdict["recommended"]:
            why, who = verdict["reason"], verdict["matchedRule"]
        elif everything and not approvals.reserves(verdict):
            why, who = "The run was created with --approve-all.", "approve-all"
        else:
            return None
        return {"approved": True, "response": why, "respondedBy": who}

    def _end(self, ending: Ending) -> None:
        left = {"abandoned": True} if self.run.ledger.pending else {}  # the losers of a race
        if ending.error:
            self.run.append("RUN_FAILED", {"error": ending.error})
        elif ending.halted:
            self.run.append("RUN_HALTED", ending.halted | left)
        else:
            sha = self.run.store(KEPT_OUTPUT, ending.output)
            self.run.store(OUTPUT, ending.output)
            self.run.append("RUN_COMPLETED", {"outputRef": OUTPUT, "outputSha256": sha} | left)


def _stamp(path: str) -> tuple[int, int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (this is done at every step)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
