"""Reads an agent's arguments, and writes those that bring it back."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from classifiers.profile import Restart, pattern

Flag = tuple[str, ...]  # with its values


class Arguments(NamedTuple):
    flags: tuple[Flag, ...]  # those that are to be given again
    had_conversation: bool  # it was given a prompt, or something to resume
    unclear: str | None = None  # a flag after which a word could be a value or a prompt


def sorted_out(words: Sequence[str], restart: Restart) -> Arguments:
    kept: list[Flag] = []
    rest, had_conversation = list(reversed(words)), False
    while rest and (word := rest.pop()) != "--":
        if not _is_flag(word):
            had_conversation = True
            continue
        name, joined, _ = word.partition("=")
        if not name.startswith("--") and pattern(restart.valued).fullmatch(word[:2]):
            name, joined = word[:2], word[2:]
        flag, many = [word], pattern(restart.lists).fullmatch(name)
        if many or (not joined and pattern(restart.valued).fullmatch(name)):
            while rest and not _is_flag(rest[-1]) and (many or not flag[1:]):
                flag.append(rest.pop())
        elif rest and not (
            joined or _is_flag(rest[-1]) or pattern(restart.switches).fullmatch(name)
        ):
            return Arguments((), True, unclear=name)
        if pattern(restart.dropped).fullmatch(name):
            had_conversation = True
        else:
            kept.append(tuple(flag))
    return Arguments(tuple(kept), had_conversation or bool(rest))


def to_resume(
    flags: Iterable[Flag], restart: Restart, conversation: str | None, modes: Iterable[str | None]
) -> list[str]:
    """`modes` are those that the agent may have been in. It comes back in the narrowest."""
    mode_of = {flag: mode for mode in restart.modes for flag in mode.flags}
    given = {flag: mode_of.get(_spelled_out(flag)) for flag in flags}
    seen = set(modes)
    known = [mode for mode in restart.modes if mode.name in seen]
    words = [
        word
        for flag, mode in given.items()
        if not known or mode in (None, known[0])
        for word in flag
    ]
    kept_by_itself = restart.resumes_mode and conversation and not any(given.values())
    if known and known[0] not in given.values() and known[0].flags and not kept_by_itself:
        words += known[0].flags[0].split()
    resume = [word.replace("{id}", conversation) for word in restart.resume] if conversation else []
    return [*resume, *words]


def _spelled_out(flag: Flag) -> str:
    return re.sub(r"^(-\w)=?(?=\S)|^(--[\w-]+)=", r"\1\2 ", " ".join(flag))


def _is_flag(word: str) -> bool:
    return bool(re.match(r"--$|--?\w[\w.-]*(?:=|$)|-\w\S*$", word))
