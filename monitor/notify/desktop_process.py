"""Shows the notification on its stdin through notify-py. `desktop.py` runs it."""

import json
import subprocess
import sys

from notifypy import BaseNotifier, Notify

_APPLESCRIPT = (
    "on run argv",
    "display notification (item 2 of argv) with title (item 1 of argv)",
    "end run",
)


class AppleScriptNotifier(BaseNotifier):  # type: ignore[misc]
    """notify-py's own helper for macOS is built for x86 alone."""

    def __init__(self, **_: object) -> None:
        pass

    def send_notification(
        self, notification_title: str, notification_subtitle: str, **_: object
    ) -> bool:
        script = [word for line in _APPLESCRIPT for word in ("-e", line)]
        texts = notification_title, notification_subtitle  # as arguments, so they stay text
        return subprocess.run(["osascript", *script, *texts], check=False).returncode == 0


if __name__ == "__main__":
    platform, title, body = json.load(sys.stdin)
    notify = Notify(use_custom_notifier=AppleScriptNotifier) if platform == "darwin" else Notify()
    sys.exit(not notify.send_notification(title, body, "babysit", "normal", "", None))
