"""Pure: what a worker is told."""

import json
from pathlib import Path

from monitor.orchestration.store.values import Json, JsonObject


def brief(task: JsonObject, result: Path) -> str:
    """It starts with our own words, for an agent takes a leading / or ! as a command."""
    body = task[task["kind"]]
    lines = [f"Do this task of a babysitter run: {task.get('title') or task['taskId']}"]
    if task["kind"] == "skill":
        lines.append(f"Use the skill named {body['name']}.")
    told = body.get("prompt") or {}
    fields = told if isinstance(told, dict) else {"task": told}
    fields = fields | {key: body[key] for key in ("context", "args") if key in body}
    fields = {"description": task.get("description")} | fields
    lines += [f"{name}: {_text(value)}" for name, value in fields.items() if value]
    if schema := task.get("outputSchema") or body.get("outputSchema"):
        lines.append(f"The result must fit this JSON Schema: {_text(schema)}")
    return "\n".join([*lines, _ending(result)])


def correction(problem: str, result: Path) -> str:
    return f"Your result cannot be used: {problem.rstrip('.')}.\n{_ending(result)}"


def _ending(result: Path) -> str:
    return f"When you have finished, write the result as JSON to {result} and end your turn."


def _text(value: Json) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
