"""Observes wrapped commands, so that they go through the same tracking as workers."""

from collections.abc import Sequence

from msgspec import Struct

from classifiers import State
from monitor.support.text import one_line
from monitor.wrapper import sessions

ORPHANED = "owner-gone"


class WrappedCommand(Struct, frozen=True):
    id: str
    key: str
    folder: str
    state: State
    reason: str | None
    activity: str
    run: int  # tells one run of it from the next
    changed: float


def observe_commands(ids: Sequence[str], running: bool) -> list[WrappedCommand]:
    """Those named, and with `running` every other one that is."""
    found = {s.id: s for s in sessions.every() if s.running} if running else {}
    found |= {session.id: session for session in map(sessions.load, ids) if session}
    return [_observe(session) for session in found.values()]


def _observe(session: sessions.Session) -> WrappedCommand:
    state, reason = State.ERRORED, session.label
    if session.unfinished:
        state, reason = (State.WORKING, "") if session.alive else (State.DEAD, ORPHANED)
    elif session.label == "exit:0":
        state, reason = State.COMPLETED, ""
    pid, ending = session.status["child_pid"], "" if session.running else f" ({session.label})"
    return WrappedCommand(
        id=session.id,
        key=f"cmd-{session.id}",
        folder=str(session.meta.get("cwd", "")),
        state=state,
        reason=reason or None,
        activity=one_line(session.command)[:200] + ending,
        run=pid if isinstance(pid, int) else int(session.changed * 1000),
        changed=session.changed,
    )
