"""`babysit log`."""

import json
import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain

import click

from monitor.cli.options import json_option, place_options
from monitor.cli.target import as_worker, chosen_target, session_option
from monitor.wrapper import reading
from monitor.wrapper.log import LogReader
from monitor.wrapper.sessions import Session

_MOST_LINES = 1 << 31


@click.command()
@session_option
@click.option(
    "-n", "--tail", type=click.IntRange(0, _MOST_LINES), metavar="N", help="Only the last N lines."
)
@click.option(
    "--since", type=click.IntRange(0), metavar="OFFSET", help="Only what came after OFFSET."
)
@click.option("-f", "--follow", is_flag=True, help="Go on until the command ends.")
@click.option("--grep", metavar="REGEX", help="Only the lines that match.")
@click.option("--raw", is_flag=True, help="The very bytes, with their escape sequences.")
@json_option('Print {"text": ..., "offset": ...}.')
@place_options
def log(
    name: str | None,
    tail: int | None,
    since: int | None,
    follow: bool,
    grep: str | None,
    raw: bool,
    as_json: bool,
) -> None:
    """Print a wrapped command's output, or a worker's pane.

    To poll, start with --since 0. The offset to use next is printed on stderr, or in the JSON.
    """
    if (follow and as_json) or (raw and grep is not None):
        raise click.UsageError("--follow does not go with --json, nor --raw with --grep.")
    try:
        wanted = None if grep is None else re.compile(grep)
    except re.error as error:
        raise click.BadParameter(str(error), param_hint="--grep") from error
    chosen = chosen_target(name)
    if isinstance(chosen, str):
        if follow or since is not None:
            raise click.UsageError("--follow and --since are for wrapped commands.")
        _print(_encoded(_picked([_pane_text(chosen, raw)], wanted, tail)), as_json, session=chosen)
        return
    with LogReader(chosen.folder) as file:
        end = file.end if raw else reading.readable_end(file, chosen.running)
        start = min(since or 0, end)
        if start < file.start and tail is None:
            click.echo(
                f"The first {file.start} bytes were dropped at the log's size limit.", err=True
            )
        pieces = _pieces(chosen, file, start, end, tail, wanted, raw=raw, follow=follow)
        _print(pieces, as_json, session=chosen.id, state=chosen.label, offset=end)
    if since is not None and not as_json and not follow:
        click.echo(f"offset: {end}", err=True)


def _pieces(
    session: Session,
    file: LogReader,
    start: int,
    end: int,
    tail: int | None,
    wanted: re.Pattern[str] | None,
    *,
    raw: bool,
    follow: bool,
) -> Iterable[bytes]:
    if raw:
        return chain(
            reading.raw(file, start, end, tail),
            reading.follow(session.folder, end) if follow else (),
        )
    if follow and session.running and file.read(end - 1, end) != b"\n" and tail != 0:
        end, tail = file.start_of_last(1, start, end), tail and tail - 1  # that line is not over
    if wanted:
        past = _picked(reading.text(file, start, end, None), wanted, tail)
    else:
        past = reading.text(file, start, end, tail)
    future = _picked(reading.follow_text(session.folder, end), wanted, None) if follow else ()
    return _encoded(chain(past, future))


def _picked(
    pieces: Iterable[str], wanted: re.Pattern[str] | None, tail: int | None
) -> Iterable[str]:
    if wanted is None and tail is None:
        return pieces
    lines = (line for line in reading.lines_of(pieces) if wanted is None or wanted.search(line))
    return lines if tail is None else deque(lines, tail)


def _encoded(pieces: Iterable[str]) -> Iterator[bytes]:
    return (piece.encode() for piece in pieces if piece)


def _print(pieces: Iterable[bytes], as_json: bool, **fields: object) -> None:
    if as_json:
        click.echo(json.dumps(fields | {"text": b"".join(pieces).decode(errors="replace")}))
        return
    for piece in pieces:
        sys.stdout.buffer.write(piece)
        sys.stdout.buffer.flush()


def _pane_text(name: str, raw: bool) -> str:
    from monitor.cli.context import look_at

    with as_worker(name):
        fleet, _, seen = look_at(name)
    text = fleet.tmux.run("capture-pane", "-peJ" if raw else "-pJ", "-S", "-", "-t", seen.pane.id)
    return "".join(f"{line.rstrip()}\n" for line in text.rstrip().split("\n"))
