"""Works out how to reinstall this copy: from the same source, with the same installer."""

import json
import sys
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlparse

from monitor.errors import BabysitError
from monitor.support.programs import find_program


def upgrade_command(distribution: metadata.Distribution, environment: Path) -> list[str]:
    source = _source(distribution)
    if (environment / "pipx_metadata.json").exists():
        return [_program("pipx"), "install", "--force", *source]
    if (environment / "uv-receipt.toml").exists():
        version = "{}.{}".format(*sys.version_info)
        return [
            _program("uv"),
            "tool",
            "install",
            "--force",
            "--reinstall",
            "--python",
            version,
            *source,
        ]
    if (distribution.read_text("INSTALLER") or "").strip() == "uv":
        return [
            _program("uv"),
            "pip",
            "install",
            "--reinstall",
            "--python",
            sys.executable,
            *source,
        ]
    return [sys.executable, "-P", "-m", "pip", "install", "--upgrade", "--force-reinstall", *source]


def _source(distribution: metadata.Distribution) -> list[str]:
    """Always a URL or an absolute path: the name `babysit` in the public index is not ours."""
    origin = json.loads(distribution.read_text("direct_url.json") or "{}")
    url = origin.get("url", "")
    if not urlparse(url).scheme:
        raise BabysitError(
            "This copy does not record where it came from. Install again from a clone, a wheel or "
            "a git URL; the package named babysit in the public index is another project."
        )
    if vcs := origin.get("vcs_info"):
        revision = f"@{vcs['requested_revision']}" if vcs.get("requested_revision") else ""
        inside = f"#subdirectory={origin['subdirectory']}" if origin.get("subdirectory") else ""
        return [f"{vcs['vcs']}+{url}{revision}{inside}"]
    if not url.startswith("file:"):
        return [url]
    path = Path(unquote(urlparse(url).path))
    if not path.exists():
        raise BabysitError(f"This copy came from {path}, which no longer exists.")
    return ["--editable", str(path)] if origin.get("dir_info", {}).get("editable") else [str(path)]


def _program(name: str) -> str:
    if program := find_program(name):
        return program
    raise BabysitError(f"This copy was installed by {name}, which is not on PATH.")
