"""Finds programs, under cron too."""

import os
import sys
from pathlib import Path
from shlex import quote

# Where package managers put programs that the PATH of cron and launchd leaves out.
_BEYOND_CRON = ("/opt/homebrew/bin", "/usr/local/bin", "/home/linuxbrew/.linuxbrew/bin")


def find_program(name: str) -> str | None:
    paths = (Path(folder, name) for folder in (*os.get_exec_path(), *_BEYOND_CRON))
    return next((str(path) for path in paths if os.access(path, os.X_OK) and path.is_file()), None)


def own_command(name: str) -> str:
    """`babysit` or `babysitter`, as a word that the user's shell will find."""
    if find_program(name) or Path.home().joinpath(".local/bin", name).exists():
        return name
    return quote(str(Path(sys.executable).with_name(name)))
