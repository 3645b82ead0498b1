"""Pure: what a task's definition asks for, wherever in it that is written."""

from typing import NamedTuple

from monitor.orchestration.store.values import Json, JsonObject

_SHAPES: dict[str, type | tuple[type, ...]] = {"args": list, "env": dict, "cwd": str}
_LONGEST_GAP_MS = 86_400_000


class Retry(NamedTuple):
    attempts: int = 1  # in all
    delay: float = 1000  # ms before the second
    factor: float = 2

    def gap_before(self, attempt: int) -> float:
        """In ms."""
        return min(self.delay * min(self.factor, 100) ** min(attempt - 2, 100), _LONGEST_GAP_MS)


def setting(task: JsonObject, *names: str) -> Json:
    """Under the kind's name, or else at the top, under `agent` or under `execution`."""
    for place in (task.get(str(task.get("kind"))), task, task.get("agent"), task.get("execution")):
        for name in names if isinstance(place, dict) else ():
            if place and place.get(name) is not None:
                return place[name]
    return None


def program(task: JsonObject) -> Json:
    return setting(task, "entry" if task["kind"] == "node" else "command")


def timeout(task: JsonObject) -> float | None:
    """In seconds."""
    given = setting(task, "timeout", "timeoutMs")
    return given / 1000 if _is_number(given) and given > 0 else None


def schema(task: JsonObject) -> Json:
    return task.get("outputSchema") or setting(task, "outputSchema")


def model(task: JsonObject) -> str | None:
    hints = task.get("execution")
    given = (hints.get("model") if isinstance(hints, dict) else None) or setting(task, "model")
    return given if isinstance(given, str) and given.isprintable() else None


def exit_codes(task: JsonObject) -> list[int] | None:
    """Those that mean success, if it says."""
    given = setting(task, "expectedExitCode")
    return given if given is None or isinstance(given, list) else [given]


def retry(task: JsonObject) -> Retry:
    """Raises ValueError."""
    given = task.get("retry") or {}
    fields = given if isinstance(given, dict) else {"attempts": given}
    if fields.keys() - Retry._fields or not all(_is_number(v) and v >= 0 for v in fields.values()):
        raise ValueError("`retry` is a number of attempts, or has `attempts`, `delay` and `factor`")
    return Retry(**({"attempts": 3} if fields else {}) | fields)


def check(task: JsonObject) -> None:
    """Raise ValueError for a setting that would silently have no effect."""
    retry(task)
    if (limit := setting(task, "timeout", "timeoutMs")) is not None and not _is_number(limit):
        raise ValueError(f"its timeout is a number of milliseconds, not {limit!r}")
    if not all(type(code) is int for code in exit_codes(task) or ()):
        raise ValueError("its expectedExitCode is a whole number, or a list of them")


def check_runnable(task: JsonObject) -> None:
    """Raise ValueError unless we can run this shell or node task."""
    kind = task["kind"]
    if not program(task) or not isinstance(program(task), str):
        raise ValueError(f"a {kind} task needs `{kind}.{'entry' if kind == 'node' else 'command'}`")
    for name, shape in _SHAPES.items():
        if (given := setting(task, name)) is not None and not isinstance(given, shape):
            raise ValueError(f"`{kind}.{name}` cannot be a {type(given).__name__}")


def io_ref(task: JsonObject, name: str) -> str | None:
    given = io.get(name) if isinstance(io := task.get("io"), dict) else None
    return given if isinstance(given, str) and given else None


def _is_number(value: Json) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
