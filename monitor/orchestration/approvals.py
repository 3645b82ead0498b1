"""The rules that say which breakpoints may be approved without a person."""

import os
import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from monitor.orchestration.errors import RunError
from monitor.orchestration.store import disk
from monitor.orchestration.store.values import JsonObject, decode_file, encode, present, stamp
from monitor.support import locks

APPROVE, NEVER = "auto-approve", "never-auto-approve"
_SCHEMA = "2026.01.breakpoint-rules-v1"
_ALWAYS_ASK = ("destroy.", "delete.", "auth.", "cred.")
_PATTERN = re.compile(r"([^\s()']{1,200}) *(?:\((.*)\))?")
_PREDICATE = r"""(?:tags +contains|expert *=) *(?:'[^']+'|"[^"]+")"""


def path() -> Path:
    return Path.home() / ".a5c/breakpoint-approvals/rules.json"


def parse(pattern: str) -> tuple[str, list[tuple[str, str]]]:
    """The glob, and each (attribute, value) that must be there."""
    found = _PATTERN.fullmatch(pattern.strip())
    tests = found[2] if found else None
    if not found or (
        tests is not None
        and not re.fullmatch(rf" *{_PREDICATE}(?: +(?i:and) +{_PREDICATE})* *", tests)
    ):
        raise RunError(
            "INVALID_PATTERN",
            f"{pattern!r} is not a pattern. "
            "Write GLOB, or GLOB(tags contains 'x' AND expert = 'y').",
        )
    predicates = re.findall(_PREDICATE, tests or "")
    return found[1], [
        ("tags" if text.startswith("tags") else "expert", text[text.index(text[-1]) + 1 : -1])
        for text in predicates
    ]


def load() -> list[JsonObject]:
    try:
        document = decode_file(path())
    except FileNotFoundError:
        return []
    rules = document.get("rules") if isinstance(document, dict) else None
    needed = ("id", "pattern", "action")
    if isinstance(rules, list) and all(
        isinstance(r, dict) and all(isinstance(r.get(k), str) for k in needed) for r in rules
    ):
        return rules
    raise RunError(
        "INVALID_RULES", f"{path()} is not a list of rules, each with an id, pattern and action."
    )


def edit(
    change: Callable[[list[JsonObject]], list[JsonObject]], *, dry_run: bool
) -> list[JsonObject]:
    if dry_run:
        return change(load())
    disk.make_folder(path().parent)
    with locks.held(path().parent):
        rules = change(load())
        disk.write(path(), encode({"schemaVersion": _SCHEMA, "rules": rules}), path().parent)
    return rules


def with_rule(
    rules: list[JsonObject], pattern: str, action: str, source: str | None, note: str | None
) -> list[JsonObject]:
    """A rule that has this pattern already is changed in place."""
    parse(pattern)
    new = {
        "id": f"rule-{os.urandom(4).hex()}",
        "pattern": pattern,
        "createdAt": stamp(),
        "createdBy": source or "cli",
    }
    given = present(action=action, source=source, note=note)
    if any(rule["pattern"] == pattern for rule in rules):
        return [rule | given if rule["pattern"] == pattern else rule for rule in rules]
    return [*rules, new | given]


def routing(task: JsonObject) -> JsonObject:
    """A task of the kind `breakpoint` may have it at the top, or under that name."""
    body = task.get("breakpoint")
    places = (task, body, isinstance(body, dict) and body.get("payload"), task.get("metadata"))
    return {
        key: value for place in places if isinstance(place, dict) for key, value in place.items()
    }


def verdict_for(task: JsonObject) -> JsonObject:
    fields = routing(task)
    id_ = str(fields.get("breakpointId") or fields.get("label") or "breakpoint")
    tags, experts = (fields.get(name) or [] for name in ("tags", "expert"))
    return verdict(load(), id_, _listed(tags), _listed(experts))


def reserves(verdict: JsonObject) -> bool:
    """Whether a rule or a protected id keeps the breakpoint for a person."""
    return not verdict["recommended"] and bool(verdict.keys() & {"blockedByPosture", "matchedRule"})


def _listed(given: object) -> list[str]:
    return [str(each) for each in (given if isinstance(given, list) else [given])]


def verdict(
    rules: Sequence[JsonObject], id_: str, tags: Sequence[str], experts: Sequence[str]
) -> JsonObject:
    def answer(recommended: bool, reason: str, **more: object) -> JsonObject:
        return {"recommended": recommended, "reason": reason, "consecutiveApprovals": 0, **more}

    if id_.lower().startswith(_ALWAYS_ASK):
        category = id_.partition(".")[0]
        return answer(
            False,
            f"A {category}.* breakpoint always needs a person.",
            blockedByPosture=True,
            effectiveCategory=category,
        )
    fitting = [rule for rule in rules if _fits(rule, id_, {"tags": tags, "expert": experts})]
    if rule := next((rule for rule in fitting if rule["action"] != APPROVE), None):
        return answer(False, f"Rule {rule['pattern']} says never.", matchedRule=rule["id"])
    if fitting:
        return answer(
            True, f"Rule {fitting[0]['pattern']} approves it.", matchedRule=fitting[0]["id"]
        )
    return answer(False, "No rule matches.")


def _fits(rule: JsonObject, id_: str, attributes: dict[str, Sequence[str]]) -> bool:
    try:
        glob, predicates = parse(rule["pattern"])
    except RunError:
        # Another tool stored it unchecked. It can forbid, by its glob, but not approve.
        if rule["action"] == APPROVE:
            return False
        glob, predicates = rule["pattern"].partition("(")[0].strip(), []
    only_stars = re.sub(r"[?\[]", r"[\g<0>]", glob)
    return fnmatchcase(id_, only_stars) and all(
        value in attributes[name] for name, value in predicates
    )
