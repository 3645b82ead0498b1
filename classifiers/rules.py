"""The rule engine: the first rule that fits decides, and later ones may refine it."""

from collections.abc import Iterable

from msgspec.structs import replace

from classifiers import details
from classifiers.activity import clipped, describe
from classifiers.catalog import GENERIC, Catalog
from classifiers.dialogs import accepted_option, read_dialog
from classifiers.identify import identify
from classifiers.profile import Condition, Layout, Profile, Rule, Test, pattern
from classifiers.questions import closing_question
from classifiers.reading import Hit, Reading
from classifiers.regions import Division, Region, divide, marks_box, takes_messages
from classifiers.screen import Screen
from classifiers.states import BUSY, QUESTION, RESTING, State

_NO_ROW = -1
_PLAIN = (*BUSY, State.TUI_BLOCKED, State.DEAD)  # states that show, whatever is covered


def classify(screen: Screen, catalog: Catalog, agent: str | None = None) -> Reading:
    """Read a screen whose process is not known to be alive."""
    profile, sure = (catalog.named(agent), True) if agent else identify(screen, catalog)
    reading = read(screen, profile, catalog.exited)
    if reading.state in RESTING and not sure:  # another program may well be at work
        return replace(reading, state=State.UNKNOWN, reason=None, activity="", hits=(), asks="")
    return reading


def read_error(text: str, profile: Profile) -> tuple[State, str | None]:
    """The state and its reason, for an error that is not on screen."""
    last = Region(enumerate(text.split("\n")))
    division = Division({"last": last}, last, [], None, None, None)
    hit = _first_fit(division, (rule for rule in profile.rules if rule.refines is State.ERRORED))
    return (hit.rule.state, hit.rule.reason) if hit else (State.ERRORED, "api")


def read(screen: Screen, profile: Profile, first: tuple[Rule, ...] = ()) -> Reading:
    """Read a screen by one profile. The state is UNKNOWN when no rule fits."""
    division = divide(screen, profile.layout)
    fitted = _decide(division, first + profile.rules)
    state, reason, activity, dialog = State.UNKNOWN, None, "", None
    if fitted:
        rule = fitted[-1].rule
        state, reason = rule.state, rule.reason
        dialog = read_dialog(screen, division, fitted, profile.layout)
        activity = describe(division, state, fitted, dialog)
    regions, box = division.regions, division.box
    if asks := closing_question(regions["turn"]) if state is State.COMPLETED else "":
        reason, activity = QUESTION, clipped(asks)
    digest, progress = details.digests(division, state, profile.phrases)
    return Reading(
        agent=profile.name,
        state=state,
        reason=reason,
        activity=activity,
        hits=tuple(fitted),
        unsure=bool(fitted) and fitted[0].rule.unsure,
        obscured=state not in _PLAIN and _is_obscured(division, profile.layout),
        regions={name: region.numbers for name, region in regions.items()},
        box_rows=(box.prompt, box.stop - 1)
        if box and takes_messages(screen, box, profile.layout)
        else None,
        subagent_view=marks_box(profile.layout.subagent_view, screen, box),
        hidden_agents=marks_box(profile.layout.hidden_agents, screen, box),
        draft=regions["draft"].text if "draft" in regions else "",
        dialog=dialog,
        prompt=details.prompt(division),
        asks=asks,
        passing=bool(fitted) and fitted[-1].rule.passing,
        mode=details.mode(division, profile.restart.modes) if profile.restart else None,
        turn_seconds=details.turn_seconds(division) if state is State.COMPLETED else None,
        notice=details.notice(division) if state is State.RATE_LIMITED else "",
        status_line=details.status_line(
            regions["screen"].tail(5) if profile.name == GENERIC else regions.get("footer")
        ),
        phrases=profile.phrases,
        digest=digest,
        progress=progress,
    )


def _decide(division: Division, rules: tuple[Rule, ...]) -> list[Hit]:
    decided = _first_fit(division, (rule for rule in rules if rule.refines is None))
    if decided is None:
        return []
    refined = _first_fit(division, (rule for rule in rules if rule.refines is decided.rule.state))
    return [decided, refined] if refined else [decided]


def _first_fit(division: Division, rules: Iterable[Rule]) -> Hit | None:
    for rule in rules:
        row = _holds(division, rule)
        if row is not None and (
            not rule.answer or accepted_option(division, rule.answer) is not None
        ):
            return Hit(rule, None if row == _NO_ROW else row)
    return None


def _holds(division: Division, condition: Condition) -> int | None:
    if (row := _find(division, condition)) is None:
        return None
    holds = all(_find(division, test) is not None for test in condition.also) and all(
        _find(division, test) is None for test in condition.unless
    )
    return row if holds else None


def _is_obscured(division: Division, layout: Layout) -> bool:
    """Whether the place where a running turn would show is covered, or scrolled away."""
    box = division.box
    squeezed = box is not None and "draft" in division.regions and box.start < 3 < box.stop - 8
    return squeezed or any(_holds(division, each) is not None for each in layout.obscured)


def _find(division: Division, test: Test) -> int | None:
    """The screen row on which the test holds, or None when it does not."""
    region = division.regions.get(test.region)
    if region is None:
        return None
    if test.rows:
        region = region.tail(test.rows)
    index = 0
    if test.match is not None:
        found = pattern(test.match).search(region.text)
        if found is None:
            return None
        index = region.text.count("\n", 0, found.start())
    if test.says is not None:
        found = pattern(f"(?i){test.says}").search(region.prose)
        if found is None:
            return None
        if test.match is None:
            index = _row_holding(region, found.start())
    return region.numbers[index] if region.numbers else _NO_ROW


def _row_holding(region: Region, offset: int) -> int:
    for index, phrase in enumerate(region.phrases):
        offset -= len(phrase) + 1 if phrase else 0
        if offset < 0:
            return index
    return 0
