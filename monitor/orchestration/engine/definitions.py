"""Pure: what a process asks for, as a call to compare and a definition to run."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from monitor.orchestration.context import TaskContext
from monitor.orchestration.store.ledger import BREAKPOINT, SLEEP
from monitor.orchestration.store.values import Json, JsonObject, plain, present, stamp
from monitor.orchestration.tasks import settings

BREAKPOINT_TASK, SLEEP_TASK = "__sdk.breakpoint", "__sdk.sleep"
_ROUTING = ("breakpointId", "expert", "tags", "strategy", "previousFeedback", "attempt")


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
    if not isinstance(routing["breakpointId"], str):
        raise ValueError("a breakpoint's breakpointId is a string")
    args = {"payload": asked, "label": label, **routing}
    definition = {"kind": BREAKPOINT, "title": str(asked.get("title") or label), "metadata": args}
    return Call(BREAKPOINT_TASK, args, lambda _: definition, label)


def orchestrator_call(payload: object, label: object) -> Call:
    args = {"payload": plain(payload), "label": str(label or "orchestrator-task")}
    metadata = {"payload": args["payload"], "orchestratorTask": True}
    definition = {"kind": "orchestrator_task", "title": args["label"], "metadata": metadata}
    return Call("__sdk.orchestratorTask", args, lambda _: definition, args["label"])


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
    if not isinstance(task, dict) or not isinstance(task.get("kind"), str):
        raise ValueError("its definition must be a dict with a `kind`")
    labels = task.get("labels", [])
    if not isinstance(labels, list) or not all(isinstance(label, str) for label in labels):
        raise ValueError("`labels` is a list of strings")
    settings.check(task)
    return task
