"""Pure: the dialog that a worker waits on, as it is shown to a person and named in an answer."""

from msgspec import Struct

from classifiers.reading import Dialog
from monitor.observe.observer import Observation
from monitor.support.text import letters

_TELLING = 24  # letters of a command


class Choice(Struct, frozen=True):
    number: int
    label: str
    description: str = ""
    ticked: bool | None = None


class OpenDialog(Struct, frozen=True):
    id: str
    question: str
    detail: str = ""
    options: tuple[Choice, ...] = ()
    multiple: bool = False
    cut: bool = False  # there is more to what it asks about than `detail`
    more_options: bool = False


def open_dialog(seen: Observation, answers: int) -> OpenDialog:
    """`answers` counts those that the worker has been given."""
    dialog = seen.reading.dialog or Dialog(seen.reading.activity)
    menu, whole = dialog.menu, _whole_command(seen, dialog)
    options = menu.options if menu else ()
    return OpenDialog(
        id=dialog_ids(seen, answers)[0],
        question=dialog.question,
        detail="\n".join([*dialog.detail, *([f"The whole command: {whole}"] if whole else [])]),
        options=tuple(
            Choice(o.number, o.label, o.description, o.ticked) for o in options if o.number
        ),
        multiple=bool(menu and menu.multiple),
        cut=dialog.cut and not whole,
        more_options=bool(menu and menu.scrolls),
    )


def dialog_ids(seen: Observation, answers: int) -> list[str]:
    """The best first. The second is what a look gave before the agent's files had the call.

    A dialog may hide a part of its command, or be asked twice in the same words. The call, or
    else the transcript above, tells those apart.
    """
    from hashlib import blake2b  # it loads OpenSSL, which a look with no dialog can spare

    dialog = seen.reading.dialog or Dialog(seen.reading.activity, context=seen.reading.digest)
    texts = [option.text for option in dialog.menu.options] if dialog.menu else []
    facts = seen.pane.key, seen.program.pid, answers, dialog.question, dialog.wording, texts
    return [
        blake2b(ascii((facts, which)).encode(), digest_size=4).hexdigest()
        for which in (*filter(None, [call_of(seen)]), dialog.context)
    ]


def call_of(seen: Observation | None) -> str:
    return seen.conversation.call if seen and seen.conversation else ""


def _whole_command(seen: Observation, dialog: Dialog) -> str:
    """From the agent's files, if the screen shows one end of it and not all of it."""
    command = seen.conversation.command if seen.conversation else ""
    whole, shown = letters(command), letters("".join((*dialog.detail, dialog.question)))
    in_part = whole[:_TELLING] in shown or whole[-_TELLING:] in shown
    return command if in_part and whole not in shown else ""
