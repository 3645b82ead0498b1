"""What is remembered about a worker from one look to the next. Times are seconds awake."""

from msgspec import Struct, field

from classifiers import State

# Why a worker is DEAD or HUNG.
SHELL = "shell"
EXITED = "exited"
GONE = "gone"
CLOSED = "closed"  # gone, but after it had finished
QUIT = "quit"  # somebody ended it on purpose, at rest
SILENT = "silent"
STOPPED = "stopped"
UNREADABLE = "unreadable"  # why one is UNKNOWN, and the key of its alert

OUTAGE = "tmux"  # the alert that stands for all workers when their server fails
REAL_WORK = 3.0  # a shorter turn may be flapping


class Raised(Struct, frozen=True):
    """One episode's alert, and how often it has gone out."""

    first: float
    last: float
    count: int


class Check(Struct, frozen=True):
    """A CI check that is failing, or has been."""

    job: str = ""  # the run of it that was read last
    commit: str = ""
    kind: str = ""  # the class of its error
    message: str | None = None  # for the worker; None if its log holds no file and line
    polls: int = 0  # in a row on which it failed with this class
    told: str | None = None  # the class that was last dealt with, until the check passes
    told_commit: str = ""
    escalated: bool = False
    sent: dict[str, float] = {}  # when a message about each class went out
    unread: bool = False  # its log could not be fetched, and is to be tried again


class Driving(Struct, frozen=True):
    next_poll: float = 0
    failures: int = 0  # of gh, in a row
    note: str = ""  # what was last said about this worker's CI
    settled: bool = False  # nothing more can fail: all checks passed, or the PR is closed
    checks: dict[str, Check] = {}


class Nudged(Struct, frozen=True):
    """The latest message that told a worker to go on, and how many there have been."""

    episode: int
    at: float
    count: int


class Record(Struct, frozen=True, kw_only=True):
    name: str = ""
    session: str
    folder: str
    agent: str | None = None  # the last one that this pane ran
    born: float  # when its session began, or as near as is known
    process: int = 0  # the last that held the terminal, other than a shell
    written: float  # when the look that last changed this began
    read_by: float = 0  # when that look had read its screen, at the latest

    state: State  # before any timer has had its say
    reason: str | None = None
    since: float
    since_wall: float
    episode: int = 0  # tells two stays in one state apart
    resets_at: float | None = None

    digest: int = field(default=0, name="subject")  # the key in a stored record
    progress: int = 0
    draft: int = 0
    size: tuple[int, int] = (0, 0)
    changed: float  # when `progress` last moved
    grew: float | None = None  # when output was last seen to arrive with no other sign of work
    resized: float | None = None
    unsure: bool = False
    doubted: bool = False  # its screen has been covered ever since it was first seen

    took_turn: bool = False
    leftover: int | None = None  # the digest that the pane's previous process left behind
    before_turn: int | None = None  # the digest when the running turn began
    saw_end: bool = False
    at_rest: bool = False  # it was, until this state began
    had_queue: bool = False  # a message was waiting when this state began
    inferred: bool = False  # the state comes from what was seen to happen, not from the frame

    unread_since: float | None = None  # while its pane cannot be read
    status_file: str = ""  # its process's own, which outlives a crash
    had_status: bool = False  # that file was seen to exist

    attempted: float | None = None  # the last answer to a trust dialog
    alerts: dict[str, Raised] = {}
    driving: Driving = field(default_factory=Driving)
    resumed: Nudged | None = None
    retried: Nudged | None = None
    answers: int = 0  # how many of its dialogs `answer` has closed
    answered: float | None = None  # when it began to close the latest
    leaving: float | None = None  # when it was last seen to be on its way out
    muted: bool = False
    muted_until: float | None = None  # by the wall clock


def is_overtaken(record: Record, began: float) -> bool:
    """Whether the record may come from a later screen than a look that `began` then has seen."""
    return record.written != began and max(record.written, record.read_by) > began
