"""One run's folder: opening it, keeping up with its journal, and adding to it."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from monitor.orchestration.errors import RunError
from monitor.orchestration.store import cache, disk, journal, places
from monitor.orchestration.store.journal import Event
from monitor.orchestration.store.ledger import FOR_AGENTS, Effect, Ledger
from monitor.orchestration.store.values import Json, JsonObject, decode, digest, encode
from monitor.support import locks

LAYOUT = "2026.01-storage-preview"
BARE = "bare-run"
WORKER = "worker.json"
OUTPUT, KEPT_OUTPUT = "state/output.json", "output.json"


class Run:
    """Unless it is `whole`, it starts from the cache and knows only the pending effects."""

    def __init__(self, folder: Path, *, whole: bool) -> None:
        self.folder = Path(os.path.realpath(folder))
        try:
            self.meta: JsonObject = json.loads((self.folder / "run.json").read_bytes())
            self.id = str(self.meta["runId"])
        except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
            code = "RUN_DAMAGED" if (self.folder / "run.json").exists() else "RUN_NOT_FOUND"
            raise RunError(code, f"unable to read run metadata at {folder}") from error
        summary, self.cache_problem = cache.load(self.folder)
        self.ledger = Ledger(None if whole else summary)
        self.events: list[Event] = []  # those read or written so far
        self.unannounced: list[Event] = []  # those that we wrote, until their hooks have run
        self._wakes: dict[str, float] = {}
        self.is_driven = False  # then whoever drives it calls `update_cache` at each pause
        self._cached_at, self._cache_lags = float("-inf"), False
        cached = summary["head"][0] if summary else None
        self._catch_up(cached)
        if cached and not whole:
            journal.read(self.folder, cached)  # to verify it
        if summary and cached != self.head.name:
            self.cache_problem = "stale-state"

    @property
    def head(self) -> Event:
        assert self.ledger.head is not None  # a journal without events is refused
        return self.ledger.head

    @property
    def process(self) -> JsonObject:
        """The journal's word on the process comes before run.json's."""
        return self.meta | (self.ledger.assigned or {})

    @property
    def process_id(self) -> str:
        return str(self.process.get("processId"))

    @property
    def workspace(self) -> Path:
        return places.workspace(self.folder, self.process)

    @property
    def proof(self) -> str | None:
        if self.ledger.state != "completed":
            return None
        derived = digest(f"{self.id}:babysitter-completion-secret-v1".encode())
        return str(self.meta.get("completionProof") or derived)

    def refresh(self) -> None:
        self._catch_up(self.head.name)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Become the only writer, with every event so far in the ledger."""
        with disk.run_lock(self.folder):
            self.refresh()
            try:
                yield
            finally:
                # A cache costs as much as there is pending, and one that lags is still of use.
                cheap = len(self.ledger.pending) < 50 and not self.is_driven
                if cheap or time.monotonic() > self._cached_at + 1:
                    self.update_cache()

    def append(self, type_: str, data: JsonObject) -> Event:
        """Call this inside `locked`."""
        if harness := self.meta.get("harness"):
            data = {"harness": harness} | data
        event = journal.append(self.folder, self.head, type_, data)
        self.ledger.apply(event)
        self.ledger.sealed_at = journal.sealed_at(self.folder, event)
        self.events.append(event)
        self.unannounced.append(event)
        self._cache_lags = True
        return event

    def store(self, ref: str, value: Json) -> str:
        """Write a file for the journal to name. Returns its digest. Call this inside `locked`."""
        data = encode(value)
        disk.write(disk.inside(self.folder, ref), data, self.folder)
        return digest(data)

    def load(self, ref: str, expected: str | None = None) -> Json:
        data = disk.read(self.folder, ref, expected)
        return json.loads(data) if expected else decode(data, ref)

    def update_cache(self) -> None:
        if self._cache_lags or self.cache_problem:
            self.save_cache()

    def save_cache(self) -> bool:
        self.cache_problem, self._cached_at, self._cache_lags = "", time.monotonic(), False
        return cache.save(self.folder, self.ledger)

    def effect(self, id_: str) -> Effect:
        if effect := self.ledger.effects.get(id_):
            return effect
        raise RunError("EFFECT_NOT_FOUND", f"{self.folder} has no effect {id_!r}.")

    def definition(self, effect: Effect) -> JsonObject:
        task = self.load(effect.request["taskDefRef"], effect.request.get("taskSha256"))
        if not isinstance(task, dict):
            raise RunError("RUN_DAMAGED", f"{effect.request['taskDefRef']} is not a task.")
        if ref := task.get("inputsRef") or effect.request.get("inputsRef"):  # the SDK's, if large
            task["inputs"] = self.load(ref, blob_digest(ref))
        return task

    def has_worker(self, effect: Effect) -> bool:
        """Whether a driver has given it to one. Only then need tmux's code be loaded."""
        path = f"{self.folder}/tasks/{effect.id}/{WORKER}"
        return effect.kind in FOR_AGENTS and os.access(path, os.F_OK)

    def wake_time(self, sleep: Effect) -> float:
        if sleep.id not in self._wakes:
            task = self.definition(sleep)
            until = task.get("sleep") or task.get("metadata") or {}
            self._wakes[sleep.id] = float(until.get("targetEpochMs", 0)) / 1000
        return self._wakes[sleep.id]

    def inputs(self) -> Json:
        created = self.ledger.created
        if not created.get("inputsRef") and not (self.folder / "inputs.json").exists():
            return {}
        return self.load(created.get("inputsRef") or "inputs.json", created.get("inputsSha256"))

    def output(self) -> Json:
        """What the process returned. Its copy in state/ is put back if it has gone."""
        data = self.ledger.ending.data if self.ledger.ending else {}
        if "outputSha256" not in data:
            # The SDK keeps it in state/ alone, and may write `undefined`.
            try:
                return self.load(data.get("outputRef", OUTPUT))
            except RunError:
                return None
        output = self.load(KEPT_OUTPUT, data["outputSha256"])
        if not (self.folder / OUTPUT).exists():
            with locks.held(self.folder):
                self.store(OUTPUT, output)
        return output

    def _catch_up(self, known_head: str | None) -> None:
        head = self.ledger.head
        sealed_at = journal.sealed_at(self.folder, head) if head else None
        if sealed_at is not None and sealed_at == self.ledger.sealed_at:
            return
        names = journal.names(self.folder, known_head)
        self.ledger.sealed_at = sealed_at if head and head.seq == len(names) else None
        for name in names[self.ledger.head.seq if self.ledger.head else 0 :]:
            self.events.append(event := journal.read(self.folder, name))
            self.ledger.apply(event)


def blob_digest(ref: str) -> str | None:
    """The SDK names a large value's file after its digest."""
    name = ref.rpartition("-")[2].removesuffix(".json")
    return name if len(name) == 64 else None
