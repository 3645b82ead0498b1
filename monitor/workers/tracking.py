"""Pure: a worker's record and a new observation give its next record."""

from datetime import datetime
from zlib import crc32

from msgspec.structs import replace

from classifiers import Reading, Screen, State
from classifiers.endings import says_farewell
from classifiers.profile import pattern
from classifiers.states import BACKGROUND_SHELL, BUSY, INTERRUPTED, RESTING, STARTING
from monitor.observe.observer import Observation
from monitor.observe.processes import Kind
from monitor.observe.sources.conversation import Turn
from monitor.observe.wrapped import WrappedCommand
from monitor.support.clock import Now
from monitor.workers.exits import AT_REST, has_made_way, has_quit, was_at_rest, was_leaving
from monitor.workers.record import (
    CLOSED,
    EXITED,
    GONE,
    OUTAGE,
    QUIT,
    REAL_WORK,
    SHELL,
    STOPPED,
    UNREADABLE,
    Raised,
    Record,
    is_overtaken,
)

GROWING = "growing"  # the reason for WORKING when arriving text is the only sign of it
STREAM_PAUSE = 3.0  # an answer that has stood still for longer is complete
_OUTPUT_PAUSE = 60.0  # the same for a program that we do not know
_REDRAW = 3.0  # after a resize, a screen changes though nothing happened
_REAL_STAY = 60.0  # outside a turn, a shorter stay in a state may be flapping
_BANNER = 3  # rows
_KEPT = (*BUSY, *AT_REST)
_BEFORE_ANY_TURN = (State.IDLE, State.UNKNOWN, State.DEAD)


def track(before: Record | None, seen: Observation, now: Now) -> Record:
    """Returns `before` itself if nothing has changed, or if it comes from a later look."""
    if before and is_overtaken(before, now.awake):
        return before
    if seen.problem:  # what was last known stands
        known = before or _first_sight(seen, now)
        return replace(known, unread_since=now.awake) if known.unread_since is None else known
    if before is None:
        return _first_sight(seen, now)
    record = _note_process(before, seen)
    shown, why = _shown_state(seen)
    covered = _is_covered(seen) and shown not in (State.DEAD, State.HUNG)
    if covered and record.process == before.process and before.state in _KEPT:
        state, reason = before.state, before.reason  # the last sure state stands
        record = _note_draft(record, seen.reading, now)
    else:
        record = replace(_note_screen(record, seen, now), doubted=covered)
        if has_made_way(before, seen, shown, now) and not was_leaving(record, now):
            record = replace(record, leaving=now.awake)
        state, reason = _state(before, record, seen, shown, why, now)
    record = _enter(before, record, state, reason, now)
    record = replace(
        record,
        inferred=(state, reason) != (shown, why),
        session=seen.pane.session,
        folder=seen.folder or record.folder,
        took_turn=record.took_turn or _takes_turn(seen, record.leftover),
        alerts={
            key: raised for key, raised in record.alerts.items() if key not in (OUTAGE, UNREADABLE)
        },
        unread_since=None,
        retried=None if _is_past_its_error(state, reason, seen) else record.retried,
    )
    if (record.state, record.episode) != (before.state, before.episode):
        record = replace(record, resets_at=_resets_at(state, seen, now))
    return before if record == before else replace(record, written=now.awake)


def track_gone(before: Record, now: Now, *, was_in_a_turn: bool, tidied_up: bool) -> Record:
    """The record of a worker whose pane no longer exists.

    Its files may say that it had begun a turn unseen, or that it ended in good order.
    """
    if before.reason in (GONE, CLOSED) or before.written > now.awake:
        return before
    on_purpose = was_at_rest(before, now) and (tidied_up or was_leaving(before, now))
    over = has_finished(before) or before.reason == QUIT or on_purpose
    reason = CLOSED if over and not was_in_a_turn else GONE
    record = _enter(before, before, State.DEAD, reason, now)
    return replace(record, written=now.awake)


def track_command(before: Record | None, command: WrappedCommand, now: Now) -> Record:
    """A wrapped command says how it stands, and since when. Each run is an episode."""
    if before and (
        before.written > now.awake or (before.state, before.episode) == (command.state, command.run)
    ):
        return before
    age = 0 if before else min(max(now.wall - command.changed, 0), now.awake)
    return Record(
        session=command.id,
        folder=command.folder,
        born=now.awake - age,
        written=now.awake,
        state=command.state,
        reason=command.reason,
        since=now.awake - age,
        since_wall=now.wall - age,
        changed=now.awake - age,
        episode=command.run,
        muted=bool(before and before.muted),
        muted_until=before.muted_until if before else None,
    )


def has_finished(record: Record) -> bool:
    return record.state is State.COMPLETED and record.reason != BACKGROUND_SHELL


def _first_sight(seen: Observation, now: Now) -> Record:
    """Timers start at the pane's last output, so one look can tell a stalled worker."""
    quiet = min(_quiet_for(seen, now), now.awake)
    state, reason = _shown_state(seen)
    if state is State.DEAD and says_farewell(Screen(seen.text), seen.reading.phrases):
        reason = QUIT
    blank = Record(
        session=seen.pane.session,
        folder=seen.folder,
        doubted=_is_covered(seen),
        born=now.awake - max(now.wall - seen.pane.created - 1, 0),
        written=now.awake,
        state=state,
        reason=reason,
        since=now.awake - quiet,
        since_wall=now.wall - quiet,
        changed=now.awake - quiet,
        digest=seen.reading.digest,
        progress=seen.reading.progress,
        draft=_draft(seen.reading),
        size=(seen.pane.width, seen.pane.height),
        unsure=seen.reading.unsure,
        resets_at=_resets_at(state, seen, now),
    )
    record = _note_process(blank, seen)
    return replace(
        record, episode=_episode(record, state), took_turn=_takes_turn(seen, None), leftover=None
    )


def _note_process(record: Record, seen: Observation) -> Record:
    program = seen.program
    if seen.agent and seen.agent != record.agent:
        record = replace(record, agent=seen.agent)
    if program.kind in (Kind.SHELL, Kind.NONE) or program.pid == record.process:
        return record
    # Until the new process draws, the screen still shows the old one's last turn.
    return replace(
        record,
        process=program.pid,
        took_turn=False,
        leftover=record.digest,
        status_file="",
        had_status=False,
        leaving=None if program.agent else record.leaving,  # its launcher may outlive it
    )


def _note_screen(record: Record, seen: Observation, now: Now) -> Record:
    reading, size = seen.reading, (seen.pane.width, seen.pane.height)
    if size != record.size:
        record = replace(record, size=size, resized=now.awake)
    if reading.progress != record.progress and not _redrawing(record, now):
        record = replace(record, changed=now.awake)
        if _is_growth(record, seen, now):
            record = replace(record, grew=now.awake)
    record = _note_draft(record, seen.reading, now)
    return replace(record, digest=reading.digest, progress=reading.progress, unsure=reading.unsure)


def _note_draft(record: Record, reading: Reading, now: Now) -> Record:
    if _draft(reading) == record.draft:
        return record
    leaves = pattern(reading.phrases.leaves).fullmatch
    by_a_command = leaves(reading.draft) if reading.draft else record.leaving
    return replace(record, draft=_draft(reading), leaving=now.awake if by_a_command else None)


def _is_growth(record: Record, seen: Observation, now: Now) -> bool:
    reading = seen.reading
    ended = seen.conversation is not None and seen.conversation.turn is Turn.FINISHED
    if seen.status or (ended and seen.files.shown):
        return False
    if _quiet_for(seen, now) >= STREAM_PAUSE or reading.digest == record.digest:
        return False
    if reading.state is State.UNKNOWN:
        return seen.agent is None and record.state not in AT_REST  # or else its agent has gone
    # Text that arrives just as the spinner goes is a turn's end, unless a draft hides the cue.
    return reading.unsure and (record.unsure or bool(reading.draft))


def _shown_state(seen: Observation) -> tuple[State, str | None]:
    """The state by this observation alone."""
    if seen.program.kind is Kind.NONE:
        return State.DEAD, EXITED
    if seen.program.kind is Kind.SHELL:
        return State.DEAD, SHELL
    if seen.program.stopped:
        return State.HUNG, STOPPED
    if seen.reading.state is State.DEAD:
        return State.DEAD, EXITED
    shown = seen.verdict or seen.reading
    return shown.state, shown.reason


def _is_covered(seen: Observation) -> bool:
    """Whether neither witness can say that no turn is running."""
    return seen.reading.obscured and seen.verdict is None and seen.agent is not None


def _state(
    before: Record, record: Record, seen: Observation, state: State, reason: str | None, now: Now
) -> tuple[State, str | None]:
    """The state that is shown, as earlier looks correct it."""
    if state is State.DEAD and has_quit(before, seen, now):
        return state, QUIT
    if record.grew is not None:
        still = now.awake - record.grew
        if state is State.UNKNOWN and seen.agent is None and still < _OUTPUT_PAUSE:
            return State.WORKING, GROWING
        if state in RESTING and seen.reading.unsure and still < STREAM_PAUSE:
            return State.WORKING, GROWING
    if state not in RESTING or (before.process, before.agent) != (record.process, record.agent):
        return state, reason
    if before.state in BUSY and before.reason != STARTING:
        # Esc before the first token returns the prompt to the box, and leaves no other trace.
        if seen.reading.draft and record.digest == record.before_turn:
            return State.IDLE, INTERRUPTED
        if (state, reason) == (State.IDLE, None) and _has_answered(before, record, seen):
            return State.COMPLETED, None
        return state, reason
    # What was seen to happen holds for as long as the transcript stays as it is.
    seen_to_end = before.inferred and before.state in RESTING
    if seen_to_end and (record.digest == before.digest or _redrawing(record, now)):
        return before.state, before.reason
    return state, reason


def _has_answered(before: Record, record: Record, seen: Observation) -> bool:
    """A spinner that goes is no answer: an agent shows one as it starts, too."""
    has_prompt = seen.reading.prompt or len(seen.reading.regions["turn"]) > _BANNER
    return seen.agent is not None and record.digest != before.before_turn and bool(has_prompt)


def _enter(before: Record, record: Record, state: State, reason: str | None, now: Now) -> Record:
    """Start a new stay if the state, or what it is about, is new."""
    same_state = state is before.state
    # A menu of completions opens and closes with the draft, and may cover the transcript.
    edited = record.draft != before.draft and state is not State.TUI_BLOCKED
    typing, emptied = edited and record.draft, edited and not record.draft
    known = before.episode if emptied else before.digest
    new_digest = record.digest != known and not _redrawing(record, now) and not typing
    if same_state and (not new_digest or state in (*BUSY, State.DEAD, State.HUNG)):
        if state in RESTING and record.draft != before.draft:  # somebody is at it
            record = replace(record, since=now.awake, since_wall=now.wall)
        return replace(record, reason=reason)
    worked = before.state in BUSY and now.awake - before.since >= _REAL_STAY
    starts_turn = state in BUSY and before.state not in BUSY
    return replace(
        record,
        state=state,
        reason=reason,
        since=now.awake,
        since_wall=now.wall,
        episode=_episode(record, state),
        saw_end=state is State.COMPLETED,
        had_queue=before.state is State.QUEUED,
        before_turn=before.digest if starts_turn else record.before_turn,
        alerts=_still_standing(before, now),
        at_rest=was_at_rest(before, now) and (state not in BUSY or was_leaving(record, now)),
        resumed=None if state is State.COMPLETED or worked else record.resumed,
    )


def _still_standing(before: Record, now: Now) -> dict[str, Raised]:
    """The alerts that a worker must not raise again if it flaps back."""
    stay = now.awake - before.since
    if before.state in BUSY and stay >= REAL_WORK:
        return {}
    if stay >= _REAL_STAY:
        return {key: raised for key, raised in before.alerts.items() if raised.last >= before.since}
    return before.alerts


def _is_past_its_error(state: State, reason: str | None, seen: Observation) -> bool:
    """Time at work is no sign of that, for an agent retries by itself for minutes."""
    ended = state is State.COMPLETED and seen.reading.state is state
    return ended or state is State.TUI_BLOCKED or reason in ("tool", INTERRUPTED)


def _episode(record: Record, state: State) -> int:
    return record.process if state in (State.DEAD, State.HUNG) else record.digest


def _takes_turn(seen: Observation, leftover: int | None) -> bool:
    reading = seen.reading
    if seen.agent is None or reading.reason == STARTING or reading.digest == leftover:
        return False
    if seen.verdict and seen.verdict.state is not State.TUI_BLOCKED:
        return seen.files.began_here
    if reading.state is State.TUI_BLOCKED:  # an unfamiliar menu may be a new step of start-up
        return not reading.hits[0].rule.catch_all and reading.reason in ("permission", "question")
    return reading.state not in _BEFORE_ANY_TURN or reading.reason == INTERRUPTED


def _resets_at(state: State, seen: Observation, now: Now) -> float | None:
    if state is not State.RATE_LIMITED:
        return None
    from classifiers.resets import reset_time  # loads the zone database

    # The limit appeared no later than the window's last output, however late we come to look.
    shown = datetime.fromtimestamp(now.wall - _quiet_for(seen, now))
    moment = reset_time(seen.reading.notice, shown)
    return moment.timestamp() if moment else None


def _quiet_for(seen: Observation, now: Now) -> float:
    return max(now.wall - seen.pane.activity - 1, 0)


def _redrawing(record: Record, now: Now) -> bool:
    return record.resized is not None and now.awake - record.resized < _REDRAW


def next_change(record: Record, now: Now) -> float | None:
    """When an unchanged screen would next be tracked differently."""
    pauses = (STREAM_PAUSE, _OUTPUT_PAUSE) if record.reason == GROWING else ()
    return next((at for pause in pauses if (at := (record.grew or 0) + pause) > now.awake), None)


def _draft(reading: Reading) -> int:
    return crc32("".join(reading.draft.split()).encode(errors="replace"))
