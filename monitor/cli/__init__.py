"""The `babysit` command. A subcommand's module is imported only when it is used."""

import gc
import io
import sys


def main() -> None:
    # Importing makes many objects and no garbage; `Commands` turns collection on again.
    gc.disable()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    from monitor.cli.root import babysit

    try:
        babysit(prog_name="babysit")
    finally:
        gc.freeze()  # spares the collection at exit
