"""The commands that alerts suggest. Each works in any folder, inside tmux or outside it."""

import shlex

from monitor.support.programs import own_command
from monitor.tmux.address import Address


def babysit(server: Address, command: str, *words: str) -> str:
    place = [] if server.is_default else server.absolute_options
    return f"{own_command('babysit')} {shlex.join([command, *place, *words])}"


def operand(name: str) -> str:
    """A worker's name, such that it is not taken for an option."""
    return f"tmux:{name}" if name.startswith("-") else name


def tmux(server: Address, *words: str) -> str:
    """The server is always named, for inside tmux the default is the one that the shell is in."""
    return shlex.join(["tmux", *server.absolute_options, *words])
