"""Matches a process's calls with its journal, and collects what is new until it may be written."""

import sysconfig
from typing import NoReturn

from monitor.orchestration import approvals
from monitor.orchestration.context import TaskContext
from monitor.orchestration.engine.definitions import Call, checked, essence
from monitor.orchestration.errors import Refusal, RunError
from monitor.orchestration.store import disk, journal
from monitor.orchestration.store.ledger import BREAKPOINT, Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.store.values import Json, JsonObject, digest, fingerprint, present, stamp


class Scope:
    """Numbers the steps of one branch, so that the order in which branches finish is of no account.

    The top one counts S000001, S000002... Each branch of a `parallel` takes its parent's next
    number, for its first step. Its later ones add its depth and their count: S000002.1.2.
    """

    def __init__(self, label: str = "", depth: int = 0) -> None:
        self._label, self._depth = label, depth
        self._steps = 0
        self._notes: dict[str, int] = {}  # since the last step, by kind

    def step(self) -> str:
        self._steps, self._notes = self._steps + 1, {}
        if not self._label:
            return f"S{self._steps:06}"
        return self._label if self._steps == 1 else f"{self._label}.{self._depth}.{self._steps}"

    def branch(self) -> "Scope":
        return Scope(self.step(), self._depth + 1)

    def position(self, kind: str) -> str:
        """For a log line or a clock reading. These take no step, so adding one moves none."""
        self._notes[kind] = self._notes.get(kind, 0) + 1
        return f"{kind}:{self._label}/{self._depth}/{self._steps}/{self._notes[kind]}"


class Replay:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.refused: RunError | None = None
        self._reached: set[str] = set()
        self._new: list[
            tuple[str, JsonObject, JsonObject | None]
        ] = []  # type, data, and any task.json

    def refuse(self, code: str, message: str) -> NoReturn:
        """The refusal stands even if the process catches it."""
        self.refused = self.refused or RunError(
            code, f"{message} The run is unchanged, and can go on."
        )
        raise Refusal

    def request(self, step: str, call: Call) -> None:
        ledger = self.run.ledger
        self._reached.add(step)
        if step in ledger.by_step:
            self._compare(ledger.effects[ledger.by_step[step]], call)
        else:
            self._new.append(self._requested(step, call))

    def effect(self, step: str) -> Effect | None:
        ledger = self.run.ledger
        return ledger.effects.get(ledger.by_step.get(step, ""))

    def now(self, scope: Scope) -> str:
        return str(self._note("PROCESS_TIME", scope.position("now"), {"now": stamp()})["now"])

    def log(self, scope: Scope, message: str) -> None:
        self._note("PROCESS_LOG", scope.position("log"), {"label": "log", "message": message})

    def verify(self) -> None:
        """Raise unless the process has, so far, done all that the journal says it did."""
        if self.refused:
            raise self.refused
        ledger = self.run.ledger
        if len(self._reached) - sum(task is not None for *_, task in self._new) < len(
            ledger.effects
        ):
            missed = next((e for e in ledger.effects.values() if e.step not in self._reached), None)
            was = f"step {missed.step} ({missed.request['taskId']})" if missed else "a step twice"
            message = f"The journal has {was}, which the process no longer reaches."
            raise RunError("REPLAY_DIVERGED", f"{message} {self._advice(missed)}")

    def planned(self) -> list[JsonObject]:
        return [data for _, data, task in self._new if task]

    def commit(self) -> None:
        """Call this inside `locked`, after `verify`."""
        new, self._new = self._new, []
        for type_, data, task in new:
            if task:
                data["taskSha256"] = self.run.store(data["taskDefRef"], task)
            if type_ == "PROCESS_LOG":
                data["logSeq"] = len(self.run.ledger.notes) + 1
            self.run.append(type_, data)

    def _note(self, type_: str, position: str, data: JsonObject) -> JsonObject:
        if known := self.run.ledger.notes.get(position):
            return known
        self._new.append((type_, data | {"position": position}, None))
        return data

    def _compare(self, effect: Effect, call: Call) -> None:
        request, args = effect.request, essence(call.task_id, call.args)
        if request["taskId"] != call.task_id:
            change = f"was {request['taskId']}, and the process now asks for {call.task_id}"
        elif self._has_args(effect, args):
            return
        else:
            change = f"({call.task_id}) has other arguments than in {request['taskDefRef']}"
        self.refuse("REPLAY_DIVERGED", f"Step {effect.step} {change}. {self._advice(effect)}")

    def _has_args(self, effect: Effect, args: Json) -> bool:
        if "argsSha256" in effect.request:
            return bool(effect.request["argsSha256"] == fingerprint(args))
        recorded = self.run.definition(effect).get("inputs", {})  # the SDK keeps no digest
        return bool(essence(effect.request["taskId"], recorded) == args)

    def _advice(self, effect: Effect | None) -> str:
        if effect and "argsSha256" in effect.request:
            return "Restore the code that made the journal."
        return "Another tool began this run. If the code matches it, finish the run with that tool."

    def _requested(self, step: str, call: Call) -> tuple[str, JsonObject, JsonObject]:
        run, id_ = self.run, journal.ulid()
        try:
            task = checked(
                call.build(TaskContext(id_, step, call.task_id, run.id, str(run.folder)))
            )
            for ref in filter(None, task.get("io", {}).values()):
                disk.inside(run.folder, ref)
            if task["kind"] == BREAKPOINT:
                task["autoApproval"] = approvals.verdict_for(task)
        except Exception as error:
            self.refuse("INVALID_TASK", f"Step {step} ({call.task_id}): {explain(error)}")
        key, labels = f"{run.process_id}:{step}:{call.task_id}", task.get("labels") or None
        identity = {"effectId": id_, "taskId": call.task_id, "invocationKey": key, "stepId": step}
        data = identity | present(
            invocationHash=digest(key.encode(errors="replace")),
            kind=task["kind"],
            label=str(call.label or (labels[0] if labels else task.get("title") or call.task_id)),
            taskDefRef=f"tasks/{id_}/task.json",
            labels=labels,
            breakpointId=approvals.routing(task).get("breakpointId")
            if task["kind"] == BREAKPOINT
            else None,
            argsSha256=fingerprint(essence(call.task_id, call.args)),
        )
        task |= {"schemaVersion": "2026.01.tasks-v1", **identity, "inputs": call.args}
        return "EFFECT_REQUESTED", data, task


def explain(error: BaseException) -> str:
    """An error, with the last place in the user's own code that it passed through."""
    import traceback

    theirs = (__file__.rsplit("/", 2)[0], "<", *map(sysconfig.get_path, ("stdlib", "purelib")))
    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{f.filename}:{f.lineno}" for f in frames if not f.filename.startswith(theirs)]
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}: SyntaxError: {error.msg}."
    text = str(error).rstrip(".")
    return f"{places[-1]}: {type(error).__name__}: {text}." if places else f"{text}."
