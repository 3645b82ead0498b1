"""What a channel is given, and how it fails."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from monitor.notify.alert import Alert

_LISTED = 20


class ChannelError(Exception):
    """The alerts did not arrive, and are to be sent again."""


class Channel(Struct, frozen=True):
    send: Callable[[Sequence[Alert]], None]  # as one message
    states: tuple[str, ...] = ()  # it takes only these, if there are any
    digests: bool = True  # whether a burst is sent as one
    config: str = ""  # the file that lists it, if its queue may pass to a channel that replaces it

    def takes(self, alert: Alert) -> bool:
        return not self.states or alert.state in self.states


def digest(alerts: Sequence[Alert]) -> tuple[str, str]:
    """A title and a body."""
    if len(alerts) == 1:
        (alert,) = alerts
        return f"{alert.name} {alert.state}", alert.message
    lines = [f"• {alert.name}: {alert.state}" for alert in alerts[-_LISTED:]]
    more = [f"and {len(alerts) - _LISTED} more"] if len(alerts) > _LISTED else []
    return f"{len(alerts)} alerts", "\n".join(lines + more)
