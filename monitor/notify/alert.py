"""An alert as a record. It becomes a line only when somebody is to read it."""

from msgspec import Struct, field

from monitor.support.secrets import masked
from monitor.support.text import one_line

UNWATCHED = "UNWATCHED"  # in place of a state, when the watching itself has stopped


class Suggestion(Struct, frozen=True):
    purpose: str
    command: str


class Alert(Struct, frozen=True):
    time: float
    name: str
    state: str
    text: str = field(name="message")
    suggestions: tuple[Suggestion, ...] = ()
    reminder: int = 0
    id: str | None = None  # the same in every watch that shows it

    @property
    def message(self) -> str:
        """A command comes last, so that it can be copied to the end of the line."""
        reminder = f" (reminder {self.reminder})" if self.reminder else ""
        steps = " · ".join(f"{step.purpose}: {step.command}" for step in self.suggestions)
        return one_line(f"{masked(one_line(self.text))}{reminder} {steps}").rstrip()

    @property
    def line(self) -> str:
        return f"{self.name}: {self.state} — {self.message}"
