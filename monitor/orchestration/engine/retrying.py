"""Works out what a retry of an ended run does again, by replaying the process as it now is."""

from collections.abc import Collection
from contextlib import closing

from monitor.orchestration.engine.definitions import Call
from monitor.orchestration.engine.loading import load
from monitor.orchestration.engine.process import Ending
from monitor.orchestration.engine.replay import ATTEMPT, OpenCall, Replay
from monitor.orchestration.engine.scopes import Scope
from monitor.orchestration.errors import RunError
from monitor.orchestration.store.ledger import BREAKPOINT, SLEEP, Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.store.values import JsonObject
from monitor.orchestration.tasks import results


class _Survey(Replay):
    """A replay that builds nothing, and in which the `withheld` steps are never answered."""

    def __init__(self, run: Run, withheld: set[str]) -> None:
        super().__init__(run, execute=False)
        self.withheld = set(withheld)
        self.reached: set[str] = set()  # effects
        self.positions: set[str] = set()
        self.failed: dict[str, str] = {}  # the step of each failure that the process was given
        self.handled: set[str] = set()  # the failures after which the journal has a further step
        with closing(load(self)) as process:
            self.ending: Ending | None = process.advance()
        if self.refused:
            raise self.refused

    def note_failure(self, asked: OpenCall) -> None:
        super().note_failure(asked)
        self.failed[asked.effect_id] = asked.step

    def _effect_for(self, scope: Scope, step: str, call: Call) -> str:
        effect = self.run.ledger.at(step)
        if effect is None or _first_attempt(step) in self.withheld:
            return ""
        if effect.status != "resolved_ok" and self._change(effect, call):  # it has been mended
            self.withheld.add(_first_attempt(step))
            return ""
        if id_ := super()._effect_for(scope, step, call):
            self.reached.add(id_)
            self.handled.update(scope.failures())
        return id_

    def _new_effect(self, step: str, call: Call) -> str:
        return ""

    def _known(self, position: str) -> JsonObject | None:
        self.positions.add(position)
        return super()._known(position)

    def _advice(self, effect: Effect) -> str:
        return f"Restore the code, or do it again with --redo {effect.id}."


def plan(run: Run, chosen: Collection[Effect]) -> JsonObject:
    """The data of a RUN_RETRIED event. Each `chosen` task is done again, and all after it."""
    ledger = run.ledger
    current = [ledger.effects[id_] for id_ in ledger.by_step.values()]
    causes = {_first_attempt(effect.step) for effect in _causes(run, current)}
    steps = {_first_attempt(effect.step) for effect in chosen}
    survey = _Survey(run, causes | steps)
    if last := {step for id_, step in survey.failed.items() if id_ not in survey.handled}:
        survey = _Survey(run, survey.withheld | last)
    if survey.ending and (survey.ending.error or survey.ending.halted) and not survey.withheld:
        final = max(current, key=lambda effect: effect.resolved_seq, default=None)
        if final is None or not _is_rejection(run, final):
            raise _still_fails(survey.ending, final)
        survey = _Survey(run, {final.step})
    unreached = [effect for effect in current if effect.id not in survey.reached]
    provisional = {
        effect.id
        for effect in (() if chosen else unreached)
        if effect.status == "resolved_ok" and effect.kind not in (BREAKPOINT, SLEEP)
    }
    return {
        "redo": [effect.id for effect in unreached if effect.id not in provisional],
        "provisional": sorted(provisional),
        "forgotten": sorted(ledger.notes.keys() - survey.positions),
    }


def _causes(run: Run, effects: list[Effect]) -> list[Effect]:
    """Those that a cancel cut off, and the latest whose error is the run's."""
    ending = run.ledger.ending.data if run.ledger.ending else {}
    said = str((ending.get("error") or {}).get("message"))
    errors = [(e, e.resolution.get("error") or {}) for e in effects if e.resolution]
    errors.sort(key=lambda pair: pair[0].resolved_seq)
    cut_off = [effect for effect, _ in errors if effect.unfinished]
    blamed = [effect for effect, error in errors if str(error.get("message") or "\0") in said]
    return cut_off + blamed[-1:]


def _is_rejection(run: Run, effect: Effect) -> bool:
    answer = results.outcome(run, effect) if effect.kind == BREAKPOINT else None
    return isinstance(answer, dict) and not answer["approved"]


def _still_fails(ending: Ending, final: Effect | None) -> RunError:
    error = ending.error or {"name": "Halted", "message": (ending.halted or {}).get("reason")}
    said = f"{error.get('name')}: {str(error.get('message')).rstrip('.')}"
    redo = (
        f", or do a finished task again, such as {final.label}: --redo {final.id}" if final else ""
    )
    return RunError(
        "STILL_FAILS",
        f"No task has failed, and the process ends as before ({said}). Mend it{redo}.",
    )


def _first_attempt(step: str) -> str:
    return step.partition(ATTEMPT)[0]
