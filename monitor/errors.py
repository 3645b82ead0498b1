"""Failures that a user can act on. Each message is a whole sentence."""


class BabysitError(Exception):
    exit_code = 1


class UnknownNameError(BabysitError):
    """No worker has the name that the user gave."""


class TmuxError(BabysitError):
    """tmux is missing, or refused a command."""


class TmuxUnreachableError(TmuxError):
    """The server does not answer."""


class TmuxDownError(TmuxUnreachableError):
    """No server is running."""
