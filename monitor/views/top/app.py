"""The dashboard's screen and keys."""

import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.binding import BindingType
from textual.widgets import Input, Static

from classifiers import State
from monitor.errors import BabysitError
from monitor.orchestration.questions import how_to_answer
from monitor.support.text import one_line
from monitor.views.dialog import dialog_text
from monitor.views.rows import Row, by_need
from monitor.views.top import drawing
from monitor.views.top.actions import Actions

Source = tuple[Callable[[], list[Row]], float]  # and the seconds between two calls
_FETCH_EVERY = 1.5
_TIME_TO_READ = 0.7  # a key that comes sooner was meant for what was there before


class Top(App[None]):
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    CSS = """
    Screen, Static, Input, Input:focus { background: ansi_default; color: ansi_default; }
    Static { text-wrap: nowrap; text-overflow: clip; height: 1; }
    #list { height: auto; }
    #keys { text-style: reverse; }
    #preview { height: 1fr; border-top: solid ansi_default; border-title-style: bold; }
    Input, Input:focus { display: none; height: 1; border: none; padding: 0 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        ("up,k", "move(-1)"),
        ("down,j", "move(1)"),
        ("pageup", "move(-10)"),
        ("pagedown", "move(10)"),
        ("home", "move(-1000000)"),
        ("end", "move(1000000)"),
        ("enter", "visit"),
        ("slash", "filter"),
        ("e", "explain"),
        ("s", "send"),
        ("a", "answer"),
        ("o", "read"),
        ("r", "restart"),
        ("m", "mute"),
        *((str(number), f"choose({number})") for number in range(1, 10)),
        ("escape", "cancel"),
        ("q,ctrl+c", "quit"),
    ]

    def __init__(self, sources: Mapping[str, Source], actions: Actions) -> None:
        super().__init__(ansi_color=True)
        self._sources, self._actions = sources, actions
        self._found: dict[str, list[Row]] = {}
        self._problems: dict[str, str] = {}
        self._rows: list[Row] = []
        self._chosen: Row | None = None
        self._shown: tuple[object, float] = None, 0  # the worker and dialog, and since when
        self._top, self._wanted = 0, ""
        self._fetched: dict[object, str] = {}  # the screen of a row that brings none
        self._explained: str | None = None
        self._said = ""
        self._on_submit: Callable[[str], str] | None = None

    def compose(self) -> ComposeResult:
        yield from (Static(id=name) for name in ("summary", "list", "preview", "keys"))
        yield Input(select_on_focus=False)

    def on_mount(self) -> None:
        self.theme = "ansi-dark"
        jobs = [(partial(self._poll, name), every) for name, (_, every) in self._sources.items()]
        for job, every in [*jobs, (self._fetch, _FETCH_EVERY)]:
            threading.Thread(target=self._repeat, args=(job, every), daemon=True).start()

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)

    def on_click(self, event: events.Click) -> None:
        if self._chosen and 2 <= event.screen_y < 2 + min(self._room, len(self._rows)):
            self.action_move(self._top + event.screen_y - 2 - self._rows.index(self._chosen))

    def action_move(self, by: int) -> None:
        if self._chosen and not self._on_submit:
            at = min(max(self._rows.index(self._chosen) + by, 0), len(self._rows) - 1)
            self._chosen = self._rows[at]
            self._explained, self._said = None, ""
            self._draw()
            self._shown = self._shown[0], 0  # they asked for this one

    def action_visit(self) -> None:
        if self._chosen is None or self._chosen.kind == "run":
            return
        command, needs_terminal = self._actions.visit(self._chosen)
        if needs_terminal:
            with self.suspend():
                done = subprocess.run(command, stderr=subprocess.PIPE, errors="replace")
        else:
            done = subprocess.run(command, capture_output=True, errors="replace")
            if not done.returncode and self._actions.server.own_pane is None:  # it is a popup
                self.exit()
        self._tell(done.stderr if done.returncode else "")

    def action_filter(self) -> None:
        self._ask("Filter by name, state, agent, branch, task or activity:", None, self._wanted)

    def action_explain(self) -> None:
        if self._explained is not None:
            self.action_cancel()
        elif (row := self._chosen) and row.kind != "run":
            self._in_background(partial(self._actions.explain, row), self._explain)

    def action_read(self) -> None:
        if self._explained is not None:
            self.action_cancel()
        elif (row := self._chosen) and (row.kind == "worker" or row.breakpoint):
            self._in_background(partial(self._actions.read, row), self._explain)

    def action_restart(self) -> None:
        if (row := self._chosen) and row.state == State.DEAD and row.kind == "worker":
            self._tell(f"Restarting {row.name}…")
            self._in_background(partial(self._actions.restart, row), self._tell)

    def action_mute(self) -> None:
        if (row := self._chosen) and row.kind != "run":
            self._in_background(partial(self._actions.mute, row), self._tell)

    def action_choose(self, number: int) -> None:
        row = self._chosen
        if row and row.choices:
            self._ask_at_a_breakpoint(row, f"{number}")
        elif row is None or row.dialog is None or self._explained is not None:
            self._tell("No dialog is shown.")
        elif time.monotonic() - self._shown[1] < _TIME_TO_READ:
            self._tell("That dialog has only just appeared. Read it, and press again.")
        elif row.dialog.multiple:
            self._ask_for_a_choice(row, str(number))
        else:
            self._tell(f"Answering {row.name}…")
            self._in_background(partial(self._actions.choose, row, str(number)), self._tell)

    def action_send(self) -> None:
        if (row := self._chosen) and row.kind != "run":
            self._ask(f"Message for {row.name}:", partial(self._actions.send, row))

    def action_answer(self) -> None:
        if (row := self._chosen) and row.breakpoint:
            self._ask_at_a_breakpoint(row)
        elif row and row.dialog:
            self._ask_for_a_choice(row)
        else:
            self._tell("It shows no dialog or breakpoint.")

    def action_cancel(self) -> None:
        if not self._on_submit:
            self._wanted = ""
        self._explained = None
        self._close_input()

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input.display and not self._on_submit:
            self._wanted = event.value
            self._draw()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        job = self._on_submit
        self._close_input()
        if job and event.value.strip():
            self._tell("Sending… A busy worker gets a message when its turn ends.")
            self._in_background(partial(job, event.value), self._tell)

    @property
    def _room(self) -> int:
        """For the list's rows."""
        return 1 if self._explained is not None else max((self.size.height - 4) // 2, 1)

    def _ask(self, prompt: str, then: Callable[[str], str] | None, value: str = "") -> None:
        """`then` holds its row, so a list that reorders cannot redirect it."""
        self._on_submit, box = then, self.query_one(Input)
        box.value, box.styles.display = value, "block"
        self.set_focus(box)
        self._tell(prompt)

    def _ask_at_a_breakpoint(self, row: Row, typed: str = "") -> None:
        prompt = f"{how_to_answer(row.choices)}, for {row.name}:"
        self._ask(prompt, partial(self._actions.settle_breakpoint, row), typed)

    def _ask_for_a_choice(self, row: Row, value: str = "") -> None:
        prompt = f"For {row.name}, type numbers (1,3), your own words, or both (1,3: words):"
        self._ask(prompt, partial(self._actions.choose, row), value)

    def _close_input(self) -> None:
        self._on_submit = None
        self.set_focus(None)
        self.query_one(Input).styles.display = "none"
        self._tell("")

    def _tell(self, text: str) -> None:
        self._said = one_line(text.strip())
        self._draw()

    def _explain(self, text: str) -> None:
        self._explained = text
        self._draw()

    def _in_background(self, job: Callable[[], str], then: Callable[[str], None]) -> None:
        def work() -> None:
            try:
                said = job()
            except BabysitError as error:
                said = str(error)
            with suppress(RuntimeError):  # the dashboard has closed
                self.call_from_thread(then, said)

        threading.Thread(target=work, daemon=True).start()

    def _repeat(self, job: Callable[[], None], every: float) -> None:
        with suppress(RuntimeError):  # the dashboard has closed
            while True:
                job()
                self.call_from_thread(self._draw)
                time.sleep(every)

    def _poll(self, name: str) -> None:
        try:
            self._found[name], self._problems[name] = self._sources[name][0](), ""
        except (BabysitError, OSError) as error:
            self._found[name], self._problems[name] = [], str(error)
        except Exception as error:  # or this thread would end, and leave old states on show
            self._found[name], self._problems[name] = [], f"Internal error: {error!r}"

    def _fetch(self) -> None:
        if (row := self._chosen) and row.screen is None:
            with suppress(BabysitError):
                self._fetched = {row.key: self._actions.screen(row)}

    def _draw(self) -> None:
        if next(iter(self._sources)) not in self._found:
            return  # or the cursor would start on whichever row came in first
        words = self._wanted.lower().split()
        every = [row for rows in list(self._found.values()) for row in rows]
        self._rows = rows = by_need(row for row in every if _fits(row, words))
        key = self._chosen.key if self._chosen else None
        at = next((at for at, row in enumerate(rows) if row.key == key), 0)
        self._chosen = chosen = rows[at] if rows else None
        room, (width, height) = self._room, self.size
        self._top = top = max(min(self._top, at, len(rows) - room), at - room + 1, 0)
        listing = drawing.listing(rows, slice(top, top + room), chosen, width, time.time())
        screen = (chosen.screen or self._fetched.get(chosen.key, "")) if chosen else "No workers."
        left = height - min(room, len(rows)) - 4 - self.query_one(Input).display
        notice = self._said or " ".join(filter(None, list(self._problems.values())))
        dialog = chosen.dialog if chosen else None
        if (shown := (chosen and chosen.key, dialog and dialog.id)) != self._shown[0]:
            self._shown = shown, time.monotonic()
        page = self._explained or (dialog_text(dialog) if dialog and dialog.options else None)
        page = page or (screen if chosen and chosen.breakpoint else None)
        draw = partial(drawing.page, page) if page else partial(drawing.preview, screen)
        for name, text in (
            ("summary", drawing.summary(every, self._wanted)),
            ("list", listing),
            ("preview", draw(width, max(left, 1))),
            ("keys", Text(f" {one_line(notice)}", "bold") if notice else drawing.keys(chosen)),
        ):
            self.query_one(f"#{name}", Static).update(text)
        title = f"{one_line(chosen.name)} ({at + 1} of {len(rows)})" if chosen else ""
        self.query_one("#preview").border_title = Text(title)


def _fits(row: Row, words: list[str]) -> bool:
    text = (
        f"{row.name} {row.state} {row.agent or ''} {row.branch or ''} {row.task or ''} {row.says}"
    )
    return all(word in text.lower() for word in words)
