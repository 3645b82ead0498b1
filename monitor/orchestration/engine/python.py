"""Runs a Python process: loads it, and steps its coroutines as far as the journal lets them go.

There is no event loop. A branch that awaits a pending effect is simply not resumed, so nothing is
raised in it, and neither `except` nor `finally` can tell that it waits.
"""

import sys
from collections import deque
from collections.abc import Callable, Collection, Coroutine, Generator, Iterable, Iterator
from datetime import datetime
from functools import partial
from heapq import heappop, heappush
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from monitor.orchestration.context import Context, Task
from monitor.orchestration.engine.definitions import Call, breakpoint_call, log_line, sleep_call
from monitor.orchestration.engine.process import Ending, explain, is_users_code, load_failed
from monitor.orchestration.engine.replay import OpenCall, Replay
from monitor.orchestration.engine.scopes import Scope
from monitor.orchestration.errors import Refusal, RunError, TaskFailed
from monitor.orchestration.store.values import Json, JsonObject, plain, present
from monitor.support.files import make_folders

_NO_ASYNCIO = (
    "A process cannot use asyncio. Use ctx.parallel and ctx.sleep_until, and do I/O in tasks."
)
# Collecting a waiting coroutine would run its `finally` blocks, so none is ever let go. The command
# ends with os._exit for the same reason.
_KEPT: list["PythonProcess"] = []


class _Request:
    """What a process awaits: one call, or several branches."""

    def __init__(
        self, call: Call | None, branches: list[Any] | None = None, limit: int | None = None
    ) -> None:
        self.call, self.branches, self.limit = call, branches, limit

    def __await__(self) -> Generator["_Request", Any, Any]:
        return (yield self)


class _Branch:
    def __init__(self, work: Any, scope: Scope, parent: "_Branch | None") -> None:
        self.coroutine, self.scope, self.parent = _perform(work), scope, parent
        self.children: list[_Branch] = []
        self.unstarted: Iterator[_Branch] = iter(())
        self.unfinished = 0
        self.outcome: Any = None  # what it is resumed with, and in the end what it gave
        self.failed = False


async def _perform(work: Any) -> Any:
    started = work() if callable(work) else work
    return await started if hasattr(started, "__await__") else started


class PythonProcess:
    def __init__(self, replay: Replay, path: Path, export: str, inputs: Json) -> None:
        self._replay = replay
        self._modules_before, self._modules_seen = set(sys.modules), 0
        self._sources: dict[str, str] = {}  # by the module's name
        try:
            function = _load(path, export)
        except RunError:
            self.close()
            raise
        context: Context = _Context(self, replay)
        self.current = self._top = _Branch(partial(function, inputs, context), Scope(), None)
        self._ready = deque([self._top])
        self._waiting: list[tuple[OpenCall, _Branch]] = []
        self._settled: list[tuple[int, str, OpenCall, _Branch]] = []  # a heap, by the journal
        self._ending: Ending | None = None
        _KEPT.append(self)

    def advance(self) -> Ending | None:
        if asyncio := sys.modules.get("asyncio"):
            asyncio._set_running_loop(_NoLoop(self._replay))
        try:
            waiting, self._waiting = self._waiting, []
            for asked, branch in waiting:
                self._await(asked, branch)
            while (self._ready or self._settled) and not self._replay.refused:
                if not self._ready:
                    self._deliver(*heappop(self._settled)[2:])
                self._resume(self._ready.popleft())
        except Refusal:
            pass
        finally:
            if asyncio:
                asyncio._set_running_loop(None)
        return self._ending

    def sources(self) -> Collection[str]:
        if len(sys.modules) != self._modules_seen:
            self._modules_seen = len(sys.modules)
            for name in sys.modules.keys() - self._modules_before:
                path = getattr(sys.modules[name], "__file__", None)
                if isinstance(path, str) and path.endswith(".py") and is_users_code(path):
                    self._sources[name] = path
        return self._sources.values()

    def close(self) -> None:
        """The next load reads the files beside it anew."""
        self._modules_seen = 0
        self.sources()
        for name in self._sources:
            sys.modules.pop(name, None)

    def _resume(self, branch: _Branch) -> None:
        self.current, coroutine = branch, branch.coroutine
        try:
            asked = (
                coroutine.throw(branch.outcome) if branch.failed else coroutine.send(branch.outcome)
            )
        except StopIteration as stop:
            self._finish(branch, stop.value, failed=False)
        except (Exception, SystemExit) as error:
            if isinstance(error, RuntimeError) and "event loop" in str(error):
                self._replay.refuse("INVALID_PROCESS", _NO_ASYNCIO)
            self._finish(branch, error, failed=True)
        else:
            self._serve(branch, asked)

    def _serve(self, branch: _Branch, asked: object) -> None:
        if not isinstance(asked, _Request):
            self._replay.refuse("INVALID_PROCESS", _NO_ASYNCIO)
        if asked.call:
            self._await(self._replay.request(branch.scope, branch.scope.step(), asked.call), branch)
            return
        branch.children = [
            _Branch(work, branch.scope.branch(), branch) for work in asked.branches or ()
        ]
        branch.unfinished, branch.outcome, branch.failed = len(branch.children), [], False
        at_once = self._replay.at_once([child.scope for child in branch.children], asked.limit)
        branch.unstarted = iter(branch.children[at_once:])
        self._ready.extend(branch.children[:at_once] or [branch])

    def _await(self, asked: OpenCall, branch: _Branch) -> None:
        if (effect := self._replay.settled(asked)) is None:
            self._waiting.append((asked, branch))
        elif self._replay.as_finished:
            heappush(self._settled, (effect.resolved_seq, effect.id, asked, branch))
        else:
            self._deliver(asked, branch)

    def _deliver(self, asked: OpenCall, branch: _Branch) -> None:
        branch.outcome = self._replay.outcome(asked)
        branch.failed = isinstance(branch.outcome, TaskFailed)
        if branch.failed:
            self._replay.note_failure(asked)
        self._ready.append(branch)

    def _finish(self, branch: _Branch, outcome: Any, *, failed: bool) -> None:
        branch.outcome, branch.failed, parent = outcome, failed, branch.parent
        if parent is None:
            self._ending = (
                Ending(error=_described(outcome)) if failed else Ending(self._output(outcome))
            )
            return
        parent.unfinished -= 1
        self._ready.extend(islice(parent.unstarted, 1))
        if parent.unfinished == 0:
            errors = [child.outcome for child in parent.children if child.failed]
            parent.outcome = errors[0] if errors else [child.outcome for child in parent.children]
            parent.failed = bool(errors)
            self._ready.append(parent)

    def _output(self, value: object) -> Json:
        try:
            return plain(value)
        except ValueError as error:
            self._replay.refuse("INVALID_PROCESS", f"The process's result cannot be kept: {error}.")


class _Context:
    def __init__(self, process: PythonProcess, replay: Replay) -> None:
        self._process, self._replay = process, replay
        self.run_id = replay.run.id
        self.parallel: Any = self

    def task(self, task: Task, args: Any = None, *, label: str | None = None) -> _Request:
        def call() -> Call:
            if not isinstance(task, Task):
                raise ValueError("ctx.task takes a function marked with @define_task")
            given = plain({} if args is None else args)
            return Call(task.id, given, lambda context: task.build(plain(given), context), label)

        return self._request(call)

    def breakpoint(self, payload: object, **routing: object) -> _Request:
        return self._request(partial(breakpoint_call, payload, routing))

    def sleep_until(self, when: object) -> _Request:
        return self._request(partial(sleep_call, when))

    def all(self, branches: Iterable[Any], *, max_concurrency: int | None = None) -> _Request:
        return _Request(None, list(branches), max_concurrency)

    def map(
        self,
        items: Iterable[Any],
        each: Callable[[Any], Any],
        *,
        max_concurrency: int | None = None,
    ) -> _Request:
        return self.all((partial(each, item) for item in items), max_concurrency=max_concurrency)

    @property
    def artifacts_dir(self) -> str:
        make_folders(folder := self._replay.run.folder / "artifacts")
        return str(folder)

    def now(self) -> datetime:
        return datetime.fromisoformat(self._replay.now(self._process.current.scope))

    def log(self, *parts: object) -> None:
        self._replay.log(self._process.current.scope, log_line(parts))

    def _request(self, make: Callable[[], Call]) -> _Request:
        try:
            return _Request(make())
        except ValueError as error:
            caller = sys._getframe(2)
            self._replay.refuse(
                "INVALID_TASK", f"{caller.f_code.co_filename}:{caller.f_lineno}: {error}."
            )


class _NoLoop:
    """Stands in for asyncio's loop, to refuse whatever is asked of it."""

    def __init__(self, replay: Replay) -> None:
        self._replay = replay

    def __getattr__(self, name: str) -> NoReturn:
        self._replay.refuse("INVALID_PROCESS", _NO_ASYNCIO)


def _load(path: Path, export: str) -> Callable[..., Coroutine[Any, Any, Any]]:
    module = sys.modules["babysitter_process"] = ModuleType("babysitter_process")
    module.__file__ = str(path)
    sys.path[:] = [str(path.parent), *(each for each in sys.path if each != str(path.parent))]
    sys.path_importer_cache.pop(str(path.parent), None)  # a file may have been added
    # Bytecode is matched to its source by the second, and would hide a quick edit.
    sys.dont_write_bytecode = True
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise load_failed(explain(error)) from error
    function: Callable[..., Coroutine[Any, Any, Any]] | None = getattr(module, export, None)
    if not callable(function):
        raise load_failed(f"{path} has no function named {export}.")
    return function


def _described(error: BaseException) -> JsonObject:
    import traceback

    failed = error if isinstance(error, TaskFailed) else None
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename != __file__]
    return present(
        name=failed.name if failed else type(error).__name__,
        message=str(error),
        stack="".join(traceback.format_list(frames)),
        data=failed.data if failed else None,
    )
