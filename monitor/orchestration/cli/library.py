"""The `process-library:` commands."""

from pathlib import Path

import click

from monitor.orchestration import library
from monitor.orchestration.cli.common import Options, global_options, pass_options
from monitor.orchestration.errors import RunError
from monitor.orchestration.store.values import JsonObject, stamp


@click.command("process-library:active")
@global_options
@pass_options
def active(options: Options) -> None:
    """Show which process library is bound."""
    _show(options, library.binding())


@click.command("process-library:use")
@click.argument("place", metavar="[FOLDER|URL]", required=False)
@click.option("--ref", help="The repository's branch or tag.")
@global_options
@pass_options
def use(options: Options, place: str | None, ref: str | None) -> None:
    """Bind a folder or a git repository, or nothing."""
    bound: JsonObject | None = None
    if place and ":" in place and not Path(place).is_dir():
        bound = {"dir": place} if options.dry_run else library.fetch(place, ref)
    elif ref:
        raise click.UsageError("--ref goes with a git URL.")
    elif place:
        if not Path(place).is_dir():
            raise RunError("INVALID_LIBRARY", f"{place} is neither a folder nor a git URL.")
        bound = {"dir": str(Path(place).resolve())}
    bound = bound and bound | {"boundAt": stamp()}
    if not options.dry_run:
        library.bind(bound)
    _show(options, bound)


@click.command("process-library:list")
@click.argument("text", default="")
@global_options
@pass_options
def list_processes(options: Options, text: str) -> None:
    """List the processes, or those with TEXT in their name."""
    found = [process for process in library.processes() if text.lower() in process.name.lower()]
    listed = [{"name": name, "source": source, "path": str(path)} for name, source, path in found]
    lines = [f"- {name} [{source}] {path}" for name, source, path in found]
    options.answer({"count": len(found), "processes": listed}, {"count": len(found)}, lines)


def _show(options: Options, bound: JsonObject | None) -> None:
    scope, binding = ("default", bound) if bound else ("bundled", {"dir": str(library.BUNDLED)})
    fields = {"stateFile": str(library.state_file()), "bindingScope": scope, "binding": binding}
    options.answer(fields | {"bootstrapped": False}, {"scope": scope, "dir": binding["dir"]})
