"""The `process-library:` commands."""

import os
from pathlib import Path

import click

from monitor.cli.options import Command
from monitor.orchestration import library
from monitor.orchestration.cli.common import Options, global_options, pass_options, session_option
from monitor.orchestration.errors import RunError
from monitor.orchestration.library import Shelf
from monitor.orchestration.store.values import JsonObject, digest, present, stamp

_UPSTREAM = "https://github.com/a5c-ai/babysitter.git"
_FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)
_state_option = click.option(
    "--state-dir", type=_FOLDER, metavar="FOLDER", help="Where bindings are kept (~/.a5c)."
)
_run_option = click.option("--run-id", metavar="ID", help="The binding of this run.")
_ref_option = click.option("--ref", help="The repository's branch or tag.")


def _clone_options(command: Command) -> Command:
    folder = click.option("--dir", "folder", type=_FOLDER, metavar="FOLDER", help="The clone.")
    return folder(_ref_option(_state_option(command)))


@click.command("process-library:active")
@_run_option
@session_option
@_state_option
@global_options
@pass_options
def active(
    options: Options, run_id: str | None, session_id: str | None, state_dir: Path | None
) -> None:
    """Show which process library is bound."""
    shelf = Shelf(state_dir, run_id, session_id)
    _show(options, shelf, *library.binding(shelf))


@click.command("process-library:use")
@click.argument("place", metavar="[FOLDER|URL]", required=False)
@click.option("--dir", "folder", metavar="FOLDER", help="The same as FOLDER.")
@_ref_option
@_run_option
@click.option("--session-id", metavar="ID", help="The binding of this Claude Code session.")
@_state_option
@global_options
@pass_options
def use(
    options: Options,
    place: str | None,
    folder: str | None,
    ref: str | None,
    run_id: str | None,
    session_id: str | None,
    state_dir: Path | None,
) -> None:
    """Bind a folder or a git repository, or nothing."""
    if place and folder:
        raise click.UsageError("Give either FOLDER or --dir.")
    shelf, place = Shelf(state_dir, run_id, session_id), place or folder
    bound: JsonObject | None = None
    if place and ":" in place and not Path(place).is_dir():
        bound = {"dir": place} if options.dry_run else _fetched(shelf, place, ref)
    elif place:
        if not Path(place).is_dir():
            raise RunError("INVALID_LIBRARY", f"{place} is neither a folder nor a git URL.")
        bound = present(dir=str(Path(place).resolve()), ref=ref)
    elif ref:
        raise click.UsageError("--ref goes with a git URL.")
    bound = bound and bound | {"boundAt": stamp()}
    if not options.dry_run:
        library.bind(shelf, bound)
    scope = "+".join(shelf.scopes) or "default"
    _show(options, shelf, *((scope, bound) if bound else library.binding(shelf)), success=True)


@click.command("process-library:clone")
@click.option(
    "--repo",
    default=_UPSTREAM,
    envvar="BABYSITTER_PROCESS_LIBRARY_REPO",
    metavar="URL",
    help="By default the SDK's own.",
)
@_clone_options
@global_options
@pass_options
def clone(
    options: Options, repo: str, folder: Path | None, ref: str | None, state_dir: Path | None
) -> None:
    """Download a process library."""
    from monitor.orchestration import clones

    folder = folder or Shelf(state_dir).default_clone
    _report(options, folder, None if options.dry_run else clones.clone(repo, folder, ref))


@click.command("process-library:update")
@_clone_options
@global_options
@pass_options
def update(options: Options, folder: Path | None, ref: str | None, state_dir: Path | None) -> None:
    """Bring a downloaded process library up to date."""
    from monitor.orchestration import clones

    folder = folder or Shelf(state_dir).default_clone
    _report(options, folder, None if options.dry_run else clones.update(folder, ref))


@click.command("process-library:list")
@click.argument("text", default="")
@_run_option
@session_option
@_state_option
@global_options
@pass_options
def list_processes(
    options: Options, text: str, run_id: str | None, session_id: str | None, state_dir: Path | None
) -> None:
    """List the processes, or those with TEXT in their name."""
    every = library.processes(Shelf(state_dir, run_id, session_id))
    found = [process for process in every if text.lower() in process.name.lower()]
    listed = [{"name": name, "source": source, "path": str(path)} for name, source, path in found]
    lines = [f"- {name} [{source}] {path}" for name, source, path in found]
    options.answer({"count": len(found), "processes": listed}, {"count": len(found)}, lines)


def _fetched(shelf: Shelf, url: str, ref: str | None) -> JsonObject:
    from monitor.orchestration import clones

    folder = shelf.folder / "process-library" / digest(os.fsencode(f"{url} {ref}"))[:12]
    found = clones.fetch(url, folder, ref)
    found["repoUrl"] = found.pop("repo")
    return found | {"dir": str(library.processes_in(folder))}


def _report(options: Options, folder: Path, done: JsonObject | None) -> None:
    fields = done or {"dir": str(folder), "dryRun": True}
    options.answer({"success": True} | fields, fields)


def _show(options: Options, shelf: Shelf, scope: str, binding: JsonObject, **more: bool) -> None:
    key = ":".join(shelf.scopes[each] for each in scope.split("+") if each in shelf.scopes)
    fields = present(stateFile=str(shelf.file), bindingScope=scope, bindingKey=key or None)
    fields |= {"binding": binding, "bootstrapped": False, **more}
    options.answer(fields, {"scope": scope, "dir": binding["dir"]})
