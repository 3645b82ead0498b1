"""What one screen says, and the evidence for it."""

from msgspec import Struct

from classifiers.menus import Menu
from classifiers.profile import Phrases, Rule, TrustMenu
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
    detail: tuple[str, ...] = ()  # each other line that it says, such as the command
    menu: Menu | None = None
    cut: bool = False  # the screen shows only a part of what it is about
    rows: tuple[int, ...] = ()
    wording: str = ""  # all that stands above the options
    context: int = 0  # a digest of the transcript above it
    trust: TrustMenu | None = None  # only a trust dialog has one
    accept: int | None = None  # the index of the option that `trust` chooses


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
    obscured: bool = False  # it is covered or scrolled, so a turn may be running unseen
    regions: dict[str, list[int]] = {}
    box_rows: tuple[int, int] | None = None  # the prompt and last row of a box that takes messages
    subagent_view: bool = False  # the box is a subagent's
    hidden_agents: bool = False  # subagents may be running, though nothing shows it
    draft: str = ""
    dialog: Dialog | None = None
    prompt: str = ""  # the start of the latest, if it is on screen
    asks: str = ""  # the question that a finished turn ends on
    passing: bool = False  # its error may be gone at another try
    mode: str | None = None  # of permissions, if the profile has any and the screen shows which
    turn_seconds: float | None = None
    notice: str = ""  # a limit's own words, which may hold the time of its reset
    status_line: StatusLine = StatusLine()
    phrases: Phrases = Phrases()
    digest: int = 0  # a digest of the dialog, or of how the transcript ends
    progress: int = 0  # a digest of all but the spinner and timers

    @property
    def menu(self) -> Menu | None:
        return self.dialog.menu if self.dialog else None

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
