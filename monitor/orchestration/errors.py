"""What can go wrong with a run."""

from typing import Any

from monitor.errors import BabysitError


class RunError(BabysitError):
    """A command cannot do its work. The run is as it was."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class TaskFailed(Exception):
    """Raised in a process where it awaits a task that ended in an error."""

    def __init__(self, name: str, message: str, data: Any = None) -> None:
        super().__init__(message)
        self.name, self.message, self.data = name, message, data


class Refusal(BaseException):
    """Unwinds a process that cannot go on. It is no Exception, so that `except` lets it pass."""
