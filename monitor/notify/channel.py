"""What a channel is given, and how it fails."""

from collections.abc import Callable, Sequence

from msgspec import Struct

_LISTED = 20


class Notice(Struct, frozen=True):
    time: float
    name: str
    state: str
    message: str

    @property
    def line(self) -> str:
        return f"{self.name}: {self.state} {self.message}"


class ChannelError(Exception):
    """The notices did not arrive, and are to be sent again."""


class Channel(Struct, frozen=True):
    send: Callable[[Sequence[Notice]], None]  # as one message
    states: tuple[str, ...] = ()  # it takes only these, if there are any
    digests: bool = True  # whether a burst is sent as one


def digest(notices: Sequence[Notice]) -> tuple[str, str]:
    """A title and a body."""
    if len(notices) == 1:
        (notice,) = notices
        return f"{notice.name} {notice.state}", notice.message[:1].upper() + notice.message[1:]
    lines = [f"• {notice.name}: {notice.state}" for notice in notices[-_LISTED:]]
    more = [f"and {len(notices) - _LISTED} more"] if len(notices) > _LISTED else []
    return f"{len(notices)} alerts", "\n".join(lines + more)
