"""Loads the bundled profiles and the user's own, and finds the one that a program belongs to."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from classifiers import documents
from classifiers.profile import Profile, ProfileError, Rule, pattern

GENERIC = "generic"
_BUNDLED = Path(__file__).with_name("agents")
_FRAGMENT = re.compile(r"%\{(\w+)\}")
_NOT_PATTERNS = {"name", "extends", "command", "id", "reason", "pointers"}
_NOT_PATTERNS |= {"folders", "resume", "flags"}


class Catalog(msgspec.Struct, frozen=True):
    profiles: dict[str, Profile]
    exited: tuple[Rule, ...]  # tried first, unless the agent's process is known to be alive

    def named(self, name: str) -> Profile:
        try:
            return self.profiles[name.lower()]
        except KeyError:
            known = ", ".join(sorted(self.profiles))
            raise ProfileError(f"no profile is named {name!r}; there are: {known}") from None

    def owner_of(self, program: str) -> Profile | None:
        """The agent whose executable or script has this path."""
        for profile in self.profiles.values():
            if profile.process and pattern(_path_pattern(profile.process)).search(program):
                return profile
        return None


def load_catalog(user_folder: Path | None = None) -> Catalog:
    """Every profile. One in `user_folder` replaces the bundled one of its name."""
    common = documents.parse(_BUNDLED.with_name("common.yaml").read_bytes())
    fragments = common["fragments"]
    sources = {
        path.stem: documents.parse(path.read_bytes()) for path in sorted(_BUNDLED.glob("*.yaml"))
    }
    profiles = {
        name: msgspec.convert(_expanded(source, fragments), Profile)
        for name, source in sources.items()
    }
    own: dict[str, Profile] = {}
    for path in sorted(user_folder.glob("[!.]*") if user_folder else ()):
        if path.suffix.lower() in (".yaml", ".yml"):
            try:
                profile = _user_profile(path, sources, fragments)
                if own.setdefault(profile.name, profile) is not profile:
                    raise ValueError(f"another file already describes {profile.name!r}")
            except ValueError as error:
                raise ProfileError(f"{path}: {error}") from error
    exited, shared = (
        msgspec.convert(_expanded(common[part], fragments), tuple[Rule, ...])
        for part in ("exited", "rules")
    )
    return Catalog(
        {
            name: msgspec.structs.replace(profile, rules=profile.rules + shared)
            for name, profile in (own | profiles | own).items()  # the user's are asked first
        },
        exited,
    )


def _user_profile(path: Path, bundled: dict[str, Any], fragments: dict[str, str]) -> Profile:
    source = documents.read_mapping(path)
    source["name"] = str(source.get("name") or path.stem).lower()
    ids: set[str] = set()
    rules = source.get("rules")
    for number, raw in enumerate(rules if isinstance(rules, list) else (), 1):
        label = raw.get("id", number) if isinstance(raw, dict) else number
        try:
            rule = _checked(raw, Rule, fragments)
            if rule.id in ids:
                raise ValueError("another rule has this id")
        except ValueError as error:
            raise ValueError(f"rule {label!r}: {error}") from error
        ids.add(rule.id)
    profile: Profile = _checked(source, Profile, fragments)
    if profile.extends is None:
        if not profile.rules and not profile.layout.input:
            raise ValueError("it has no `rules`, `layout.input` or `extends`")
        return profile
    if profile.extends not in bundled:
        raise ValueError(f"`extends` must be one of {', '.join(bundled)}")
    base = bundled[profile.extends]
    # Under a new name it is another agent, which must not claim the base's processes.
    inherited = base if profile.name == profile.extends else {}
    merged = {
        **inherited,
        **source,
        "layout": base["layout"] | source.get("layout", {}),
        "rules": [*(rules or ()), *(rule for rule in base["rules"] if rule["id"] not in ids)],
    }
    return msgspec.convert(_expanded(merged, fragments), Profile)


def _checked(source: Any, kind: type[Rule | Profile], fragments: dict[str, str]) -> Any:
    source = _expanded(source, fragments)
    try:
        converted = msgspec.convert(source, kind)
    except msgspec.ValidationError as error:
        raise ValueError(str(error).replace("`$.", "`")) from error
    for key, text in _patterns(source):
        try:
            pattern(f"(?:{text})" if key in ("process", "signs") else text)  # these get joined
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"`{key}` is not a regular expression: {error}") from error
    return converted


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


def _path_pattern(names: tuple[str, ...]) -> str:
    return f"(?:^|/)(?:{'|'.join(names)})$"
