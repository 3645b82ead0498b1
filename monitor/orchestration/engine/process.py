"""What the engine needs of a process, in whichever language it is written."""

import sysconfig
from collections.abc import Collection
from typing import NamedTuple, Protocol

from monitor.orchestration.errors import RunError
from monitor.orchestration.store.values import Json, JsonObject

PYTHON, JAVASCRIPT = (".py",), (".js", ".mjs", ".cjs")


class Ending(NamedTuple):
    output: Json = None
    error: JsonObject | None = None
    halted: JsonObject | None = None  # its reason and payload


class Process(Protocol):
    def advance(self) -> Ending | None:
        """Go on until every branch waits or the process has ended."""

    def sources(self) -> Collection[str]:
        """The user's files that it has loaded so far."""

    def close(self) -> None:
        """Let go of it, without its `finally` blocks being run."""


def load_failed(why: str) -> RunError:
    message = f"The process cannot be loaded: {why} The run is unchanged, and can go on."
    return RunError("PROCESS_LOAD_FAILED", message)


def is_users_code(path: str) -> bool:
    ours = [f"{__file__.rsplit('/', 4)[0]}/{name}/" for name in ("monitor", "classifiers")]
    return "-packages/" not in path and not path.startswith(
        ("<", sysconfig.get_path("stdlib"), *ours)
    )


def explain(error: BaseException) -> str:
    """An error, with the last place in the user's own code that it passed through."""
    import traceback

    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{f.filename}:{f.lineno}" for f in frames if is_users_code(f.filename)]
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}: SyntaxError: {error.msg}."
    text = str(error).rstrip(".")
    return f"{places[-1]}: {type(error).__name__}: {text}." if places else f"{text}."
