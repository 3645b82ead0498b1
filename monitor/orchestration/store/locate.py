"""Finds runs, creates them, and gives them their process."""

import errno
import os
import re
from pathlib import Path
from typing import NamedTuple

from monitor.orchestration.errors import RunError
from monitor.orchestration.store import disk, journal
from monitor.orchestration.store.run import BARE, LAYOUT, Run
from monitor.orchestration.store.values import Json, JsonObject, digest, encode, present, stamp
from monitor.support import locks

_ID = re.compile(r"\w[\w.@+-]{0,199}")
_IGNORED = b"state/\ntasks/*/artifacts/\nblobs/\norphaned/\n"


class EntryPoint(NamedTuple):
    path: Path
    export: str
    text: str  # as it was given

    @classmethod
    def parse(cls, text: str) -> "EntryPoint":
        text = text.replace("\\", "/")
        path, mark, export = text.rpartition("#")
        path, export = (path, export) if mark else (text, "process")
        if not export.isidentifier():
            raise RunError("INVALID_ENTRY", f"--entry is PATH#NAME, and {export!r} is not a name.")
        if not Path(path).is_file():
            from monitor.orchestration.library import Shelf, processes

            shelf = Shelf(session=os.environ.get("BABYSITTER_SESSION_ID"))
            found = next((found for found in processes(shelf) if found.name == path), None)
            if found is None:
                why = (
                    f"{Path(path).absolute()} is not a file, nor is {path} in process-library:list."
                )
                raise RunError("INVALID_ENTRY", why)
            path = str(found.path)
        return cls(Path(path).resolve(), export, f"{path}#{export}")

    def point_from(self, folder: Path) -> JsonObject:
        return {"importPath": os.path.relpath(self.path, folder), "exportName": self.export}


def runs_folders(chosen: str | None) -> list[Path]:
    """Where new runs go, then the project's folder, where the JavaScript SDK keeps them."""
    if chosen := chosen or os.environ.get("BABYSITTER_RUNS_DIR"):
        return [Path(chosen.replace("\\", "/")).expanduser().resolve()]
    return list(dict.fromkeys(top.resolve() / ".a5c/runs" for top in (Path.home(), Path.cwd())))


def find(name: str, folders: list[Path]) -> Path:
    """By id, or by path."""
    name = name.replace("\\", "/")
    places = [folder / name for folder in folders if _ID.fullmatch(name)] + [Path(name)]
    return next((place for place in places if os.path.exists(place / "run.json")), places[0])  # noqa: PTH110


def every(folders: list[Path]) -> list[Path]:
    return [path.parent for folder in folders for path in sorted(folder.glob("[!.]*/run.json"))]


def new_folder(runs: Path, run_id: str | None) -> Path:
    if run_id is not None and not _ID.fullmatch(run_id):
        raise RunError(
            "INVALID_RUN_ID", f"{run_id!r} cannot be a run id: use letters, digits, -, _ and dots."
        )
    folder = runs / (run_id or journal.ulid())
    if os.path.lexists(folder):
        raise RunError("RUN_EXISTS", f"{folder} exists. Choose another --run-id.")
    return folder


def create(
    folder: Path, process_id: str, entry: EntryPoint | None, inputs: Json, facts: JsonObject
) -> Run:
    """The run appears whole or not at all. `facts` are further fields of run.json."""
    import shutil

    point = entry.point_from(folder) if entry else {"importPath": BARE}
    meta: JsonObject = {
        "runId": folder.name,
        "request": process_id,
        "processId": process_id,
        "entrypoint": point,
    }
    meta |= {"processPath": point["importPath"], "layoutVersion": LAYOUT, "createdAt": stamp()}
    meta |= facts | {"cwd": str(Path.cwd()), "createdIn": str(folder)}
    meta |= {"completionProof": os.urandom(16).hex()}
    told: JsonObject = {
        key: meta[key]
        for key in ("runId", "processId", "entrypoint", "harness", "processRevision", "prompt")
        if key in meta
    }
    files = {"run.json": encode(meta), ".gitignore": _IGNORED}
    if inputs is not None:
        files["inputs.json"] = encode(inputs)
        told |= {"inputsRef": "inputs.json", "inputsSha256": digest(files["inputs.json"])}
    disk.make_folder(folder.parent)
    draft = folder.with_name(".new")
    with locks.held(folder.parent):
        shutil.rmtree(draft, ignore_errors=True)  # a crash may have left it
        try:
            disk.make_folder(draft / "tasks")
            for name, data in files.items():
                disk.write(draft / name, data, draft)
            created = journal.append(draft, None, "RUN_CREATED", told)
            draft.rename(folder)
        except OSError as error:
            shutil.rmtree(draft, ignore_errors=True)
            if error.errno in (errno.EEXIST, errno.ENOTEMPTY):
                new_folder(folder.parent, folder.name)
            raise
    disk.sync_folder(folder.parent)
    run = Run(folder, whole=True)
    run.save_cache()
    run.unannounced.append(created)
    return run


def assignment(
    run: Run,
    entry: EntryPoint,
    process_id: str | None,
    revision: str | None,
    force: bool,
    workspace: Path | None,
) -> JsonObject:
    previous = run.process.get("entrypoint") or {"importPath": BARE}
    if previous.get("importPath") != BARE and not force:
        raise RunError(
            "PROCESS_ALREADY_ASSIGNED", f"{run.folder} has a process. Use --force to replace it."
        )
    return present(
        processId=process_id or run.process_id,
        entrypoint=entry.point_from(run.folder),
        processRevision=revision,
        previousEntrypoint=previous,
        force=force,
        cwd=str((workspace or run.workspace).resolve()),
        createdIn=str(run.folder),
    )


def copy_assignment_to_meta(run: Run) -> None:
    """Call this inside `locked`. It also mends a crash between the event and the file."""
    if assigned := run.ledger.assigned:
        fields = {
            key: assigned[key]
            for key in ("processId", "entrypoint", "processRevision")
            if key in assigned
        }
        meta = run.meta | fields | {"processPath": assigned["entrypoint"]["importPath"]}
        if meta != run.meta:
            run.store("run.json", meta)
            run.meta = meta
