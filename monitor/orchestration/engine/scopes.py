"""Pure: numbers the steps of each branch, so that the order in which they finish does not count."""

from collections.abc import Iterator


class Scope:
    """One branch.

    The top one counts S000001, S000002... Each branch of a `parallel` takes its parent's next
    number, for its first step. Its later ones add its depth and their count: S000002.1.2.
    """

    def __init__(self, label: str = "", parent: "Scope | None" = None) -> None:
        self.label, self._parent = label, parent
        self.depth: int = parent.depth + 1 if parent else 0
        self._steps = 0
        self._notes: dict[str, int] = {}  # since the last step, by kind
        self._failures: list[str] = []  # its own, and its branches'
        self._inherited = len(parent._failures) if parent else 0

    def step(self) -> str:
        self._steps, self._notes = self._steps + 1, {}
        if not self.label:
            return f"S{self._steps:06}"
        return self.label if self._steps == 1 else f"{self.label}.{self.depth}.{self._steps}"

    def branch(self) -> "Scope":
        return Scope(self.step(), self)

    def position(self, kind: str) -> str:
        """For a log line or a clock reading. These take no step, so adding one moves none."""
        self._notes[kind] = self._notes.get(kind, 0) + 1
        return f"{kind}:{self.label}/{self.depth}/{self._steps}/{self._notes[kind]}"

    def failed(self, effect_id: str) -> None:
        self._failures.append(effect_id)
        if self._parent:
            self._parent.failed(effect_id)

    def failures(self, count: int | None = None) -> Iterator[str]:
        """The effects whose failure came before this point of the branch."""
        yield from self._failures[:count]
        if self._parent:
            yield from self._parent.failures(self._inherited)
