"""Matches a process's calls with its journal, and collects what is new until it may be written."""

import time
from datetime import datetime
from typing import NoReturn

from monitor.orchestration.engine.definitions import Call, essence, sleep_call
from monitor.orchestration.engine.process import explain
from monitor.orchestration.engine.requests import new_effect
from monitor.orchestration.engine.scopes import Scope
from monitor.orchestration.errors import Refusal, RunError, TaskFailed
from monitor.orchestration.store.ledger import Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.store.values import Json, JsonObject, fingerprint, stamp
from monitor.orchestration.tasks import results, settings

ATTEMPT = "#"  # S000003#2 is that step's second attempt, and S000003#2-gap the sleep before it
_AS_FINISHED = {"answered": "as-finished"}


class OpenCall:
    """A call that the process awaits."""

    def __init__(self, scope: Scope, step: str, call: Call) -> None:
        self.scope, self.step, self.call = scope, step, call
        self.attempt, self.in_gap = 1, False
        self.effect_id = ""  # of that attempt or gap


class Replay:
    def __init__(self, run: Run, *, execute: bool) -> None:
        """With `execute`, a shell or node task that we could not run is refused."""
        self.run, self._execute = run, execute
        self.refused: RunError | None = None
        first = next(iter(run.ledger.effects.values()), None)
        # Otherwise its journal was made by answering each branch's calls in the order of asking.
        self.as_finished = first is None or _AS_FINISHED.items() <= first.request.items()
        self._reached: set[str] = set()  # of the binding effects
        self._new: list[tuple[str, JsonObject, JsonObject | None]] = []  # type, data, task.json
        self._readings: dict[str, int] = {}

    def refuse(self, code: str, message: str) -> NoReturn:
        """The refusal stands even if the process catches it."""
        self.refused = self.refused or RunError(
            code, f"{message} The run is unchanged, and can go on."
        )
        raise Refusal

    def request(self, scope: Scope, step: str, call: Call) -> OpenCall:
        asked = OpenCall(scope, step, call)
        asked.effect_id = self._effect_for(scope, step, call)
        return asked

    def settled(self, asked: OpenCall) -> Effect | None:
        """The effect that answers a call, once there is one. It requests any further attempt."""
        while (effect := self.run.ledger.effects.get(asked.effect_id)) and effect.resolution:
            step, call = f"{asked.step}{ATTEMPT}{asked.attempt + 1}", asked.call
            if not asked.in_gap and (gap := self._gap_after(effect, asked.attempt)) is None:
                return effect
            if not asked.in_gap and gap:
                ended = datetime.fromisoformat(effect.resolved_at or "").timestamp()
                label = f"{effect.label}: wait for attempt {asked.attempt + 1}"
                step, call = f"{step}-gap", sleep_call(ended * 1000 + gap)._replace(label=label)
            asked.in_gap = call is not asked.call
            asked.attempt += not asked.in_gap
            asked.effect_id = self._effect_for(asked.scope, step, call)
        return None

    def outcome(self, asked: OpenCall) -> Json | TaskFailed:
        """Of a call that is settled."""
        return results.outcome(self.run, self.run.ledger.effects[asked.effect_id])

    def note_failure(self, asked: OpenCall) -> None:
        """Call this as the process is given one."""
        asked.scope.failed(asked.effect_id)

    def at_once(self, branches: list[Scope], limit: Json) -> int:
        """How many branches of a `parallel` are under way at a time."""
        if limit is not None and (type(limit) not in (int, float) or limit < 0):
            self.refuse("INVALID_PROCESS", f"The most branches at once cannot be {limit!r}.")
        all_begun = branches and not self.as_finished and self.run.ledger.at(branches[-1].label)
        return len(branches) if not limit or all_begun else max(int(limit), 1)

    def now(self, scope: Scope) -> str:
        return str(self._note("PROCESS_TIME", scope.position("now"), {"now": stamp()})["now"])

    def clock(self, scope: Scope) -> int:
        """In epoch ms. A process may read it often, so one event holds many readings."""
        if known := self._known(position := scope.position("clock")):
            return int(known["epochMs"])
        return self._readings.setdefault(position, time.time_ns() // 1_000_000)

    def seed(self, scope: Scope) -> str:
        """For a branch's random numbers."""
        meta = self.run.meta
        return fingerprint([self.run.id, meta.get("createdAt"), scope.label, scope.depth])

    def log(self, scope: Scope, message: str) -> None:
        self._note("PROCESS_LOG", scope.position("log"), {"label": "log", "message": message})

    def verify(self) -> None:
        """Raise unless the process has, so far, done all that the journal says it did."""
        if self.refused:
            raise self.refused
        ledger = self.run.ledger
        if len(self._reached) < len(ledger.binding):
            missed = ledger.effects[min(ledger.binding - self._reached)]
            was = f"step {missed.step} ({missed.request['taskId']})"
            was = was if ledger.at(missed.step) is missed else "a step twice"
            message = f"The journal has {was}, which the process no longer reaches."
            raise RunError("REPLAY_DIVERGED", f"{message} {self._advice(missed)}")

    def planned(self) -> list[JsonObject]:
        return [data for _, data, task in self._new if task]

    def commit(self) -> None:
        """Call this inside `locked`, after `verify`."""
        new, readings, self._new, self._readings = self._new, self._readings, [], {}
        if readings:
            self.run.append("PROCESS_TIME", {"readings": readings})
        for type_, data, task in new:
            if task:
                data["taskSha256"] = self.run.store(data["taskDefRef"], task)
                data |= _AS_FINISHED if not self.run.ledger.effects else {}
                self._reached.add(data["effectId"])
            if type_ == "PROCESS_LOG":
                data["logSeq"] = len(self.run.ledger.notes) + 1
            self.run.append(type_, data)

    def _effect_for(self, scope: Scope, step: str, call: Call) -> str:
        ledger = self.run.ledger
        if effect := ledger.at(step):
            change = self._change(effect, call)
            if effect.id in ledger.binding:
                if change:
                    self.refuse("REPLAY_DIVERGED", f"{change} {self._advice(effect)}")
                self._reached.add(effect.id)
                return effect.id
            # It followed a failure that has been retried. After a second one, it is due again.
            retried = ledger.retried.seq if ledger.retried else 0
            failures = (ledger.effects[id_].resolved_seq for id_ in scope.failures())
            if not change and max(failures, default=0) < retried:
                return effect.id
        return self._new_effect(step, call)

    def _new_effect(self, step: str, call: Call) -> str:
        try:
            data, task = new_effect(self.run, step, call, execute=self._execute)
        except Exception as error:
            self.refuse("INVALID_TASK", f"Step {step} ({call.task_id}): {explain(error)}")
        self._new.append(("EFFECT_REQUESTED", data, task))
        return str(data["effectId"])

    def _gap_after(self, effect: Effect, attempt: int) -> float | None:
        """In ms. None if there is to be no further attempt."""
        if effect.status == "resolved_ok" or attempt >= effect.request.get("attempts", 1):
            return None
        return settings.retry(self.run.definition(effect)).gap_before(attempt + 1)

    def _known(self, position: str) -> JsonObject | None:
        return self.run.ledger.notes.get(position)

    def _note(self, type_: str, position: str, data: JsonObject) -> JsonObject:
        if known := self._known(position):
            return known
        self._new.append((type_, data | {"position": position}, None))
        return data

    def _change(self, effect: Effect, call: Call) -> str | None:
        request, args = effect.request, essence(call.task_id, call.args)
        if request["taskId"] != call.task_id:
            change = f"was {request['taskId']}, and the process now asks for {call.task_id}"
        elif self._has_args(effect, args):
            return None
        else:
            change = f"({call.task_id}) has other arguments than in {request['taskDefRef']}"
        return f"Step {effect.step} {change}."

    def _has_args(self, effect: Effect, args: Json) -> bool:
        if "argsSha256" in effect.request:
            return bool(effect.request["argsSha256"] == fingerprint(args))
        recorded = self.run.definition(effect).get("inputs", {})  # the SDK keeps no digest
        return bool(essence(effect.request["taskId"], recorded) == args)

    def _advice(self, effect: Effect) -> str:
        if "argsSha256" in effect.request:
            return "Restore the code that made the journal."
        return "Another tool began this run. If the code matches it, finish the run with that tool."
