"""Lets one process at a time type into a pane."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from monitor.errors import NotSentError, described
from monitor.support import locks
from monitor.support.files import private_folder
from monitor.workers.fleet import Fleet

_TURN_IN_LINE = 120.0


@contextmanager
def turn_to_type(fleet: Fleet, key: str) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(
                locks.held(private_folder(fleet.records.folder / key), _TURN_IN_LINE)
            )
        except OSError as error:
            cause = f"its lock cannot be taken ({described(error)})"
            raise NotSentError(cause, typed=False) from error
        yield
