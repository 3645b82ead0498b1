"""The user's settings. config/babysit.yaml shows each one at its default."""

import re
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Struct, field

from classifiers import State
from classifiers.documents import read_mapping
from monitor.errors import BabysitError
from monitor.support.durations import Seconds
from monitor.support.files import config_folder

MIN_POLL = 0.01
OTHER_ALERTS = ("BREAKPOINT", "FAILED", "UNREACHABLE", "UNWATCHED")  # of runs, hosts and watches


class _Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class After(_Section, frozen=True):
    blocked: Seconds | None = None  # by default it depends on whether anybody is looking
    queued: Seconds = Seconds(600)
    idle: Seconds = Seconds(600)
    completed: Seconds | None = None
    uncommitted: Seconds = Seconds(900)
    stalled: Seconds = Seconds(1800)
    hung: Seconds = Seconds(600)
    hung_in_tool: Seconds = Seconds(3600)
    dead: Seconds = Seconds(300)


class Repeat(_Section, frozen=True):
    enter: Seconds = Seconds(60)
    notify: Seconds = Seconds(1800)
    driver: Seconds = Seconds(1800)


class Trust(_Section, frozen=True):
    enabled: bool = True
    folders: tuple[Path, ...] = ()


class Destination(_Section, frozen=True):
    url: str | None = None
    command: str | None = None
    tmux: bool = False
    states: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if sum(map(bool, (self.url, self.command, self.tmux))) != 1:
            raise ValueError("a channel has one of `url`, `command` and `tmux: true`")
        if self.url and not re.match(r"[A-Za-z0-9+]{1,20}://", self.url):
            raise ValueError("a channel's `url` starts with its service, as in ntfy://")
        states = tuple(state.upper().replace("_", "-") for state in self.states)
        if unknown := set(states) - {*State, *OTHER_ALERTS}:
            raise ValueError(f"{min(unknown)} is not one of {', '.join([*State, *OTHER_ALERTS])}")
        msgspec.structs.force_setattr(self, "states", states)


class Notify(_Section, frozen=True):
    desktop: bool = True
    channels: tuple[Destination, ...] = ()


class DriverSettings(_Section, frozen=True):
    enabled: bool = False
    poll: Seconds = Seconds(60)
    verify: dict[str, str] = {}


class ResumeSettings(_Section, frozen=True):
    enabled: bool = False
    message: str = "The usage limit has reset. Continue where you left off."

    def __post_init__(self) -> None:
        if not self.message.strip():
            raise ValueError("`message` is empty")


class RetrySettings(_Section, frozen=True):
    enabled: bool = False
    message: str = "That error has passed. Continue where you left off."
    gap: Seconds = Seconds(30)
    tries: Annotated[int, msgspec.Meta(ge=1, le=20)] = 4

    def __post_init__(self) -> None:
        if not self.message.strip():
            raise ValueError("`message` is empty")


class Config(_Section, frozen=True):
    workers: tuple[str, ...] = ()
    poll: Seconds | None = None  # by default it depends on whether output can wake a watch
    wake_on_output: bool = True
    after: After = field(default_factory=After)
    repeat: Repeat = field(default_factory=Repeat)
    trust: Trust = field(default_factory=Trust)
    notify: Notify = field(default_factory=Notify)
    driver: DriverSettings = field(default_factory=DriverSettings)
    resume: ResumeSettings = field(default_factory=ResumeSettings)
    retry: RetrySettings = field(default_factory=RetrySettings)
    yield_to: tuple[Path, ...] = ()
    hosts: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.poll is not None and self.poll < MIN_POLL:
            raise ValueError(f"`poll` must be at least {MIN_POLL}s")


def default_path() -> Path:
    return config_folder() / "config.yaml"


def load_config(path: Path | None = None) -> Config:
    """The settings in `path`, or else in the default file, which need not exist."""
    if path is None:
        path = default_path()
        if not path.exists():
            return Config()
    try:
        return msgspec.convert(_filled(read_mapping(path), Config()), Config, dec_hook=_convert)
    except (ValueError, msgspec.ValidationError) as error:
        raise BabysitError(f"{path}: {_sentence(str(error))}") from error


def _filled(mapping: dict[Any, Any], defaults: object) -> dict[str, Any]:
    """Without the known keys that have no value, such as a section that is all comments."""
    filled = {}
    for key, value in ((str(key), value) for key, value in mapping.items()):
        if isinstance(value, dict):
            filled[key] = _filled(value, getattr(defaults, key, None))
        elif value is not None or not hasattr(defaults, key):
            filled[key] = value
    return filled


def _convert(kind: type, value: object) -> object:
    if kind is Seconds:
        return Seconds.parse(value)
    if not isinstance(value, str) or not value.startswith(("/", "~/")):
        raise ValueError(f"{value!r} is not a path that starts with / or ~/")
    return Path(value).expanduser().resolve()


def _sentence(problem: str) -> str:
    problem, _, place = problem.partition(" - at `$.")
    key = place.rstrip("`")
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        section: Any = getattr(Config(), key, None) if key else Config()
        known = f"; expected {', '.join(section.__struct_fields__)}" if section else ""
        name = re.sub("://.*", "://…", unknown[1])  # a URL may hold a token
        return f"unknown key `{f'{key}.' if key else ''}{name}`{known}"
    return f"`{key}`: {problem}" if key else problem
