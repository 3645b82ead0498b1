"""Reads a YAML file that a person may have written, or says in a sentence why it cannot."""

import re
from pathlib import Path
from typing import Any

import yaml

MAX_BYTES = 1 << 20
MAX_DEPTH = 50

_MISTYPED = re.compile(rb"^(?:\t+(?=[\w-])|```| *[\w-]+:\xc2\xa0)", re.MULTILINE)
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def parse(data: bytes) -> Any:
    return yaml.load(data, _Loader)


def parse_each(data: bytes) -> list[Any]:
    return list(yaml.load_all(data, _Loader))


def read_mapping(path: Path) -> dict[Any, Any]:
    """The file's top-level mapping, which `---` may divide. Raises ValueError with the cause."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES >> 20} MiB")
        if found := _MISTYPED.search(data):
            what = {b"\t": "it is indented with a tab", b"`": "remove the ``` fence"}
            cause = what.get(found[0][-1:], "a no-break space follows the colon")
            raise ValueError(f"line {len(data[: found.end()].splitlines())}: {cause}")
        _check_shape(data)
        parts = [part for part in parse_each(data) if part is not None]
    except OSError as error:
        raise ValueError(error.strerror) from error
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise ValueError(f"{line}{error.problem}") from error
    except yaml.YAMLError as error:
        raise ValueError("it is not UTF-8 text") from error
    mapping: dict[Any, Any] = {}
    for part in parts:
        if not isinstance(part, dict):
            raise ValueError("expected `key: value` lines")
        if repeated := mapping.keys() & part.keys():
            raise ValueError(f"`{repeated.pop()}` is given twice")
        mapping |= part
    return mapping


def _check_shape(data: bytes) -> None:
    """Refuse what loading would get wrong: a repeated key, or nesting or aliases without end."""
    open_nodes: list[list[str | None] | None] = []  # a mapping's keys and values so far
    seen: list[set[str]] = []
    for event in yaml.parse(data, _Loader):
        line = event.start_mark.line + 1 if event.start_mark else 0
        if isinstance(event, yaml.AliasEvent):
            raise ValueError(f"line {line}: aliases are not supported; quote a leading *")
        if getattr(event, "tag", None):
            raise ValueError(f"line {line}: tags are not supported; quote a leading !")
        if isinstance(event, yaml.NodeEvent) and open_nodes and open_nodes[-1] is not None:
            text = event.value if isinstance(event, yaml.ScalarEvent) else None
            if text is not None and len(open_nodes[-1]) % 2 == 0:
                if text in seen[-1]:
                    raise ValueError(f"line {line}: `{text.partition('://')[0]}` is given twice")
                seen[-1].add(text)
            open_nodes[-1].append(text)
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append([] if isinstance(event, yaml.MappingStartEvent) else None)
            seen.append(set())
            if len(open_nodes) > MAX_DEPTH:
                raise ValueError(f"line {line}: nested more than {MAX_DEPTH} deep")
        elif isinstance(event, yaml.CollectionEndEvent):
            open_nodes.pop()
            seen.pop()
