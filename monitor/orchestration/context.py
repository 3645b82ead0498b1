"""The API that a process is written against."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, NamedTuple, NotRequired, Protocol, TypedDict, TypeVar

Value = TypeVar("Value")
Item = TypeVar("Item")


class TaskContext(NamedTuple):
    """What a task's definition may know about this one call of it."""

    effect_id: str
    step_id: str
    task_id: str
    run_id: str
    run_dir: str


Builder = Callable[[Any, TaskContext], Mapping[str, Any]]


class Task(NamedTuple):
    id: str
    build: Builder


class BreakpointResult(TypedDict):
    approved: bool
    response: NotRequired[str]
    feedback: NotRequired[str]
    option: NotRequired[str]
    respondedBy: NotRequired[str]


def define_task(id: str) -> Callable[[Builder], Task]:
    """Name a function `(args, task)` that returns a task's definition.

    It is called once for each step, when the step is first reached, and never on replay.
    """
    if not isinstance(id, str) or not id:
        raise TypeError('a task needs an id: write @define_task("build")')
    return lambda build: Task(id, build)


class Parallel(Protocol):
    def all(
        self,
        branches: Iterable[Callable[[], Awaitable[Value]] | Awaitable[Value]],
        *,
        max_concurrency: int | None = None,
    ) -> Awaitable[list[Value]]:
        """Run the branches side by side, and give their values in order.

        If any raises, the rest still finish. The first error, in the branches' order, is raised.
        """

    def map(
        self,
        items: Iterable[Item],
        each: Callable[[Item], Awaitable[Value]],
        *,
        max_concurrency: int | None = None,
    ) -> Awaitable[list[Value]]:
        """`all`, with a branch for each item."""


class Context(Protocol):
    """The second argument of a process."""

    run_id: str
    parallel: Parallel

    @property
    def artifacts_dir(self) -> str:
        """A folder in the run, for files that its tasks make."""

    def task(self, task: Task, args: Any = None, *, label: str | None = None) -> Awaitable[Any]:
        """The task's value. Raises TaskFailed. `args` must be a JSON value."""

    def breakpoint(
        self, payload: Mapping[str, Any] | str, **routing: Any
    ) -> Awaitable[BreakpointResult]:
        """Ask a person. `breakpointId`, `expert`, `tags` and `strategy` go in either place."""

    def sleep_until(self, when: "datetime | str | float") -> Awaitable[None]:
        """Wait for a time: a datetime, ISO 8601 text, or epoch milliseconds."""

    def now(self) -> datetime:
        """The time, in UTC, at which this call was first made."""

    def log(self, *parts: object) -> None:
        """Add a line to the journal, once."""
