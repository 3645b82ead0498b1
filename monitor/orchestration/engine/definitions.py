"""Pure: what a process asks for, as a call to compare and a definition to run."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from monitor.orchestration.context import TaskContext
from monitor.orchestration.store.ledger import BREAKPOINT, SLEEP
from monitor.orchestration.store.values import Json, JsonObject, plain, present, stamp

BREAKPOINT_TASK, SLEEP_TASK = "__sdk.breakpoint", "__sdk.sleep"
_ROUTING = ("breakpointId", "expert", "tags", "strategy", "previousFeedback", "attempt")
_STRATEGIES = ("single", "first-response-wins", "collect-all", "quorum")
_REQUIRED = {"shell": "command", "node": "entry", "agent": "prompt", "skill": "name"}


class Call(NamedTuple):
    task_id: str
    args: Json
    build: Callable[[TaskContext], object]
    label: str | None = None


def essence(task_id: str, args: Json) -> Json:
    """The part of a call's arguments that replay compares."""
    key = {BREAKPOINT_TASK: "payload", SLEEP_TASK: "targetEpochMs"}.get(task_id)
    return args.get(key) if key and isinstance(args, dict) else args


def breakpoint_call(payload: object, options: Mapping[str, object]) -> Call:
    asked = plain({"question": payload} if isinstance(payload, str) else payload)
    if not isinstance(asked, dict):
        raise ValueError("a breakpoint takes a question, or a dict that has one")
    fields = asked | plain(dict(options))
    label = str(fields.get("label") or BREAKPOINT)
    routing = {"breakpointId": re.sub(r"[^a-z0-9.]+", "-", label.lower())}
    routing |= present(**{key: fields.get(key) for key in _ROUTING})
    if routing.get("strategy", "single") not in _STRATEGIES:
        raise ValueError(f"a breakpoint's strategy is one of {', '.join(_STRATEGIES)}")
    if not isinstance(routing["breakpointId"], str) or not _are_strings(routing.get("tags", [])):
        raise ValueError("a breakpoint's breakpointId is a string, and its tags a list of them")
    args = {"payload": asked, "label": label, **routing}
    definition = {"kind": BREAKPOINT, "title": str(asked.get("title") or label), "metadata": args}
    return Call(BREAKPOINT_TASK, args, lambda _: definition, label)


def sleep_call(when: object) -> Call:
    if isinstance(when, str):
        when = datetime.fromisoformat(when)
    if isinstance(when, datetime):
        if when.tzinfo is None:
            raise ValueError("the time to sleep until needs a zone")
        when = when.timestamp() * 1000
    if isinstance(when, bool) or not isinstance(when, int | float) or not 0 <= when < 2.5e14:
        raise ValueError("a sleep takes a datetime, ISO 8601 text or epoch milliseconds")
    args = {"iso": stamp(when / 1000), "targetEpochMs": round(when)}
    label = f"sleep:{args['iso']}"
    return Call(
        SLEEP_TASK, args, lambda _: {"kind": SLEEP, "title": label, "sleep": args, "metadata": args}
    )


def log_line(parts: Iterable[object]) -> str:
    return " ".join(
        p if isinstance(p, str) else json.dumps(p, default=str, ensure_ascii=False) for p in parts
    )


def checked(built: object) -> JsonObject:
    """A task's definition. Raises ValueError with what is wrong."""
    task = plain(built)
    if not isinstance(task, dict) or not isinstance(kind := task.get("kind"), str):
        raise ValueError("its definition must be a dict with a `kind`")
    body = task.get(kind)
    if kind in _REQUIRED and not (isinstance(body, dict) and body.get(_REQUIRED[kind])):
        raise ValueError(f"a {kind} task needs `{kind}.{_REQUIRED[kind]}`")
    if not _are_strings(task.get("labels", [])) or not isinstance(task.get("io", {}), dict):
        raise ValueError("`labels` is a list of strings, and `io` a dict")
    if kind in ("shell", "node") and isinstance(body, dict):
        shapes = {
            _REQUIRED[kind]: str,
            "args": list,
            "env": dict,
            "cwd": str,
            "timeout": (int, float),
        }
        for key, shape in shapes.items():
            if body.get(key) is not None and not isinstance(body[key], shape):  # type: ignore[arg-type]
                raise ValueError(f"`{kind}.{key}` cannot be a {type(body[key]).__name__}")
    return task


def _are_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
