"""What the engine needs of a process, in whichever language it is written."""

from typing import NamedTuple, Protocol

from monitor.orchestration.errors import RunError
from monitor.orchestration.store.values import Json, JsonObject

PYTHON, JAVASCRIPT = (".py",), (".js", ".mjs", ".cjs")


class Ending(NamedTuple):
    output: Json = None
    error: JsonObject | None = None


class Process(Protocol):
    def advance(self) -> Ending | None:
        """Go on until every branch waits or the process has ended."""


def load_failed(why: str) -> RunError:
    message = f"The process cannot be loaded: {why} The run is unchanged, and can go on."
    return RunError("PROCESS_LOAD_FAILED", message)
