"""A run's events: one file each, numbered from 1, each with a checksum."""

import json
import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from monitor.orchestration.errors import RunError
from monitor.orchestration.store import disk
from monitor.orchestration.store.values import JsonObject, digest, encode, stamp

_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_NAME = re.compile(rf"\d{{6}}\.[{_ALPHABET}]{{26}}\.json")
_BEFORE_CHECKSUM = b',\n  "checksum": '


class Event(NamedTuple):
    name: str
    type: str
    time: str
    data: JsonObject
    checksum: str

    @property
    def seq(self) -> int:
        return int(self.name[:6])

    @property
    def ulid(self) -> str:
        return self.name[7:33]


def ulid(after: str = "") -> str:
    """A new ULID that sorts after `after`, even if the clock has been set back."""
    fresh = time.time_ns() // 1_000_000 << 80 | int.from_bytes(os.urandom(10))
    number = max(fresh, _number(after) + 1)
    return "".join(_ALPHABET[number >> shift & 31] for shift in range(125, -1, -5))


def _number(text: str) -> int:
    return sum(_ALPHABET.index(char) << 5 * place for place, char in enumerate(reversed(text)))


def _seal(head: Event) -> int:
    """A time in ns, just past, that is this event's alone. Any change to a folder ends it."""
    return (_number(head.ulid[:10]) - 2000) * 1_000_000 + head.seq


def sealed_at(run: Path, head: Event) -> int | None:
    """When the folder got `head`'s seal, if it bears it. While that holds, no listing is needed.

    A copy laid over the folder brings an old seal with it, but cannot bring this time.
    """
    with suppress(OSError):
        status = (run / "journal").stat()
        return status.st_ctime_ns if status.st_mtime_ns == _seal(head) else None
    return None


def names(run: Path, known_head: str | None = None) -> list[str]:
    """Every event's file name, in order. A gap, a repeat or a lost `known_head` is an error."""
    for last_try in (False, True):  # a listing can miss a file that is being added
        try:
            found = sorted(name for name in os.listdir(run / "journal") if name.endswith(".json"))  # noqa: PTH208
        except OSError as error:
            raise RunError(
                "RUN_DAMAGED", f"{run}/journal cannot be read: {error.strerror}."
            ) from error
        found = [name for name in found if name[0] != "."]  # macOS leaves ._ files on some disks
        wrong = next((n for n, name in enumerate(found, 1) if not name.startswith(f"{n:06}.")), 0)
        if not wrong and found:
            break
        if last_try:
            name = found[wrong - 1] if found else "999999"
            missing = f"event {max(wrong, 1):06} is missing"
            problem = (
                missing
                if name[:6].isdigit() and int(name[:6]) > wrong
                else f"{name} does not belong"
            )
            raise RunError("RUN_DAMAGED", f"In {run}/journal, {problem}.")
    if known_head and found[int(known_head[:6]) - 1 :][:1] != [known_head]:
        raise RunError(
            "RUN_DAMAGED",
            f"journal/{known_head} is missing. "
            f"Restore it, or delete {run}/state to go on without it.",
        )
    return found


def read(run: Path, name: str) -> Event:
    try:
        with open(f"{run}/journal/{name}", "rb", buffering=0) as file:  # noqa: PTH123
            raw = file.read().replace(b"\r\n", b"\n")  # git may have changed the line ends
        body = json.loads(raw)
        event = Event(name, body["type"], body["recordedAt"], body["data"], body["checksum"])
        signed, _, ending = raw.rpartition(_BEFORE_CHECKSUM)
        whole = ending.split() == [f'"{event.checksum}"'.encode(), b"}"]
        if _NAME.fullmatch(name) and whole and digest(signed + b"\n}\n") == event.checksum:
            return event
    except OSError as error:
        raise RunError(
            "RUN_DAMAGED", f"journal/{name} cannot be read: {error.strerror}."
        ) from error
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise RunError("RUN_DAMAGED", f"journal/{name} has been edited: its checksum does not match.")


def append(run: Path, head: Event | None, type_: str, data: JsonObject) -> Event:
    """The caller holds the run's lock, and `head` is the last event."""
    seq = head.seq + 1 if head else 1
    if seq > 999_999:
        raise RunError("RUN_TOO_LONG", "A run can have 999,999 events.")
    name, recorded = f"{seq:06}.{ulid(head.ulid if head else '')}.json", stamp()
    signed = encode({"type": type_, "recordedAt": recorded, "data": data})
    checksum = digest(signed)
    text = signed.removesuffix(b"\n}\n") + _BEFORE_CHECKSUM + f'"{checksum}"\n}}\n'.encode()
    disk.write(run / "journal" / name, text, run)
    event = Event(name, type_, recorded, data, checksum)
    with suppress(OSError):
        os.utime(run / "journal", ns=(_seal(event), _seal(event)))
    return event
