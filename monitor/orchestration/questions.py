"""What a breakpoint asks, as it is shown to a person, and how their words answer it."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from monitor.orchestration import approvals
from monitor.orchestration.store.ledger import Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.store.values import Json, JsonObject, present
from monitor.support.text import one_line

_NOT_SHOWN = ("runId", "label", "breakpointId", "strategy", "tags", "expert")
_ANSWER = re.compile(
    r"(?:(approve|reject)(?:[\s,:]+|$))?(?:(\d{1,3})\s*(?:[:.]|$))?\s*(.*)", re.I | re.S
)
_MEANINGS = (  # of an option, by its first word
    (re.compile(r"\W*(?:approve|accept|yes|proceed)\b", re.I), True),
    (
        re.compile(r"\W*(?:reject|revise|request changes|abort|cancel|stop|no *(?:[,—-]|$))", re.I),
        False,
    ),
)
_MOST_FILES, _FILE_LINES, _FILE_BYTES, _FACT_LINES, _WIDEST = 20, 15, 8192, 40, 1000


class Question(NamedTuple):
    title: str
    text: str
    facts: JsonObject  # its summary, and whatever else it was given
    files: list[tuple[str, Path]]  # each with its label
    options: list[str]

    @property
    def line(self) -> str:
        return one_line(": ".join(dict.fromkeys(filter(None, (self.title, self.text)))))


def question_of(run: Run, effect: Effect) -> Question:
    task = run.definition(effect)
    given = approvals.routing(task)
    payload = given.get("payload", task.get("breakpoint"))
    fields = dict(payload) if isinstance(payload, dict) else {"question": payload}
    context = fields.pop("context", None)
    fields = (context if isinstance(context, dict) else present(context=context)) | fields
    own = {name: fields.pop(name, None) or given.get(name) for name in ("title", "question")}
    files, options = (_listed(fields.pop(n, None) or given.get(n)) for n in ("files", "options"))
    text = own["question"] or fields.pop("message", None) or task.get("description") or ""
    title = "" if own["title"] == "breakpoint" and text else own["title"] or effect.label
    fields = present(previousFeedback=given.get("previousFeedback")) | fields
    return Question(
        _text(title),
        _text(text),
        {name: value for name, value in fields.items() if name not in _NOT_SHOWN and value != ""},
        [_file(run, each) for each in files],
        [one_line(_named(each, "label", "title", "name", "value", "id")) for each in options],
    )


def shown(question: Question, *, excerpts: bool = True) -> list[str]:
    """Lines that are safe to print. What is asked comes last, beside the place to answer."""
    lines = files_of(question, excerpts=excerpts)
    lines += question.title.splitlines() if question.title != question.text else []
    for name, value in present(**question.facts).items():
        rows = _rows(value)
        lines += (
            [f"{name}: {rows[0]}"] if len(rows) == 1 else [f"{name}:", *(f"  {r}" for r in rows)]
        )
    lines += question.text.splitlines()
    lines += [f"{number}. {option}" for number, option in enumerate(question.options, 1)]
    return list(map(_printable, lines))


def files_of(question: Question, *, excerpts: bool = True) -> list[str]:
    lines = []
    for label, path in question.files[:_MOST_FILES]:
        lines.append(f"File: {path}" + (f" ({label})" if label else ""))
        lines += _beginning(path) if excerpts else []
    if others := question.files[_MOST_FILES:]:
        lines.append(f"… and {len(others)} more files")
    return list(map(_printable, lines))


def how_to_answer(options: Sequence[str]) -> str:
    if options:
        return "Type an option's number, approve or reject, then a colon and any feedback"
    return "Type approve or reject, then any feedback"


def answer(typed: str, options: Sequence[str]) -> JsonObject | str:
    """The breakpoint's value, or why this is no answer."""
    found = _ANSWER.fullmatch(typed.strip())
    word, number, feedback = found.groups("") if found else ("", "", "")
    if number and not options:
        number, feedback = "", typed.strip()[len(word) :].lstrip(" \t,:")
    if number and not 1 <= int(number) <= len(options):
        return f"There is no option {number}."
    option = options[int(number) - 1] if number else None
    said = {"approve": True, "reject": False}.get(word.lower())
    meant = next((means for words, means in _MEANINGS if words.match(option or "")), None)
    if said is None and meant is None:
        return (
            f"Say what that means: approve {number}, or reject {number}."
            if option
            else f"{how_to_answer(options)}."
        )
    if None not in (said, meant) and said != meant:
        return f"Option {number} does not {word.lower()} it."
    words = present(option=option, feedback=feedback or None, response=feedback or option)
    return {"approved": meant if said is None else said, **words}


def _printable(line: str) -> str:
    return one_line(line[:_WIDEST] + "…" * (len(line) > _WIDEST))


def _listed(given: Json) -> list[Json]:
    return given if isinstance(given, list) else [given] if given else []


def _named(given: Json, *keys: str) -> str:
    named = (given[key] for key in keys if given.get(key)) if isinstance(given, dict) else iter(())
    return _text(next(named, given))


def _text(value: Json) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _rows(value: Json) -> list[str]:
    if isinstance(value, dict):
        rows = [f"{name}: {_text(each)}" for name, each in value.items()]
    else:
        rows = [f"- {_text(each)}" for each in value] if isinstance(value, list) else []
    rows = rows or _text(value).splitlines() or [""]
    return rows[:_FACT_LINES] + ["…"] * (len(rows) > _FACT_LINES)


def _file(run: Run, given: Json) -> tuple[str, Path]:
    name = one_line(_named(given, "path"))[:_WIDEST]
    places = [folder / name for folder in (run.workspace, run.folder)]
    label = given.get("label") if isinstance(given, dict) else None
    return _text(label or ""), next(filter(os.path.exists, places), places[0])


def _beginning(path: Path) -> list[str]:
    try:
        if not path.is_file():
            return ["  (a folder)" if path.is_dir() else "  (it does not exist)"]
        with path.open("rb") as file:
            data = file.read(_FILE_BYTES + 1)
    except (OSError, ValueError):
        return ["  (it cannot be read)"]
    rows = [] if b"\0" in data else data.decode("utf-8-sig", errors="replace").splitlines()
    more = len(rows) > _FILE_LINES or len(data) > _FILE_BYTES
    return [f"  │ {row}" for row in rows[:_FILE_LINES] + ["…"] * more]
