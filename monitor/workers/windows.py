"""Pure: which worker `SESSION:WINDOW` stands for, so that it never passes to a neighbour.

tmux renumbers windows, and lets two have one name. So each agent's pane claims the index and the
name of its window, as `%4=api`, or as `%4!api` if another agent has it too.
"""

from collections.abc import Sequence
from urllib.parse import quote

from monitor.tmux.panes import Pane


def new_claims(agents: Sequence[Pane]) -> list[str]:
    """`agents` are the panes of one session that have run one."""
    if not agents:
        return []
    labels = [(pane, label) for pane in agents for label in _labels(pane)]
    counts = [label for _, label in labels]
    claims = (_claim(pane.id, label, shared=counts.count(label) > 1) for pane, label in labels)
    return [claim for claim in claims if claim not in agents[0].agent_windows.split()]


def labels_held(pane: Pane, claims: Sequence[str]) -> list[str]:
    """The best first. A name may go to a later window that is given it; an index may not."""
    return [
        label
        for label in _labels(pane)
        if _claim(pane.id, label, shared=True) not in claims
        and not (label.isdigit() and claimants(label, claims) - {pane.id})
    ]


def claimants(label: str, claims: Sequence[str]) -> set[str]:
    endings = (_claim("", label, shared=False), _claim("", label, shared=True))
    return {claim[: -len(endings[0])] for claim in claims if claim.endswith(endings)}


def _labels(pane: Pane) -> list[str]:
    name = pane.window
    chosen = name and not (pane.named_by_tmux or name.isdigit() or ".%" in name or name[40:])
    return [name, str(pane.index)] if chosen else [str(pane.index)]


def _claim(pane: str, label: str, *, shared: bool) -> str:
    return f"{pane}{'!' if shared else '='}{quote(label, safe='', errors='replace')}"
