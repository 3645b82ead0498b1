"""Installs the /babysit skill, and never overwrites a file that it did not write."""

import os
import re
import shlex
import shutil
import sys
from hashlib import sha256
from pathlib import Path

from monitor.errors import BabysitError
from monitor.support.files import write_whole

SKILL = Path(__file__).with_name("plugin") / "skills/babysit/SKILL.md"
_SEAL = re.compile(rb"(.*)<!-- Written by babysit install-skill: (\w+) -->\n", re.DOTALL)


def install_skill(folder: Path) -> tuple[Path, bool]:
    """The skill's path, and whether it had to be written."""
    path = folder / "babysit" / "SKILL.md"
    body = SKILL.read_text(encoding="utf-8")
    if shutil.which("babysit") is None:  # installed in an environment that is not on PATH
        body += (
            f"\n`babysit` is not on PATH. Run it as `{shlex.quote(sys.executable)} -Pm monitor`.\n"
        )
    wanted = body.encode() + _seal(body.encode())
    try:
        if os.path.lexists(path):
            present = path.read_bytes()
            if present == wanted:
                return path, False
            sealed = _SEAL.fullmatch(present)
            if path.is_symlink() or not sealed or present != sealed[1] + _seal(sealed[1]):
                raise BabysitError(
                    f"{path} was not written by babysit, or has been edited since. "
                    "Move it away, then run this again."
                )
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, wanted, mode=0o666)
    except OSError as error:
        raise BabysitError(f"Cannot write {path}: {error.strerror}.") from error
    return path, True


def _seal(body: bytes) -> bytes:
    return f"<!-- Written by babysit install-skill: {sha256(body).hexdigest()[:16]} -->\n".encode()
