"""Tells whether a name means a wrapped command or a tmux worker."""

from monitor.errors import BabysitError
from monitor.support.programs import find_program
from monitor.tmux.address import Address
from monitor.wrapper import sessions

COMMAND, TMUX = "cmd:", "tmux:"  # no id holds a colon, and no worker's name starts so


def target(name: str, server: Address) -> sessions.Session | str:
    """A session, or else the name of a tmux worker, which may not exist."""
    if name.startswith(COMMAND):
        return sessions.require(name.removeprefix(COMMAND))
    if name.startswith(TMUX):
        return name.removeprefix(TMUX)
    session = sessions.find(name)
    if session and name in worker_names(server, name):
        raise BabysitError(
            f"{name!r} is both a wrapped command and a tmux worker. "
            f"Say {COMMAND}{name} or {TMUX}{name}."
        )
    return session or name


def worker_names(server: Address, ending: str = "") -> set[str]:
    """The names of its sessions that end so, and their ao ids. Empty if there is no answer."""
    every = _listed(server, "list-sessions", "-F", "#S") if server.socket.exists() else []
    if not (names := [name for name in every if name.endswith(ending)]):
        return set()
    from monitor.observe.ao import id_in

    return {*names, *filter(None, map(id_in, names))}


def window_names(server: Address) -> list[str]:
    return _listed(server, "list-windows", "-aF", "#S:#I\n#S:#W")


def _listed(server: Address, *words: str) -> list[str]:
    """Without libtmux, which takes longer to import than a wrapped command's `status` to run."""
    import subprocess

    command = [find_program("tmux") or "tmux", "-u", *server.options, *words]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=5)
    except (OSError, subprocess.TimeoutExpired):
        return []
    return done.stdout.decode(errors="replace").splitlines()
