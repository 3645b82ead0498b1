"""The twelve states of a worker, most pressing first."""

from enum import StrEnum


class State(StrEnum):
    DEAD = "DEAD"
    TUI_BLOCKED = "TUI-BLOCKED"
    HUNG = "HUNG"
    QUEUED = "QUEUED"
    WORKING = "WORKING"
    RATE_LIMITED = "RATE-LIMITED"
    ERRORED = "ERRORED"
    STALLED_COMPLETED = "STALLED-COMPLETED"
    HAS_WORK_NO_COMMIT = "HAS-WORK-NO-COMMIT"
    COMPLETED = "COMPLETED"
    IDLE = "IDLE"
    UNKNOWN = "UNKNOWN"


BUSY = frozenset({State.WORKING, State.QUEUED})
RESTING = frozenset({State.IDLE, State.COMPLETED})
TIMED = frozenset({State.HUNG, State.STALLED_COMPLETED, State.HAS_WORK_NO_COMMIT})
FINISHED = frozenset({State.COMPLETED, State.STALLED_COMPLETED, State.HAS_WORK_NO_COMMIT})

# Reasons that the monitor acts on. A profile may give any other.
TRUST = "trust"
QUESTION = "question"
INTERRUPTED = "interrupted"
BACKGROUND_SHELL = "background-shell"
STARTING = "starting"
LONG_WAITS = frozenset({"tool", "api-retry", "background-agent"})

# A finish marker of this many seconds reads as stalled when nobody saw the turn end.
LONG_TURN = 30 * 60
