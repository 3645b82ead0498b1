"""A dialog, whole, as lines for a terminal."""

from monitor.support.text import one_line
from monitor.workers.asking import OpenDialog

_BOXES = {None: "", True: "[x] ", False: "[ ] "}


def dialog_text(dialog: OpenDialog) -> str:
    lines = [f"  {line}" for line in dialog.detail.split("\n") if dialog.detail]
    lines += ["  (Its screen shows only a part of this.)"] * dialog.cut
    lines.append(dialog.question)
    for option in dialog.options:
        about = f" — {option.description}" if option.description else ""
        lines.append(f"  {option.number}. {_BOXES[option.ticked]}{option.label}{about}")
    lines += ["  (There are more options than its screen shows.)"] * dialog.more_options
    return "\n".join(map(one_line, [*lines, f"Dialog {dialog.id}"]))
