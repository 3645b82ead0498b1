"""Where babysit keeps its files, and how it writes them: privately, and whole or not at all."""

import json
import os
import threading
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import IO, Any
from urllib.parse import quote
from zlib import crc32

_MAX_NAME = 110  # two of these and a suffix fit a file name


def config_folder() -> Path:
    return _folder("XDG_CONFIG_HOME", ".config")


def cache_folder() -> Path:
    return _folder("XDG_CACHE_HOME", ".cache")


def state_folder() -> Path:
    return _folder("XDG_STATE_HOME", ".local/state")


def claude_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def _folder(variable: str, default: str) -> Path:
    chosen = Path(os.environ.get(variable, ""))
    return (chosen if chosen.is_absolute() else Path.home() / default) / "babysit"


def escaped(name: str) -> str:
    """Any text as one file name."""
    text = quote(name, safe="", errors="replace")
    return text if len(text) <= _MAX_NAME else f"{text[: _MAX_NAME - 9]}-{crc32(text.encode()):08x}"


def make_folders(folder: Path) -> list[Path]:
    """Returns those that were missing, which are private. Others may be the user's, and stay."""
    if folder.is_dir():
        return []
    above = make_folders(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)
    return [*above, folder]


def private_folder(folder: Path) -> Path:
    """For a folder that is ours alone, and that somebody else may have made."""
    make_folders(folder)
    if (mode := folder.stat().st_mode) & 0o077:
        folder.chmod(mode & 0o700)
    return folder


def write_private(path: Path, data: bytes) -> None:
    make_folders(path.parent)
    write_whole(path, data)


def write_whole(
    path: Path, data: bytes, *, draft: Path | None = None, mode: int = 0o600, sync: bool = False
) -> None:
    draft = draft or path.with_name(f".{os.getpid()}-{threading.get_ident()}.tmp")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
            file.write(data)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise


def end_of(file: IO[bytes], size: int) -> str:
    file.seek(max(file.seek(0, os.SEEK_END) - size, 0))
    return file.read(size).decode(errors="replace")


def small_file(path: Path | str) -> bytes | None:
    """None for anything but a regular file of up to 1 MiB."""
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path costs twice the call)
        if not S_ISREG(status.st_mode) or status.st_size > 1 << 20:
            return None
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            return file.readall()
    except (OSError, ValueError):
        return None


def json_in(path: Path) -> dict[str, Any]:
    """Empty for a file that is missing, or half written."""
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(small_file(path) or b""), dict):
            return found
    return {}
