"""The tmux options in which babysit keeps what should last as long as a session or a pane."""

from collections.abc import Iterable

from monitor.tmux.client import Tmux

AGENT_PANES = "@babysit-agent-panes"
AGENT_WINDOWS = "@babysit-agent-windows"
LAUNCH, STAMP_LENGTH = "@babysit-launch", 8
_BYTES_A_CALL = 12_000  # tmux refuses a command of more than about 16 kB


def set_options(tmux: Tmux, settings: Iterable[tuple[str, ...]]) -> None:
    """Each is the arguments of one `set-option`."""
    words: list[str] = []
    size = 0
    for setting in settings:
        more = (";", "set-option", "-q", *setting)
        if words and size + len(" ".join(more)) > _BYTES_A_CALL:
            tmux.attempt(*words[1:])
            words, size = [], 0
        words += more
        size += len(" ".join(more))
    if words:
        tmux.attempt(*words[1:])
