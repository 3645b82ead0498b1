"""Desktop notifications through notify-py, in a process of its own: it has no timeout."""

import html
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from monitor.notify import channel_process
from monitor.notify.alert import Alert
from monitor.notify.channel import ChannelError, digest

TIMEOUT = 5.0
_BUS = "DBUS_SESSION_BUS_ADDRESS"
_PROGRAM = str(Path(__file__).with_name("desktop_process.py"))


def session_bus() -> str | None:
    """The desktop's bus, which cron does not name."""
    if address := os.environ.get(_BUS):
        return address
    socket = Path(os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}", "bus")
    return f"unix:path={socket}" if socket.is_socket() else None


def send(alerts: Sequence[Alert]) -> None:
    title, body = digest(alerts)
    if sys.platform == "linux":  # notify-send reads backslashes, and the desktop reads markup
        body = html.escape(body, quote=False).replace("\\", "&#92;")
    bus = session_bus()
    # Each text starts with words of ours, so neither can be taken for an option.
    message = json.dumps(
        [sys.platform, f"babysit: {title}", body if body[:1] != "-" else f" {body}"]
    )
    if channel_process.run(
        [sys.executable, "-P", _PROGRAM], message, TIMEOUT, {_BUS: bus} if bus else {}
    ):
        no_bus = sys.platform == "linux" and bus is None
        raise ChannelError("no desktop bus was found" if no_bus else "the desktop did not take it")
