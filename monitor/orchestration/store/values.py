"""JSON values and times, as a run's files hold them."""

import json
import math
import time
from hashlib import sha256
from pathlib import Path
from typing import Any

from monitor.orchestration.errors import RunError

Json = Any
JsonObject = dict[str, Any]
MAX_BYTES = 64 << 20
MAX_DEPTH = 100


def encode(value: Json) -> bytes:
    text = json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False)
    return f"{text}\n".encode(errors="backslashreplace")  # which is JSON's form for a surrogate


def decode(data: bytes, source: str) -> Json:
    """A value from outside. `source` names it in an error."""
    if len(data) > MAX_BYTES:
        raise RunError("INVALID_JSON", f"{source} is larger than {MAX_BYTES >> 20} MiB.")
    try:
        return plain(json.loads(data))
    except RecursionError:
        raise RunError("INVALID_JSON", f"{source} is nested more than {MAX_DEPTH} deep.") from None
    except MemoryError:
        raise RunError("INVALID_JSON", f"{source} does not fit in memory.") from None
    except ValueError as error:
        raise RunError("INVALID_JSON", f"{source} is not valid JSON: {error}.") from error


def decode_file(path: Path) -> Json:
    """`decode`, reading no more than it takes to see that the file is too large."""
    with path.open("rb") as file:
        return decode(file.read(MAX_BYTES + 1), str(path))


def plain(value: object, depth: int = 0) -> Json:
    """A copy that is just what reading it back would give. Raises ValueError if there is none."""
    if depth > MAX_DEPTH:
        raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
    if isinstance(value, dict):
        if not all(isinstance(key, str) for key in value):
            raise ValueError("a key is not a string")
        return {key: plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, depth + 1) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{value} is not a JSON number")
    if value is None or isinstance(value, str | int | float):
        return value
    raise ValueError(f"a {type(value).__name__} is not a JSON value")


def fingerprint(value: Json) -> str:
    return digest(json.dumps(value, sort_keys=True).encode())


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()


def present(**fields: Json) -> JsonObject:
    """The fields that are set: the format leaves out the others."""
    return {name: value for name, value in fields.items() if value is not None}


def stamp(seconds: float | None = None) -> str:
    whole, milliseconds = divmod(round(1000 * (time.time() if seconds is None else seconds)), 1000)
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(whole)) + f".{milliseconds:03}Z"
