"""Failures that a user can act on. Each message is a whole sentence."""

# Exit codes, besides 1 for an error and 2 for misuse.
DIED = 3
TIMED_OUT = 124


class BabysitError(Exception):
    exit_code = 1


class UnknownNameError(BabysitError):
    """No worker has the name that the user gave."""


class NotSentError(BabysitError):
    """A message or an answer did not go in. `typed` says whether any of it reached the pane."""

    def __init__(self, message: str, *, typed: bool) -> None:
        super().__init__(message)
        self.typed = typed


class NotRestartedError(BabysitError):
    """A worker cannot be brought back as it was. The message is the cause alone."""


class TmuxError(BabysitError):
    """tmux could not be run, or refused a command."""


class TmuxMissingError(TmuxError):
    pass


class TmuxUnreachableError(TmuxError):
    """No server can be reached."""


class TmuxSilentError(TmuxUnreachableError):
    """The server does not answer."""


class TmuxDownError(TmuxUnreachableError):
    """No server is running."""


def described(error: OSError) -> str:
    return ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
