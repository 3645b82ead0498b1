"""Runs the user's hooks. One that fails is reported, and changes nothing."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from monitor.orchestration import views
from monitor.orchestration.store.journal import Event
from monitor.orchestration.store.ledger import BREAKPOINT, SLEEP
from monitor.orchestration.store.run import Run
from monitor.orchestration.store.values import JsonObject, stamp
from monitor.support.files import config_folder, end_of
from monitor.support.text import one_line

TIMEOUT_MS = 30_000
_MOST_IN_A_VARIABLE = 100_000
_POINTS = {
    "RUN_CREATED": "on-run-start",
    "RUN_COMPLETED": "on-run-complete",
    "RUN_FAILED": "on-run-fail",
    "RUN_HALTED": "on-run-fail",
}


class Hooks:
    def __init__(self, run: Run, warn: Callable[[str], None]) -> None:
        self._run, self._warn = run, warn
        self.status = "none"  # or executed, or failed
        plugin = Path(os.environ.get("CLAUDE_PLUGIN_ROOT") or run.workspace / "plugins/babysitter")
        tiers = (run.workspace / ".a5c", config_folder().with_name("babysitter"), plugin)
        self._tiers = [tier / "hooks" for tier in tiers if os.path.isdir(tier / "hooks")]  # noqa: PTH112

    def announce(self) -> None:
        """Fire a hook for each event that this process has written. Replay writes none."""
        events, self._run.unannounced = self._run.unannounced, []
        for event in events if self._tiers else ():
            if point := self._point(event):
                self.fire(point, lambda event=event: self._facts(event))  # type: ignore[misc]

    @contextmanager
    def iteration(self, number: int) -> Iterator[JsonObject]:
        """Around one. It yields what to fill in with how that went."""
        self.fire("on-iteration-start", lambda: {"iteration": number})
        outcome: JsonObject = {"status": "error"}
        try:
            yield outcome
        finally:
            told = {key: outcome.get(key) for key in ("status", "action", "reason")}
            self.fire("on-iteration-end", lambda: {"iteration": number} | told)

    def fire(self, point: str, facts: Callable[[], JsonObject]) -> None:
        if not self._tiers:
            return
        found = (path for tier in self._tiers for path in sorted((tier / point).glob("[!.]*[!~]")))
        scripts = [path for path in found if path.is_file() and os.access(path, os.X_OK)]
        if not scripts:
            return
        payload = json.dumps(
            {
                "runId": self._run.id,
                "runDir": str(self._run.folder),
                "hookType": point,
                "timestamp": stamp(),
            }
            | facts()
        )
        for script in scripts:
            problem = self._run_one(script, point, payload)
            self.status = "failed" if problem or self.status == "failed" else "executed"
            if problem:
                self._warn(one_line(f"hook {script} {problem}"))

    def _run_one(self, script: Path, point: str, payload: str) -> str | None:
        import tempfile

        from monitor.orchestration.tasks.subprocesses import Subprocesses

        setting = os.environ.get("BABYSITTER_HOOK_TIMEOUT", "")
        limit = int(setting) if setting.isdecimal() and int(setting) else TIMEOUT_MS
        small = payload if len(payload) < _MOST_IN_A_VARIABLE else ""
        environment = os.environ | {"HOOK_TYPE": point, "HOOK_PAYLOAD": small}
        try:
            with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as said:
                given.write(f"{payload}\n".encode())
                given.seek(0)
                code = Subprocesses().run(
                    [str(script)],
                    limit / 1000,
                    cwd=self._run.workspace,
                    env=environment,
                    stdin=given,
                    stdout=said,
                    stderr=said,
                )
                last_words = end_of(said, 300).strip()
        except OSError as error:
            return f"could not be run: {error.strerror}"
        if code is None:
            return f"timed out after {limit} ms"
        return f"exited with {code}: {last_words}".removesuffix(": ") if code else None

    def _point(self, event: Event) -> str | None:
        if not event.type.startswith("EFFECT_"):
            return _POINTS.get(event.type)
        kind, requested = (
            self._run.effect(event.data["effectId"]).kind,
            event.type == "EFFECT_REQUESTED",
        )
        if kind in (BREAKPOINT, SLEEP):
            return "on-breakpoint" if requested and kind == BREAKPOINT else None
        return "on-task-start" if requested else "on-task-complete"

    def _facts(self, event: Event) -> JsonObject:
        run = self._run
        if event.type == "RUN_CREATED":
            point = event.data["entrypoint"]
            entry = "#".join(point.values())
            return {"processId": run.process_id, "entry": entry, "inputs": run.inputs()}
        if event.type in _POINTS:
            began, ended = map(
                datetime.fromisoformat, (run.meta.get("createdAt", event.time), event.time)
            )
            facts = {
                "status": run.ledger.state,
                "duration": round((ended - began).total_seconds() * 1000),
            }
            if event.type == "RUN_COMPLETED":
                return facts | {"output": run.output()}
            return facts | {"error": event.data.get("error") or views.failure(run)}
        effect = run.effect(event.data["effectId"])
        facts = {
            key: effect.request.get(key)
            for key in ("effectId", "taskId", "stepId", "kind", "label")
        }
        if effect.kind == BREAKPOINT:
            return facts | (run.definition(effect).get("metadata") or {})
        return facts | {
            key: event.data[key] for key in ("status", "error", "resultRef") if key in event.data
        }
