"""Runs a JavaScript process in Node, which only forwards its `ctx` calls.

Node answers them one at a time, in the order of their results in the journal. So each replay sees
them as the first did, and `Promise.race` gives the one that finished first.
"""

import json
import os
import subprocess
from collections import deque
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path

from monitor.orchestration.context import TaskContext
from monitor.orchestration.engine.definitions import (
    Call,
    breakpoint_call,
    log_line,
    orchestrator_call,
    sleep_call,
)
from monitor.orchestration.engine.process import Ending, load_failed
from monitor.orchestration.engine.replay import OpenCall, Replay
from monitor.orchestration.engine.scopes import Scope
from monitor.orchestration.errors import Refusal, RunError, TaskFailed
from monitor.orchestration.store.values import Json, JsonObject, plain, present

_BRIDGE = Path(__file__).with_name("bridge") / "main.mjs"
_OLD_RACE = (
    "This run answers calls in the order in which they were made, so Promise.race cannot tell "
    "which finishes first. Await the calls instead, or start a new run."
)
_TIMER_RACE = (
    "The process races a task against a timer or I/O, which cannot be replayed. "
    "Give the task a `timeout`, or race it against ctx.sleepUntil."
)


class NodeProcess:
    def __init__(self, replay: Replay, path: Path, export: str, inputs: Json) -> None:
        self._replay = replay
        (orders, ours), (replies, theirs) = os.pipe(), os.pipe()
        try:
            self._node = subprocess.Popen(
                ["node", str(_BRIDGE), str(orders), str(theirs)],
                stdin=subprocess.DEVNULL,
                pass_fds=(orders, theirs),
                start_new_session=True,  # it ends when its pipe does
            )
        except FileNotFoundError:
            raise load_failed("A JavaScript process needs Node 20.6 or later on PATH.") from None
        finally:
            os.close(orders)
            os.close(theirs)
        self._to, self._from = os.fdopen(ours, "w"), os.fdopen(replies, "rb")
        self._scopes = {0: Scope()}
        self._made: deque[tuple[str, JsonObject]] = deque()  # calls that are yet to be requested
        self._unanswered: dict[int, dict[int, None]] = {}  # by branch, its calls in order
        self._waiting: dict[int, tuple[int, OpenCall]] = {}  # by call, with its branch
        self._settled: dict[int, tuple[int, OpenCall | None, int]] = {}  # and its result's place
        self._failing: dict[int, OpenCall] = {}  # until Node has given the process that failure
        self._held = 0  # answers that Node has yet to give
        self._sources: set[str] = set()
        self._ending: Ending | None = None
        self._raced = False
        run = replay.run
        start = {"path": str(path), "export": export, "inputs": inputs}
        try:
            self._ask({"start": start | {"runId": run.id, "runDir": str(run.folder)}})
        except Refusal:
            pass
        except RunError:
            self.close()
            raise

    def advance(self) -> Ending | None:
        if self._replay.refused:
            return None
        with suppress(Refusal):
            for id_ in list(self._waiting):
                self._look_at(id_)
            while not self._replay.refused:
                while self._made and not self._has_given_up():
                    self._request(*self._made.popleft())
                if self._is_over() or not ((answers := self._answers()) or self._held):
                    break
                order = "inTurn" if self._replay.as_finished else "atOnce"
                self._held = self._ask({order: answers})["held"]
            if self._is_over():
                return self._ending
            if not self._waiting:
                self._replay.refuse("INVALID_PROCESS", "The process awaits what will never come.")
        return None

    def sources(self) -> Collection[str]:
        return self._sources

    def close(self) -> None:
        self._node.kill()
        self._node.wait()
        self._from.close()
        with suppress(BrokenPipeError):
            self._to.close()

    def _has_given_up(self) -> bool:
        """Whether it has ended in a way that leaves its open calls unwanted."""
        ending = self._ending
        return ending is not None and bool(ending.error or ending.halted or self._raced)

    def _is_over(self) -> bool:
        is_open = self._unanswered or self._held
        return self._has_given_up() or (self._ending is not None and not is_open)

    def _ask(self, order: JsonObject) -> JsonObject:
        """Serve Node until it has nothing left to do, or has built a task."""
        self._say(order)
        for line in self._from:
            message = json.loads(line)
            if message["op"] in ("idle", "built"):
                self._sources.update(message.get("sources", ()))
                return dict(message)
            self._serve(message, self._scopes[message.get("scope", 0)])
        why = f"Node exited with {self._node.wait()}. The run is unchanged, and can go on."
        raise RunError("INVALID_PROCESS", why)

    def _serve(self, message: JsonObject, scope: Scope) -> None:
        replay = self._replay
        match message["op"]:
            case "unloadable":
                raise load_failed(message["why"])
            case "ended":
                self._ending = Ending(*map(message.get, Ending._fields))
            case "now" | "clock" | "seed":
                self._say({"value": getattr(replay, message["op"])(scope)})
            case "log":
                replay.log(scope, log_line(message["parts"]))
            case "race":
                self._raced = True
                if not replay.as_finished and any(
                    not replay.run.ledger.at(s) for s, _ in self._made
                ):
                    replay.refuse("INVALID_PROCESS", _OLD_RACE)
            case "timerWon":
                self._node.kill()  # its timer would keep it alive
                replay.refuse("INVALID_PROCESS", _TIMER_RACE)
            case "joined":
                self._settled[message["id"]] = message["scope"], None, 0
            case "failed":
                replay.note_failure(self._failing.pop(message["id"]))
            case "parallel":
                self._unanswered.setdefault(message["scope"], {})[message["id"]] = None
                branches = {id_: scope.branch() for id_ in message["branches"]}
                self._scopes |= branches
                if "limit" in message:
                    self._say({"value": replay.at_once([*branches.values()], message["limit"])})
            case _:  # steps are counted at once; their tasks can be built only when Node is idle
                self._unanswered.setdefault(message["scope"], {})[message["id"]] = None
                self._made.append((scope.step(), message))

    def _say(self, order: JsonObject) -> None:
        print(json.dumps(order), file=self._to, flush=True)

    def _request(self, step: str, message: JsonObject) -> None:
        try:
            call = self._call(message)
        except ValueError as error:
            self._replay.refuse("INVALID_TASK", f"Step {step}: {error}.")
        branch = message["scope"]
        self._waiting[message["id"]] = (
            branch,
            self._replay.request(self._scopes[branch], step, call),
        )
        self._look_at(message["id"])

    def _call(self, message: JsonObject) -> Call:
        options = message["options"] if isinstance(message.get("options"), dict) else {}
        if message["op"] == "breakpoint":
            return breakpoint_call(message.get("payload", {}), options)
        if message["op"] == "sleep":
            return sleep_call(message.get("when"))
        if message["op"] == "orchestratorTask":
            return orchestrator_call(message.get("payload"), options.get("label"))
        if not isinstance(message.get("taskId"), str):
            raise ValueError("ctx.task takes what defineTask returns")
        build = partial(self._build, message["id"])
        return Call(message["taskId"], plain(message.get("args")), build, options.get("label"))

    def _build(self, id_: int, task: TaskContext) -> Json:
        ids = {"effectId": task.effect_id, "stepId": task.step_id, "taskId": task.task_id}
        places = {"runDir": task.run_dir, "taskDir": f"{task.run_dir}/tasks/{task.effect_id}"}
        built = self._ask({"build": id_, "task": ids | places | {"runId": task.run_id}})
        if "definition" not in built:
            raise ValueError(built.get("why", "it gave no definition"))
        return built["definition"]

    def _look_at(self, id_: int) -> None:
        branch, asked = self._waiting[id_]
        if effect := self._replay.settled(asked):
            del self._waiting[id_]
            self._settled[id_] = branch, asked, effect.resolved_seq

    def _answers(self) -> list[JsonObject]:
        if self._replay.as_finished:
            return list(map(self._answer, list(self._settled)))
        oldest = [next(iter(calls)) for calls in self._unanswered.values()]
        return [self._answer(id_) for id_ in oldest if id_ in self._settled]

    def _answer(self, id_: int) -> JsonObject:
        branch, asked, place = self._settled.pop(id_)
        del self._unanswered[branch][id_]
        if not self._unanswered[branch]:
            del self._unanswered[branch]
        value = self._replay.outcome(asked) if asked else None
        if asked and isinstance(value, TaskFailed):
            self._failing[id_] = asked
            error = present(name=value.name, message=value.message, data=value.data)
            return {"id": id_, "place": place, "error": error}
        return {"id": id_, "place": place, "value": value}
