"""Pure: what a run's events add up to."""

from collections import Counter
from typing import NamedTuple

from monitor.orchestration.errors import RunError
from monitor.orchestration.store.journal import Event
from monitor.orchestration.store.values import Json, JsonObject

BREAKPOINT, SLEEP = "breakpoint", "sleep"
RUNNABLE = ("shell", "node")
FOR_AGENTS = ("agent", "skill", "orchestrator_task")
CANCELLED = "Cancelled"  # the name of the error
SHORT_SLEEP = 60.0  # one of no more seconds is waited out by whoever is at work on the run
_NAMES = ("effectId", "stepId", "taskId", "taskDefRef")
_ENDINGS = {"RUN_COMPLETED": "completed", "RUN_FAILED": "failed", "RUN_HALTED": "halted"}


class Effect(NamedTuple):
    """Something that a process has asked for, with the data of its one or two events."""

    request: JsonObject
    requested_at: str
    resolution: JsonObject | None = None
    resolved_at: str | None = None
    resolved_seq: int = 0

    @property
    def id(self) -> str:
        return str(self.request["effectId"])

    @property
    def step(self) -> str:
        return str(self.request["stepId"])

    @property
    def kind(self) -> str:
        return str(self.request.get("kind", "unknown"))

    @property
    def label(self) -> str:
        return str(self.request.get("label") or self.request["taskId"])

    @property
    def unfinished(self) -> bool:
        """Pending, or cancelled."""
        return not self.resolution or (self.resolution.get("error") or {}).get("name") == CANCELLED

    @property
    def status(self) -> str:
        return f"resolved_{self.resolution['status']}" if self.resolution else "requested"


class Ledger:
    """One that starts from a `summary` knows only the effects that were pending then."""

    def __init__(self, summary: JsonObject | None = None) -> None:
        known = summary or {}
        self.head = Event(*known["head"]) if summary else None
        self.ending = Event(*known["ending"]) if known.get("ending") else None
        self.created: JsonObject = known.get("created", {})
        self.assigned: JsonObject | None = known.get("assigned")
        self.sealed_at: int | None = known.get("sealed_at")  # see `journal.sealed_at`
        self.started: bool = known.get("started", False)
        self.pending = {
            effect.id: effect for effect in (Effect(*row) for row in known.get("pending", ()))
        }
        self.effects = dict(self.pending)
        self.by_step: dict[str, str] = {}
        self.notes: dict[str, JsonObject] = {}  # what the clock and ctx.log left, by position
        self.binding: set[str] = set()  # the effects that a replay must reach
        self.retried: Event | None = None  # the latest RUN_RETRIED

    def summary(self) -> JsonObject:
        shared = {
            name: getattr(self, name)
            for name in ("head", "ending", "created", "assigned", "started", "sealed_at")
        }
        return shared | {"pending": list(self.pending.values())}

    @property
    def state(self) -> str:
        if self.ending:
            return _ENDINGS[self.ending.type]
        return "waiting" if self.pending else "running" if self.started else "created"

    @property
    def cancelled(self) -> bool:
        return self.ending is not None and self.ending.data.get("cancelled") is True

    def at(self, step: str) -> Effect | None:
        return self.effects.get(self.by_step.get(step, ""))

    def pending_by_kind(self) -> dict[str, int]:
        return dict(sorted(Counter(effect.kind for effect in self.pending.values()).items()))

    def apply(self, event: Event) -> None:
        try:
            if self.head and event.ulid <= self.head.ulid:
                raise ValueError("it is dated before the event that it follows")
            if not all(map(isinstance, event[1:4], (str, str, dict))):
                raise ValueError("it is not an event")
            self._apply(event, event.data)
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            why = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise RunError("RUN_DAMAGED", f"journal/{event.name} does not fit: {why}.") from error
        self.head = event

    def _apply(self, event: Event, data: Json) -> None:
        if event.type == "EFFECT_REQUESTED":
            effect = Effect(data, event.time)
            if not all(isinstance(data[key], str) for key in _NAMES):
                raise ValueError(f"each of {', '.join(_NAMES)} must be text")
            if effect.id in self.effects:
                raise ValueError("its effect was already requested")
            self.effects[effect.id] = self.pending[effect.id] = effect
            if self.by_step.get(effect.step) not in self.binding:
                self.by_step[effect.step] = effect.id
            self.binding.add(effect.id)
            self.started = True
        elif event.type in ("EFFECT_RESOLVED", "EFFECT_CANCELLED"):
            if data["effectId"] not in self.pending:
                raise ValueError("its effect is not pending")
            if event.type == "EFFECT_CANCELLED":
                data = _cancellation(data.get("reason", "")) | data
            if data["status"] not in ("ok", "error"):
                raise ValueError("its status is neither ok nor error")
            self._resolve(data["effectId"], data, event)
        elif event.type in _ENDINGS:
            self.ending = event
            if self.cancelled or data.get("abandoned"):
                for id_ in list(self.pending):
                    self._resolve(id_, _cancellation("The run ended without it."), event)
        elif event.type == "RUN_RETRIED":
            self._reopen(event, set(data["redo"]), set(data["provisional"]))
        elif event.type == "RUN_CREATED":
            self.created = data
        elif event.type == "PROCESS_ASSIGNED":
            self.assigned = data
        elif event.type in ("PROCESS_LOG", "PROCESS_TIME") and "position" in data:
            self.notes[data["position"]] = data
        elif event.type == "PROCESS_TIME":
            self.notes |= {at: {"epochMs": ms} for at, ms in data["readings"].items()}

    def _resolve(self, id_: str, data: JsonObject, event: Event) -> None:
        self.effects[id_] = self.pending.pop(id_)._replace(
            resolution=data, resolved_at=event.time, resolved_seq=event.seq
        )

    def _reopen(self, event: Event, redo: set[str], provisional: set[str]) -> None:
        """The steps of `redo` are vacated. Those of `provisional` may be taken by other calls."""
        for id_ in redo & self.pending.keys():
            self._resolve(id_, _cancellation("The run was retried without it."), event)
        self.by_step = {step: id_ for step, id_ in self.by_step.items() if id_ not in redo}
        self.binding = set(self.by_step.values()) - provisional
        for position in event.data["forgotten"]:
            self.notes.pop(position, None)
        self.ending, self.retried = None, event


def _cancellation(reason: Json) -> JsonObject:
    return {"status": "error", "error": {"name": CANCELLED, "message": reason}}
