"""Where the dashboard's rows come from."""

from datetime import datetime
from pathlib import Path

from monitor.orchestration.errors import RunError
from monitor.orchestration.questions import question_of, shown
from monitor.orchestration.store import locate
from monitor.orchestration.store.ledger import BREAKPOINT
from monitor.orchestration.store.run import Run
from monitor.remote.host import Host
from monitor.views import rows
from monitor.views.rows import Row
from monitor.workers.cues import Cues
from monitor.workers.fleet import EVERYTHING, Fleet
from monitor.workers.record import CLOSED, GONE

_SHOW_GONE = 600.0


class LocalWorkers:
    """Each call but the first waits until there is something to look at."""

    def __init__(self, fleet: Fleet) -> None:
        self._fleet, self._cues = fleet, Cues(fleet)
        self._begun = False

    def __call__(self) -> list[Row]:
        fleet = self._fleet
        cue, self._begun = self._cues.next() if self._begun else EVERYTHING, True
        for worker in fleet.advance_even_if_down(cue):
            if worker.reason in (GONE, CLOSED) and worker.age > _SHOW_GONE:
                fleet.forget(worker.key)
        return [rows.of_worker(worker, detailed=True) for worker in fleet.workers.values()]


def remote(host: Host) -> list[Row]:
    return list(map(rows.of_json, host.workers(())))


class WaitingRuns:
    def __init__(self) -> None:
        self._ended: dict[Path, int] = {}  # when its journal last changed; a retry reopens a run

    def __call__(self) -> list[Row]:
        return list(filter(None, map(self._row, locate.every(locate.runs_folders(None)))))

    def _row(self, folder: Path) -> Row | None:
        try:
            if self._ended.get(folder) == (changed := (folder / "journal").stat().st_ctime_ns):
                return None
            run = Run(folder, whole=False)
            if run.ledger.ending:
                self._ended[folder] = changed
            if run.ledger.state != "waiting":
                return None
            pending = list(run.ledger.pending.values())
            asks = next((effect for effect in pending if effect.kind == BREAKPOINT), None)
            question = question_of(run, asks) if asks else None
        except (RunError, OSError):
            return None  # run:list shows it as damaged
        lines = [f"Run {run.id} of {run.process_id}, in {run.workspace}"]
        lines += [f"  waits for {e.kind}: {e.label}" for e in pending[:20] if e is not asks]
        return Row(
            name=run.id,
            target=str(run.folder),
            kind="run",
            state="BREAKPOINT" if asks else "WAITING",
            since=datetime.fromisoformat((asks or pending[0]).requested_at).timestamp(),
            needs_person=asks is not None,
            agent="run",
            activity=question.line if question else pending[0].label,
            screen="\n".join([*lines, "", *shown(question, excerpts=False)] if question else lines),
            breakpoint=asks.id if asks else None,
            choices=tuple(question.options) if question else (),
        )
