"""What is remembered about a worker from one look to the next. Times are seconds awake."""

from msgspec import Struct

from classifiers import State

# Why a worker is DEAD or HUNG.
SHELL = "shell"
EXITED = "exited"
GONE = "gone"
CLOSED = "closed"  # gone, but after it had finished
SILENT = "silent"
STOPPED = "stopped"

OUTAGE = "tmux"  # the alert that stands for all workers when their server fails


class Raised(Struct, frozen=True):
    """One episode's alert, and how often it has gone out."""

    first: float
    last: float
    count: int


class History(Struct, frozen=True, kw_only=True):
    session: str
    folder: str
    agent: str | None = None  # the last one that this pane ran
    born: float  # when its session began, or as near as is known
    process: int = 0  # the last that held the terminal, other than a shell
    written: float  # when the look that last changed this began

    state: State  # before any timer has had its say
    reason: str | None = None
    since: float
    since_wall: float
    episode: int = 0  # tells two stays in one state apart
    resets_at: float | None = None

    subject: int = 0
    progress: int = 0
    draft: int = 0
    size: tuple[int, int] = (0, 0)
    changed: float  # when `progress` last moved
    grew: float | None = None  # when output was last seen to arrive with no other sign of work
    resized: float | None = None
    unsure: bool = False

    took_turn: bool = False
    leftover: int | None = None  # the subject that the pane's previous process left behind
    before_turn: int | None = None  # the subject when the running turn began
    saw_end: bool = False

    attempted: float | None = None  # the last answer to a trust dialog
    alerts: dict[str, Raised] = {}
