"""The `babysit` command. A subcommand's module is imported only when it is used."""

import gc
import os
import sys

from monitor.errors import described

# What can start the short form of `babysit run`, and whether each takes a value.
RUN_OPTIONS = {
    "--": False,
    "-d": False,
    "--detach": False,
    "-q": False,
    "--quiet": False,
    "--id": True,
    "--name": True,
    "--max-log": True,
}


def prepare() -> None:
    """Importing makes many objects and no garbage, so collection is off until that is done."""
    gc.disable()
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if (
            getattr(sys, name) is None
        ):  # closed; left so, the next file opened would stand in for it
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
        getattr(sys, name).reconfigure(errors="replace")


def main() -> None:
    prepare()
    from monitor.cli.root import babysit

    words = sys.argv[1:]
    if words and words[0].partition("=")[0] in RUN_OPTIONS:
        words.insert(0, "run")
    try:
        babysit(words, prog_name="babysit")
    except OSError as error:  # such as output to a full disk
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the flush at exit would fail again
        sys.exit(f"Error: {described(error)}.")
    finally:
        gc.freeze()  # spares the collection at exit
