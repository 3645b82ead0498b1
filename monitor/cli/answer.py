"""`babysit answer`."""

import sys
from contextlib import suppress

import click
import msgspec

from classifiers import State
from monitor.cli.context import look_at, note_in_history
from monitor.cli.hosts import FarWorker
from monitor.cli.options import complete_names, host_option, json_option, place_options
from monitor.cli.target import elsewhere
from monitor.errors import BabysitError, NotSentError, TmuxError
from monitor.remediation import answers, choices, messages
from monitor.support.text import one_line
from monitor.views.dialog import dialog_text
from monitor.workers.asking import OpenDialog
from monitor.workers.fleet import Cue, Fleet
from monitor.workers.worker import Worker

_NEXT_DIALOG = 0.15


@click.command()
@click.argument("name", shell_complete=complete_names)
@click.argument("words", nargs=-1, metavar="OPTION...")
@click.option("--dialog", "id_", metavar="ID", help="Type nothing unless this very dialog is open.")
@click.option("--text", metavar="TEXT", help="For the option that takes your own words.")
@host_option
@json_option("Print JSON.")
@place_options
def answer(
    name: str,
    words: tuple[str, ...],
    id_: str | None,
    text: str | None,
    hosts: tuple[str, ...],
    as_json: bool,
) -> None:
    """Choose an option of a worker's dialog.

    OPTION is a number or a label; a multiple choice takes several. The ID is in the alert, and in
    `babysit status -s NAME`. Without it you are shown the dialog and asked, at a terminal.
    """
    text = _checked(text)
    if far := elsewhere(name, hosts):
        if id_ is None or not (words or text):
            id_, words = _ask(name, _dialog_of(far), id_, words, text)
        given = [f"--dialog={id_}", *([f"--text={text}"] if text else [])]
        far.relay(["answer", *given, "--", far.name, *words], as_json)
    fleet, worker, seen = look_at(name, own_pane=False, to_type=True)
    if id_ is None or not (words or text):
        if worker.dialog and (why := answers.refusal(fleet, seen)):
            raise BabysitError(f"{worker.name} cannot be answered from here: {why}.")
        if seen.reading.menu:
            choices.chosen(seen.reading.menu, words)
        id_, words = _ask(worker.name, worker.dialog, id_, words, text)
    try:
        chosen = answers.give(fleet, seen, answers.Answer(id_.strip().lower(), words, text))
    except NotSentError as error:
        typed = (
            "Keys were typed: look before you answer again" if error.typed else "Nothing was typed"
        )
        dialog = _now(fleet, worker).dialog
        shows = f" It shows:\n{dialog_text(dialog)}" if dialog else ""
        raise BabysitError(f"{worker.name} was not answered: {error}. {typed}.{shows}") from error
    labels = [option.label for option in chosen]
    said = "chose " + ", ".join(f'"{label}"' for label in labels)
    entry = f'{said} at "{seen.reading.activity}"' + f", with {len(text or '')} characters" * bool(
        text
    )
    note_in_history(fleet, "key", worker.name, State.TUI_BLOCKED, f"{entry}, by babysit answer")
    fleet.clock.sleep(_NEXT_DIALOG)
    following = _now(fleet, worker).dialog
    if as_json:
        fields = {"name": worker.name, "session": seen.pane.session, "pane": worker.pane}
        done = {"answered": id_, "chosen": labels, "dialog": following}
        click.echo(msgspec.json.encode(fields | done))
    else:
        click.echo(one_line(f"{worker.name}: {said}"))
        if following:
            click.echo(f"It now asks:\n{dialog_text(following)}")


def _checked(text: str | None) -> str | None:
    """A field holds one line."""
    if text is None:
        return None
    if not (line := " ".join(messages.cleaned(text).split("\n"))):
        raise click.UsageError("--text is empty.")
    if len(line) > answers.MAX_TEXT:
        raise BabysitError(f"--text is over {answers.MAX_TEXT:,} characters. Name a file in it.")
    return line


def _now(fleet: Fleet, worker: Worker) -> Worker:
    with suppress(TmuxError):
        return next(
            (w for w in fleet.advance(Cue(keys=[worker.key])) if w.key == worker.key), worker
        )
    return worker


def _dialog_of(far: FarWorker) -> OpenDialog | None:
    found = far.host.workers([far.name])
    if len(found) != 1:
        raise BabysitError(f"Choose from: {', '.join(worker['name'] for worker in found)}.")
    return msgspec.convert(found[0].get("dialog"), OpenDialog | None)


def _ask(
    name: str, dialog: OpenDialog | None, id_: str | None, words: tuple[str, ...], text: str | None
) -> tuple[str, tuple[str, ...]]:
    """The id of the dialog that the person has seen, and their choice."""
    if dialog is None:
        raise BabysitError(f"{name} shows no dialog. Nothing was typed.")
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        lacks = "--dialog ID, so that no other dialog gets the answer" if id_ is None else "OPTION"
        raise BabysitError(
            f"Without a terminal, give {lacks}. {name} shows:\n{dialog_text(dialog)}"
        )
    click.echo(dialog_text(dialog), err=True)
    if words or text:
        click.confirm(one_line(f"Answer {' and '.join(words) or text}?"), abort=True, err=True)
        return dialog.id, words
    return dialog.id, (click.prompt("Option", err=True),)
