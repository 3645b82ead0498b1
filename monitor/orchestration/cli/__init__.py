"""The `babysitter` command."""

import gc
import os
import sys
from contextlib import suppress

from monitor.cli import prepare


def main() -> None:
    prepare()
    from monitor.orchestration.cli.root import run_command

    gc.freeze()
    gc.enable()
    code = run_command(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(code)  # an orderly exit would run the `finally` blocks of a process that is waiting
