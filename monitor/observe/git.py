"""Runs git in a folder that may not be trusted, so that nothing its config names is started."""

import os
import re
import subprocess
from pathlib import Path

from monitor.observe.repository import git_folders
from monitor.support.files import small_file
from monitor.support.programs import find_program

TIMEOUT = 5.0
_ELSEWHERE = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
# A partial clone fetches what it lacks, through whatever program its remote names.
_NO_FETCH = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_NO_HOOKS = ("core.fsmonitor=", f"core.hooksPath={os.devnull}")
_MAY_NAME_A_FILTER = re.compile(rb"filter|extension|include", re.IGNORECASE)
_USERS_OWN = ("system", "global", "command")


class Git:
    """For commands that only read. Each gives None if git fails."""

    def __init__(self, top: Path) -> None:
        self.top = top
        self.filters_off: set[str] = set()
        _, common = git_folders(top)
        inherited = {name: value for name, value in os.environ.items() if name not in _ELSEWHERE}
        # Named, so that git cannot read another config than the one that is checked here.
        self._environment = inherited | _NO_FETCH | {"GIT_COMMON_DIR": str(common)}
        self._usable = True
        config = small_file(common / "config")
        if config is None or _MAY_NAME_A_FILTER.search(config):  # asking git takes a process
            self._switch_filters_off()

    def __call__(self, *arguments: str) -> str | None:
        if not self._usable:
            return None
        blanks = ("clean=", "smudge=", "process=", "required=false")
        settings = [
            *_NO_HOOKS,
            *(f"filter.{n}.{blank}" for n in self.filters_off for blank in blanks),
        ]
        options = [word for setting in settings for word in ("-c", setting)]
        command = [find_program("git") or "git", "--no-optional-locks", "-C", str(self.top)]
        try:
            done = subprocess.run(
                [*command, *options, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                env=self._environment,
                timeout=TIMEOUT,
            )
        except (OSError, subprocess.TimeoutExpired):
            return None
        return os.fsdecode(done.stdout) if done.returncode == 0 else None

    def _switch_filters_off(self) -> None:
        listed = self("config", "--list", "--name-only", "--show-scope", "-z")
        fields = (listed or "").split("\0")
        for scope, key in zip(fields[::2], fields[1::2], strict=False):
            if scope in _USERS_OWN:
                continue
            if key.startswith("filter."):
                self.filters_off.add(key.removeprefix("filter.").rpartition(".")[0])
            elif key.startswith("lfs.extension."):  # the user's own git-lfs would run it
                self.filters_off.add("lfs")
        # `-c` cannot spell a name that holds `=`.
        self._usable = listed is not None and not any("=" in name for name in self.filters_off)
