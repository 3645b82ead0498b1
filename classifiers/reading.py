"""What one screen says, and the evidence for it."""

from msgspec import Struct

from classifiers.menus import Menu
from classifiers.profile import Answer, Rule
from classifiers.states import LONG_TURN, State


class Hit(Struct, frozen=True):
    """A rule that fitted. `row` is None when it matched the title or an empty region."""

    rule: Rule
    row: int | None

    @property
    def region(self) -> str:
        return self.rule.region


class Dialog(Struct, frozen=True):
    """What a worker is being asked."""

    question: str
    detail: tuple[str, ...] = ()  # what else it says about that, such as the command
    menu: Menu | None = None
    answer: Answer | None = None  # only a trust dialog has one
    accept: int | None = None  # the option of `menu` that `answer` chooses


class StatusLine(Struct, frozen=True):
    pr: int | None = None
    branch: str | None = None
    uncommitted: bool | None = None


class Reading(Struct, frozen=True, kw_only=True):
    agent: str
    state: State
    reason: str | None = None
    activity: str = ""
    hits: tuple[Hit, ...] = ()  # the rule that decided, then any that refined it
    unsure: bool = False  # the same frame could also be a turn that is still running
    regions: dict[str, list[int]] = {}
    box_rows: tuple[int, int] | None = None  # the prompt and last row of a box that takes messages
    subagent_view: bool = False  # the box is a subagent's
    hidden_agents: bool = False  # subagents may be running, though nothing shows it
    draft: str = ""
    menu: Menu | None = None
    dialog: Dialog | None = None
    turn_seconds: float | None = None
    notice: str = ""  # a limit's own words, which may hold the time of its reset
    status_line: StatusLine = StatusLine()
    digest: int = 0  # a digest of the dialog, or of how the transcript ends
    progress: int = 0  # a digest of all but the spinner and timers

    @property
    def accept(self) -> int | None:
        return self.dialog.accept if self.dialog else None

    @property
    def frame_state(self) -> State:
        """The state when this one frame is all there is to go by."""
        if self.state is State.UNKNOWN:
            return State.DEAD
        if self.state is State.COMPLETED and (self.turn_seconds or 0) >= LONG_TURN:
            return State.STALLED_COMPLETED
        return self.state
