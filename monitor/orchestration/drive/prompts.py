"""Pure: what a worker is told."""

import json
from pathlib import Path

from monitor.orchestration.drive.job import Job
from monitor.orchestration.store.values import Json, JsonObject
from monitor.orchestration.tasks import settings

# What is said in another place, or is for babysitter alone.
_OF_THE_RUN = ("kind", "title", "schemaVersion", "effectId", "taskId", "invocationKey", "stepId")
_SAID_ELSEWHERE = ("inputs", "inputsRef", "retry")
_NOT_PASSED_ON = ("outputSchema", "orchestratorTask", "inputJsonPath", "outputJsonPath")


def brief(task: JsonObject, job: Job, result: Path) -> str:
    """It starts with our own words, for an agent takes a leading / or ! as a command."""
    lines = [f"Do this task of a babysitter run: {task.get('title') or task['taskId']}"]
    rest = {key: value for key, value in task.items() if key not in _OF_THE_RUN + _SAID_ELSEWHERE}
    told: list[tuple[str, Json]] = []
    for part, form in (("agent", "Act as the agent"), ("skill", "Use the skill")):
        body = _fields(rest.pop(part, None), "name")
        if name := body.pop("name", None):
            lines.append(f"{form} named {_text(name)}.")
        told += [*_fields(body.pop("prompt", None), "task").items(), *_passed_on(body)]
    for part in (task["kind"], "metadata", "io"):
        told += _passed_on(_fields(rest.pop(part, None), part))
    told = [*_passed_on(rest), *told]
    if (arguments := task.get("inputs")) not in (value for _, value in told):
        told.append(("arguments", arguments))
    lines += [f"{name}: {_text(value)}" for name, value in told if value not in (None, "", [], {})]
    if job.worktree:
        lines.append(
            f"You work in {job.worktree.folder}, a git worktree that will be merged into "
            f"{job.worktree.project}. Change files only in the worktree, even if a path above "
            "leads to the other folder."
        )
    if job.restarts:
        lines.append("An earlier attempt was cut off. Look for its work here, and go on from it.")
    if schema := settings.schema(task):
        lines.append(f"The result must fit this JSON Schema: {_text(schema)}")
    return "\n".join([*lines, _ending(result)])


def pointer(text: str, file: Path, result: Path) -> str:
    """In place of a brief that has been written to a file."""
    opening = text.partition("\n")[0][:200]
    return f"{opening}\nThe task is in {file}. Read all of that file first.\n{_ending(result)}"


def correction(problem: str, result: Path) -> str:
    return f"Your result cannot be used: {problem.rstrip('.')}.\n{_ending(result)}"


def _fields(given: Json, name: str) -> JsonObject:
    return dict(given) if isinstance(given, dict) else {name: given}


def _passed_on(fields: JsonObject) -> list[tuple[str, Json]]:
    return [(name, value) for name, value in fields.items() if name not in _NOT_PASSED_ON]


def _ending(result: Path) -> str:
    return f"When you have finished, write the result as JSON to {result} and end your turn."


def _text(value: Json) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
