"""Loads the bundled profiles and the user's own, and finds the one that a program belongs to.

A bundled file is two documents: how to know the agent, and the rest. A look needs the first of
every file, and the second of few.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from classifiers import documents
from classifiers.profile import Marks, Phrases, Profile, ProfileError, Rule, pattern

GENERIC = "generic"
_BUNDLED = Path(__file__).with_name("agents")
_PARTING = b"\n---\n"
_FRAGMENT = re.compile(r"%\{(\w+)\}")
_NOT_PATTERNS = {"name", "extends", "command", "id", "reason", "pointers"}
_NOT_PATTERNS |= {"folders", "resume", "flags", "newest", "version", "launcher"}
_LOOKS = ("choosing", "phrases")
_START = re.compile(r"[\w@/-]+(?![?*{])")
# What nix, npm, Homebrew and others add to a program's name.
_PACKAGING = re.compile(
    r"^\.+|(?:[-._](?:(?:un)?wrapped_*|bin|real|orig|exe|[cm]?js)|-(?:linux|darwin)-\w+)+$"
)


class Catalog:
    def __init__(self, user_folder: Path | None = None) -> None:
        """A profile in `user_folder` replaces the bundled one of its name."""
        self._common = documents.parse(_BUNDLED.with_name("common.yaml").read_bytes())
        self._fragments: dict[str, str] = self._common["fragments"]
        self._files = {path.stem: path.read_bytes() for path in sorted(_BUNDLED.glob("*.yaml"))}
        self._loaded: dict[str, Profile] = {}
        for path in sorted(user_folder.glob("[!.]*") if user_folder else ()):
            if path.suffix.lower() in (".yaml", ".yml"):
                try:
                    profile = self._users(path)
                    if self._loaded.setdefault(profile.name, profile) is not profile:
                        raise ValueError(f"another file already describes {profile.name!r}")
                except ValueError as error:
                    raise ProfileError(f"{path}: {error}") from error
        self._own: dict[str, Marks] = {**self._loaded}

    @cached_property
    def marks(self) -> dict[str, Marks]:
        """The user's come first."""
        heads = _PARTING.join(data.partition(_PARTING)[0] for data in self._files.values())
        bundled = (self._made(head, Marks) for head in documents.parse_each(heads))
        return self._own | {each.name: each for each in bundled} | self._own

    @cached_property
    def exited(self) -> tuple[Rule, ...]:
        """Tried first, unless the agent's process is known to be alive."""
        return tuple(self._made(rule, Rule) for rule in self._common["exited"])

    @cached_property
    def phrases(self) -> Phrases:
        """Those of an agent whose profile has none."""
        return self._made(self._common["phrases"], Phrases)  # type: ignore[no-any-return]

    @property
    def profiles(self) -> dict[str, Profile]:
        return {name: self.named(name) for name in self.marks}

    def find(self, name: str) -> Profile | None:
        return self.named(name) if name in self._files or name in self._own else None

    def named(self, name: str) -> Profile:
        if (profile := self._loaded.get(key := name.lower())) is None:
            if key not in self._files:
                known = ", ".join(sorted(self.marks))
                raise ProfileError(f"no profile is named {name!r}; there are: {known}")
            profile = self._loaded[key] = self._finished(self._source(key))
        return profile

    def owner_of(self, program: str) -> Marks | None:
        """The agent whose executable or script has this path."""
        bare = _PACKAGING.sub("", program.rpartition("/")[2])
        if bare in self._files and not self._own and _owns(self.named(bare), program, bare):
            return self.named(bare)  # which spares reading the others
        return next((each for each in self.marks.values() if _owns(each, program, bare)), None)

    def _source(self, name: str) -> dict[str, Any]:
        head, rest = documents.parse_each(self._files[name])
        source: dict[str, Any] = head | rest
        return _merged(self._source(source["extends"]), source) if "extends" in source else source

    def _users(self, path: Path) -> Profile:
        source = documents.read_mapping(path)
        source["name"] = str(source.get("name") or path.stem).lower()
        ids: set[str] = set()
        rules = source.get("rules")
        for number, raw in enumerate(rules if isinstance(rules, list) else (), 1):
            label = raw.get("id", number) if isinstance(raw, dict) else number
            try:
                rule = self._checked(raw, Rule)
                if rule.id in ids:
                    raise ValueError("another rule has this id")
            except ValueError as error:
                raise ValueError(f"rule {label!r}: {error}") from error
            ids.add(rule.id)
        profile: Profile = self._checked(source, Profile)
        if profile.extends is None:
            if not (profile.rules or "layout" in source):
                raise ValueError("it has no `rules`, `layout` or `extends`")
            return self._finished(source)
        if profile.extends not in self._files:
            raise ValueError(f"`extends` must be one of {', '.join(self._files)}")
        return self._finished(_merged(self._source(profile.extends), source))

    def _finished(self, source: dict[str, Any]) -> Profile:
        shared = {
            "rules": [*source.get("rules", ()), *self._common["rules"]],
            "phrases": self._common["phrases"] | source.get("phrases", {}),
        }
        return self._made(source | shared, Profile)  # type: ignore[no-any-return]

    def _made(self, source: Any, kind: type) -> Any:
        return msgspec.convert(_expanded(source, self._fragments), kind)

    def _checked(self, source: Any, kind: type[Rule | Profile]) -> Any:
        try:
            converted = self._made(source, kind)
        except msgspec.ValidationError as error:
            raise ValueError(str(error).replace("`$.", "`")) from error
        for key, text in _patterns(_expanded(source, self._fragments)):
            try:
                pattern(f"(?:{text})" if key in ("process", "signs", "likeness") else text)
            except (re.error, OverflowError, RecursionError) as error:
                raise ValueError(f"`{key}` is not a regular expression: {error}") from error
        return converted


def load_catalog(user_folder: Path | None = None) -> Catalog:
    return Catalog(user_folder)


def _merged(base: dict[str, Any], source: dict[str, Any]) -> dict[str, Any]:
    """Under a new name it is another agent, which has only the base's screens and keys."""
    kept = base if source["name"] == base["name"] else {k: base[k] for k in _LOOKS if k in base}
    rules = source.get("rules") or []
    ids = {rule["id"] for rule in rules}
    return {
        **kept,
        **source,
        "layout": base.get("layout", {}) | source.get("layout", {}),
        "rules": [*rules, *(rule for rule in base.get("rules", ()) if rule["id"] not in ids)],
    }


def _owns(marks: Marks, program: str, bare: str) -> bool:
    folder, slash, name = program.rpartition("/")
    for source in marks.process:
        if source in (name, bare):
            return True
        if not _is_plain(source) and _may_fit(source, program):
            fits = pattern(f"(?:^|/)(?:{source})$").search
            if fits(program) or fits(folder + slash + bare):
                return True
    return False


def _is_plain(source: str) -> bool:
    return source.replace("-", "").isalnum()


def _may_fit(source: str, program: str) -> bool:
    """By its first letters, which spares compiling it."""
    start = _START.match(source)
    return "|" in source or start is None or start[0] in program


def _patterns(node: Any, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(node, dict):
        for name, value in node.items():
            yield from _patterns(value, name)
    elif isinstance(node, list):
        for value in node:
            yield from _patterns(value, key)
    elif isinstance(node, str) and key not in _NOT_PATTERNS:
        yield key, node


def _expanded(node: Any, fragments: dict[str, str], key: object = "") -> Any:
    """`node` with each `%{name}` replaced by that shared pattern, and states in capitals."""
    if isinstance(node, str):
        if key in ("state", "refines"):
            return node.upper()
        return _FRAGMENT.sub(lambda found: _fragment(found[1], fragments), node)
    if isinstance(node, dict):
        return {name: _expanded(value, fragments, name) for name, value in node.items()}
    if isinstance(node, list):
        return [_expanded(value, fragments) for value in node]
    return node


def _fragment(name: str, fragments: dict[str, str]) -> str:
    if name not in fragments:
        raise ValueError(f"%{{{name}}} is not one of {', '.join(fragments)}")
    return f"(?:{fragments[name]})"
