"""Tells whether a name means a wrapped command or a tmux worker."""

from monitor.errors import BabysitError
from monitor.tmux.address import Address
from monitor.wrapper import sessions

COMMAND, TMUX = "cmd:", "tmux:"  # neither kind of name can hold a colon


def target(name: str, server: Address) -> sessions.Session | str:
    """A session, or else the name of a tmux worker, which may not exist."""
    if name.startswith(COMMAND):
        return sessions.require(name.removeprefix(COMMAND))
    if name.startswith(TMUX):
        return name.removeprefix(TMUX)
    session = sessions.find(name)
    if session and name in server.names():
        raise BabysitError(
            f"{name!r} is both a wrapped command and a tmux worker. "
            f"Say {COMMAND}{name} or {TMUX}{name}."
        )
    return session or name
