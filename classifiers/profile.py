"""What an agent's YAML file may say: how to know the agent, its layout and its rules."""

import re
from functools import cache
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from classifiers.states import TIMED, TRUST, State

RegionName = Literal[
    "screen",
    "title",
    "cursor",
    "turn",
    "last",
    "status",
    "input",
    "draft",
    "placeholder",
    "footer",
    "dialog",
    "menu",
]
Format = Literal[
    "claude",
    "cline",
    "codex",
    "continue_cli",
    "copilot",
    "gemini",
    "grok",
    "hermes",
    "kimi",
    "opencode",
    "openhands",
    "pi",
    "qwen",
    "vibe",
]
Pause = Annotated[float, Meta(ge=0, le=5)]  # seconds


class ProfileError(ValueError):
    """A profile that cannot be used. The message names the file and the rule."""


@cache
def pattern(source: str) -> re.Pattern[str]:
    """Compiled on first use, because a snapshot needs few of the patterns that are loaded."""
    return re.compile(source, re.MULTILINE)


class _Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class InputBox(_Section, frozen=True):
    """One way in which an agent draws its input. Each pattern is tried on a single row."""

    prompt: str
    top: str | None = None
    bottom: str | None = None
    footer: str | None = None
    footer_rows: int = 1000
    cursor: bool = False
    label_rows: Annotated[int, Meta(ge=0)] = 0
    crop: bool = False
    read_only: bool = False


class Test(_Section, frozen=True):
    """A region that is on screen and, if they are given, fits `match` and `says`."""

    region: RegionName
    match: str | None = None
    says: str | None = None
    rows: Annotated[int, Meta(ge=1)] | None = None


class Condition(Test, frozen=True):
    also: tuple[Test, ...] = ()
    unless: tuple[Test, ...] = ()


class Layout(_Section, frozen=True):
    """Where the parts of a screen begin. docs/profiles.md describes each key."""

    input: tuple[InputBox, ...] = ()
    covered: str | None = None
    placeholder: str | None = None
    placeholder_style: Literal["dim", "tinted", "grey"] | None = None
    other_mode: str | None = None
    subagent_view: str | None = None
    hidden_agents: str | None = None
    obscured: tuple[Condition, ...] = ()
    sidebar: str | None = None
    overlay: str | None = None
    asking: str | None = None
    trim: str | None = None
    turn: str | None = None
    entry: str | None = None
    item: str | None = None
    status: str | None = None
    noise: str | None = None
    dialog: str | None = None
    lead: str | None = None
    hint: str | None = None
    cut: str | None = None
    buttons: str | None = None
    keyed: str | None = None
    finish: str | None = None
    submit: str | None = None
    field: str | None = None
    pointers: Annotated[str, Meta(min_length=1)] = "❯›>"


class TrustMenu(_Section, frozen=True):
    """The whole shape of a trust menu. Each pattern must match all of its text."""

    accept: str
    others: str
    below: str = ""
    trusts: Literal["folder", "repository"] = "folder"  # how far the answer reaches


class Rule(Condition, frozen=True, kw_only=True):
    id: str
    state: State
    reason: str | None = None
    refines: State | None = None
    unsure: bool = False
    passing: bool = False  # an error that another try may get past
    catch_all: bool = False  # it fits dialogs that nobody has seen, so its reason is a guess
    answer: TrustMenu | None = None

    def __post_init__(self) -> None:
        if self.state in TIMED:
            raise ValueError(f"{self.state} comes from a timer, and not from a rule")
        if (self.reason == TRUST) != (self.answer is not None):
            raise ValueError("`reason: trust` and `answer` go together")
        if self.answer and (self.state is not State.TUI_BLOCKED or self.refines):
            raise ValueError("a rule with `answer` has state TUI-BLOCKED and refines nothing")


class Choosing(_Section, frozen=True):
    """Which keys work an agent's dialogs, besides the arrows and Enter."""

    text: str | None = None  # the label of an option that needs text
    note: str | None = None  # of one that may have some
    escapes: str | None = None  # of one that only Escape chooses, unless it is given text
    opens_text: bool = False  # Enter opens the option's field
    enter_after_key: bool = False  # an option's own key does not submit it
    tick: Literal["space", "enter"] = "space"
    done: Literal["finish", "enter", "tab"] = "finish"  # what ends a multiple choice


class Files(_Section, frozen=True):
    """Where an agent keeps its conversations."""

    format: Format
    folders: tuple[str, ...]  # the first whose variables the agent's process has


class Mode(_Section, frozen=True):
    """How much an agent may do unasked."""

    name: str  # as its files have it
    flags: tuple[str, ...] = ()  # each starts the agent in this mode
    shows: str | None = None  # the mode that has none is meant when no other shows


class Restart(_Section, frozen=True):
    """How to start an agent again. A pattern stands for whole flags."""

    resume: tuple[str, ...]  # the arguments, with `{id}` for the conversation's
    switches: str = "(?!)"  # take no value
    valued: str = "(?!)"
    lists: str = "(?!)"  # take values up to the next flag
    dropped: str = "(?!)"  # choose a conversation or give a prompt
    variables: str = "(?!)"  # of the environment, without which it would not be the same agent
    modes: tuple[Mode, ...] = ()  # the narrowest first
    launcher: str | None = None  # the command that sets the agent up and then becomes it
    resumes_mode: bool = False


class ModelChoice(_Section, frozen=True):
    """How to start an agent on a model."""

    flags: str = "--model"  # with `|` between them; the first is used
    refuses: str = "(?!)"  # how the names of models that it cannot run begin


class Phrases(_Section, frozen=True):
    """Words of an agent's that mean something to babysit, whatever the state."""

    folded: str = "(?!)"  # stands for a long paste
    leaves: str = "(?!)"  # a whole message that ends the agent
    farewell: str = "(?!)"
    resumes_itself: str = "(?!)"
    limit_lifted: str = "(?!)"
    progress: str = "(?!)"  # in its status, when nothing else moves


class Later(_Section, frozen=True):
    """What differs from some version on."""

    version: str
    files: Files | None = None
    restart: Restart | None = None


class Marks(_Section, frozen=True):
    """How to know an agent."""

    name: str
    process: tuple[str, ...] = ()
    signs: tuple[str, ...] = ()
    likeness: tuple[str, ...] = ()  # signs that other programs have too
    title: str | None = None


class Profile(Marks, frozen=True):
    extends: str | None = None
    command: str | None = None  # what starts the agent, if not its name
    newest: str | None = None  # of the versions that have been seen
    folder_flags: str | None = None  # give it a folder that it does not change to
    submit_during_turn: Literal["never", "tab", "enter"] = "never"  # a key that no dialog takes
    paste_pause: Pause = 0.3  # an Enter that follows a paste sooner is taken for a part of it
    trust_pause: Pause = 0  # more, for an agent that an early answer would trip up
    choosing: Choosing | None = None  # without it, no dialog but trust is answered
    files: Files | None = None
    restart: Restart | None = None
    later: Later | None = None
    model: ModelChoice | None = None
    phrases: Phrases = Phrases()
    layout: Layout = msgspec.field(default_factory=Layout)
    rules: tuple[Rule, ...] = ()
