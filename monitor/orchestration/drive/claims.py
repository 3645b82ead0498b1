"""Has agent tasks that share a work tree take turns, whichever runs they belong to."""

import json
import os
from contextlib import suppress
from pathlib import Path

from monitor.errors import BabysitError
from monitor.observe.repository import top_folder
from monitor.orchestration.drive import job as jobs
from monitor.orchestration.drive import sessions
from monitor.orchestration.store.ledger import Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.store.values import digest
from monitor.support import locks
from monitor.support.files import json_in, make_folders, state_folder


class FolderClaim:
    """A lock, and in its file the task, for a worker goes on when its driver is stopped."""

    def __init__(self, run: Run, folder: str) -> None:
        self._run = run
        top = os.path.realpath(top_folder(folder) or folder)
        self._path = state_folder() / "claims" / digest(os.fsencode(top))[:32]
        self._lock: int | None = None

    def take(self, effect: Effect) -> str | None:
        """None if it is ours now, or else the run that has it."""
        if self._lock is None:
            make_folders(self._path.parent)
            self._path.touch(0o600)
            try:
                self._lock = locks.take(self._path, 0)
            except TimeoutError:
                return Path(json_in(self._path).get("run", "another")).name
            holder = json_in(self._path)
            if holder.get("run") != str(self._run.folder) and _is_at_work(holder):
                self.release()
                return Path(holder["run"]).name
        self._path.write_text(json.dumps({"run": str(self._run.folder), "effect": effect.id}))
        return None

    def release(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
        self._lock = None


def _is_at_work(holder: dict[str, str]) -> bool:
    with suppress(BabysitError, KeyError):
        run = Run(Path(holder["run"]), whole=False)
        job = jobs.load(run, effect := run.ledger.pending[holder["effect"]])
        if job and not jobs.result_path(job, effect).exists():
            panes = sessions.panes(sessions.server_at(job.socket))
            return any(pane.key == job.key for pane in panes)
    return False
