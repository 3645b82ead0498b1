"""Runs a JavaScript process in Node, which only forwards its `ctx` calls.

Calls that one branch has open at once, as with Promise.all, are answered in the order in which they
were made. So the order in which tasks finish cannot change what the process does next.
"""

import json
import os
import subprocess
from collections import defaultdict, deque
from functools import partial
from pathlib import Path

from monitor.orchestration.context import TaskContext
from monitor.orchestration.engine.definitions import Call, breakpoint_call, log_line, sleep_call
from monitor.orchestration.engine.process import Ending, load_failed
from monitor.orchestration.engine.replay import Replay, Scope
from monitor.orchestration.errors import Refusal, RunError, TaskFailed
from monitor.orchestration.store.values import Json, JsonObject, plain, present
from monitor.orchestration.tasks import results

_BRIDGE = Path(__file__).with_name("bridge") / "main.mjs"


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
        self._calls: deque[JsonObject] = deque()  # made, but not yet given a step
        self._open: defaultdict[int, deque[int]] = defaultdict(deque)  # each branch's, in order
        self._steps: dict[int, str] = {}
        self._joined: set[int] = set()  # the `parallel` calls whose branches have all ended
        self._ending: Ending | None = None
        run = replay.run
        start = {"path": str(path), "export": export, "inputs": inputs}
        self._ask({"start": start | {"runId": run.id, "runDir": str(run.folder)}})

    def advance(self) -> Ending | None:
        try:
            while True:
                while self._calls:
                    self._number(self._calls.popleft())
                if self._ending or not (answers := self._answers()):
                    break
                self._ask({"answers": answers})
            effects = (self._replay.effect(step) for step in self._steps.values())
            if not self._ending and all(effect and effect.resolution for effect in effects):
                self._replay.refuse("INVALID_PROCESS", "The process awaits what will never come.")
        except Refusal:
            pass
        return self._ending

    def _ask(self, order: JsonObject) -> JsonObject:
        """Serve Node until it has nothing left to do, or has built a task."""
        self._say(order)
        for line in self._from:
            message = json.loads(line)
            match message["op"]:
                case "idle" | "built":
                    return dict(message)
                case "unloadable":
                    raise load_failed(message["why"])
                case "ended":
                    self._ending = Ending(message.get("output"), message.get("error"))
                    return {}
                case "joined":
                    self._joined.add(message["id"])
                case "now":
                    self._say({"now": self._replay.now(self._scopes[message["scope"]])})
                case "log":
                    self._replay.log(self._scopes[message["scope"]], log_line(message["parts"]))
                case _:
                    self._enqueue(message)
        why = f"Node exited with {self._node.wait()}. The run is unchanged, and can go on."
        raise RunError("INVALID_PROCESS", why)

    def _say(self, order: JsonObject) -> None:
        print(json.dumps(order), file=self._to, flush=True)

    def _enqueue(self, message: JsonObject) -> None:
        """Steps are counted at once; their tasks can be built only when Node is idle."""
        scope = self._scopes[message["scope"]]
        self._open[message["scope"]].append(message["id"])
        if message["op"] == "parallel":
            self._scopes.update((id_, scope.branch()) for id_ in message["branches"])
        else:
            self._steps[message["id"]] = scope.step()
            self._calls.append(message)

    def _number(self, message: JsonObject) -> None:
        options = message.get("options") or {}
        try:
            if self._ending:
                raise ValueError("the process ended without awaiting this call")
            if message["op"] == "breakpoint":
                call = breakpoint_call(message.get("payload", {}), options)
            elif message["op"] == "sleep":
                call = sleep_call(message.get("when"))
            elif not isinstance(message.get("taskId"), str):
                raise ValueError("ctx.task takes what defineTask returns")
            else:
                build = partial(self._build, message["id"])
                call = Call(message["taskId"], plain(message["args"]), build, options.get("label"))
        except ValueError as error:
            self._replay.refuse("INVALID_TASK", f"Step {self._steps[message['id']]}: {error}.")
        self._replay.request(self._steps[message["id"]], call)

    def _build(self, id_: int, task: TaskContext) -> Json:
        ids = {"effectId": task.effect_id, "stepId": task.step_id, "taskId": task.task_id}
        places = {"runDir": task.run_dir, "taskDir": f"{task.run_dir}/tasks/{task.effect_id}"}
        built = self._ask({"build": id_, "task": ids | places | {"runId": task.run_id}})
        if "definition" not in built:
            raise ValueError(built.get("why", "it gave no definition"))
        return built["definition"]

    def _answers(self) -> list[JsonObject]:
        """For each branch's oldest call, if that is settled."""
        answers = []
        for scope, calls in list(self._open.items()):
            effect = self._replay.effect(self._steps.get(calls[0], ""))
            if effect and effect.resolution:
                value = results.outcome(self._replay.run, effect)
            elif calls[0] in self._joined:
                value = None
            else:
                continue
            answer: JsonObject = {"value": value}
            if isinstance(value, TaskFailed):
                answer = {"error": present(name=value.name, message=value.message, data=value.data)}
            self._steps.pop(calls[0], None)
            answers.append(answer | {"id": calls.popleft()})
            if not calls:
                del self._open[scope]
        return answers
