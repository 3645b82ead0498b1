"""Starts a session's owner, in this process or in one that outlives the shell."""

import os
import signal

from monitor.errors import BabysitError
from monitor.wrapper import sessions
from monitor.wrapper.owner import Owner
from monitor.wrapper.session_leader import leave_the_caller

Outcome = tuple[int, str | None]  # an exit code, and what went wrong on our side


def run_attached(id_: str, ownership: int) -> Outcome:
    owner = _owner(id_, ownership, attached=True)
    code = owner.run(lambda: None)
    if owner.interrupted and any(map(os.isatty, (0, 1, 2))):
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell leaves its loop only for this
        signal.raise_signal(signal.SIGINT)
    return code, owner.failure


def run_detached(id_: str, ownership: int) -> Outcome:
    """Returns once the command has started, or has failed to."""
    news, telling = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.setsid()
            if os.fork() == 0:  # no longer a session's leader, so it can never gain a terminal
                _own_detached(id_, ownership, telling)
        finally:
            os._exit(0)
    os.close(telling)
    os.close(ownership)
    os.waitpid(child, 0)
    with os.fdopen(news, "rb") as stream:
        code, _, failure = os.fsdecode(stream.read()).partition(" ")
    return (int(code), failure or None) if code else (1, "the background process ended at once")


def run_again(session: sessions.Session) -> Outcome:
    """Detached, in the folder that it first ran in, with this process's environment."""
    ownership = sessions.own(session.id)
    folder = session.meta.get("cwd", ".")
    try:
        os.chdir(folder)
    except OSError as error:
        raise BabysitError(f"Cannot restart in {folder}: {error.strerror}.") from error
    return run_detached(session.id, ownership)


def _own_detached(id_: str, ownership: int, telling: int) -> None:
    # A script's `&` ignores these to shield it from the script's terminal. It now has its own.
    for number in (signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)
    leave_the_caller()

    def tell(code: int, failure: str | None) -> None:
        os.write(telling, os.fsencode(f"{code} {failure or ''}"))
        os.close(telling)

    try:
        owner = _owner(id_, ownership, attached=False)
    except BabysitError as error:
        tell(1, str(error))
        return
    owner.run(lambda: tell(owner.exit_code if owner.failure else 0, owner.failure))


def _owner(id_: str, ownership: int, *, attached: bool) -> Owner:
    session = sessions.require(id_)
    try:
        if session.meta["babysit_pid"] != os.getpid():
            sessions.write_meta(id_, session.meta | {"babysit_pid": os.getpid()})
        return Owner(session, ownership, attached=attached)
    except OSError as error:
        raise BabysitError(f"Cannot start session {id_}: {error.strerror}.") from error
