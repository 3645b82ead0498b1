"""The process that owns a session: it runs the command, and sleeps until something happens."""

import errno
import os
import select
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from monitor.errors import BabysitError
from monitor.wrapper import reading, sessions, terminal
from monitor.wrapper.log import DEFAULT_LIMIT, LogReader, LogWriter
from monitor.wrapper.mirror import STALLED_AFTER
from monitor.wrapper.pty_relay import PtyRelay
from monitor.wrapper.server import Caller, ControlServer
from monitor.wrapper.session_leader import NOT_FOUND, NOT_RUNNABLE, SessionLeader

GRACE = 2.0  # between SIGTERM and SIGKILL
_MOST_LOG_IN_A_REPLY = 1 << 20
_FORWARDED = (
    signal.SIGHUP,
    signal.SIGINT,
    signal.SIGQUIT,
    signal.SIGTERM,
    signal.SIGUSR1,
    signal.SIGUSR2,
)


class Owner:
    def __init__(self, session: sessions.Session, ownership: int, *, attached: bool) -> None:
        self._session, self._ownership = session, ownership
        self._relay = PtyRelay(
            LogWriter(session.folder, session.meta.get("max_log", DEFAULT_LIMIT)), attached=attached
        )
        self._listener = ControlServer(session.folder)
        relay, variables = self._relay, {sessions.VARIABLE: session.id}
        self._leader = SessionLeader(
            session.meta["cmd"], relay.slave, relay.command_input, variables
        )
        self._status: dict[str, Any] = session.status | {"state": "starting", "exit_code": None}
        self._wake, self._waker = os.pipe()
        self._killers: list[Caller] = []
        self._restarting = False
        self._kill_at: float | None = None  # set once the command has been told to end
        self._ended: tuple[str, int] | None = None
        self.failure: str | None = None

    def run(self, on_start: Callable[[], None]) -> int:
        """The command's exit code. `on_start` is called when it first runs, or has failed to."""
        self._listen_for_signals()
        self._record()
        try:
            self._relay.terminal.take()
            self._leader.start()
            self._hear(*self._leader.news())
            if self._ended:
                self._run_is_over()
            on_start()
            while self._status["state"] == "running":
                self._turn()
            self._leader.close()
            self._listener.close()
            os.close(self._ownership)
            for caller in self._killers:
                caller.answer({"killed": True})
            self._listener.finish_replies()
            self._show_the_rest()
        finally:
            self._relay.terminal.give_back()
        return self.exit_code

    @property
    def exit_code(self) -> int:
        return int(self._status["exit_code"])

    def _turn(self) -> None:
        relay, mirror = self._relay, self._relay.mirror
        held = mirror is not None and mirror.holds_back()
        readers, writers = relay.interests(held=held)
        asking, answered = self._listener.interests()
        readers += [self._wake, *asking, self._leader.channel.fileno()]
        # Nothing tells a background job that it has been brought to the front.
        in_background = relay.terminal.exists and not relay.terminal.taken
        restless = held or in_background or self._listener.busy
        timeout = 0.02 if self._kill_at else STALLED_AFTER if restless else None
        readable, writable, _ = select.select(readers, writers + answered, (), timeout)
        if in_background:
            relay.terminal.take()
        relay.move(readable, writable)
        if self._wake in readable:
            self._woken(os.read(self._wake, 256))
        for caller, request in self._listener.requests(readable, writable):
            try:
                self._obey(request, caller)
            except BabysitError as error:
                caller.refuse(str(error))
        if self._leader.channel.fileno() in readable:
            self._hear(*self._leader.news())
        self._notice_trouble()
        if self._kill_at:
            overdue = time.monotonic() > self._kill_at
            if self._leader.signal_all(signal.SIGKILL if overdue else 0):
                return
        if self._ended:
            self._run_is_over()

    def _notice_trouble(self) -> None:
        mirror, problem = self._relay.mirror, self._relay.log.problem
        if mirror and mirror.broken:
            if mirror.broken.errno == errno.EPIPE:  # as `command | head` would end
                self._signal(signal.SIGPIPE)
            self._relay.mirror = None
        if problem and "log_incomplete" not in self._status:
            self._record(log_incomplete=problem)

    def _hear(self, word: str, number: int) -> None:
        if word == "started":
            self._record(state="running", child_pid=number, exit_code=None)
        elif word == "stopped":
            self._suspend()
        elif word == "failed":
            cause = "command not found" if number == errno.ENOENT else os.strerror(number)
            self.failure = f"{self._session.meta['cmd'][0]}: {cause}"
            self._relay.log.write(os.fsencode(f"babysit: {self.failure}\n"))
            self._ended = "exited", NOT_FOUND if number == errno.ENOENT else NOT_RUNNABLE
        else:
            code = os.waitstatus_to_exitcode(number)
            self._ended = ("killed", 128 - code) if code < 0 else ("exited", code)
            self._restarting &= word == "ended"

    def _run_is_over(self) -> None:
        self._relay.read_output(drain=True)
        self._notice_trouble()
        (state, code), self._ended = self._ended or ("exited", 1), None
        self._kill_at = None
        if self._restarting and not self._killers:
            self._restarting = False
            self._relay.reset()
            self._leader.start()
            self._hear(*self._leader.news())
            if self._ended:
                self._run_is_over()
        else:
            self._record(state="killed" if self._killers else state, exit_code=code)

    def _suspend(self) -> None:
        """The command has stopped, as by Ctrl-Z. Stop with it, so that the shell takes over."""
        if not self._relay.terminal.taken or self._kill_at:
            return
        self._relay.read_output(drain=True)
        self._relay.terminal.give_back()
        previous = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        os.killpg(0, signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, previous)
        self._relay.terminal.take()
        self._relay.resize(terminal.size())
        self._signal(signal.SIGCONT)

    def _listen_for_signals(self) -> None:
        os.set_blocking(self._waker, False)
        signal.set_wakeup_fd(self._waker, warn_on_full_buffer=False)
        for number in (*_FORWARDED, signal.SIGWINCH, signal.SIGTSTP):
            if signal.getsignal(number) is not signal.SIG_IGN:
                signal.signal(number, lambda *_: None)

    def _woken(self, numbers: bytes) -> None:
        for number in numbers:
            if number == signal.SIGWINCH:
                self._relay.resize(terminal.size())
            else:
                self._signal(number)
                if number in (signal.SIGHUP, signal.SIGTERM):
                    self._signal(signal.SIGCONT)

    def _signal(self, number: int) -> None:
        if self._ended is None:
            with suppress(OSError):
                os.killpg(self._status["child_pid"], number)

    def _obey(self, request: dict[str, Any], caller: Caller) -> None:
        match request:
            case {"op": "status"}:
                caller.answer(self._status)
            case {"op": "log"}:
                text = self._log_text(request.get("tail"), bool(request.get("raw")))
                caller.answer({"text": text})
            case {"op": "send", "text": str(text)}:
                line = bool(request.get("newline", True))
                try:
                    data = text.encode(errors="surrogateescape") + b"\n" * line
                except UnicodeError:
                    raise BabysitError("The text is not valid Unicode.") from None
                self._relay.type(data, line=line)
                caller.answer({"sent": len(data)})
            case {"op": "resize", "size": [int(rows), int(columns)]} if (
                0 < min(rows, columns) <= max(rows, columns) < 9999
            ):
                self._relay.resize((rows, columns))
                caller.answer({"resized": True})
            case {"op": "restart"}:
                self._restarting = True
                self._end_command()
                caller.answer({"restart": "queued"})
            case {"op": "kill"}:
                self._killers.append(caller)
                self._end_command()
            case _:
                raise BabysitError("`op` is status, log, send (with `text`), restart or kill.")

    def _end_command(self) -> None:
        self._kill_at = self._kill_at or time.monotonic() + GRACE
        self._leader.signal_all(signal.SIGTERM)
        self._leader.signal_all(signal.SIGCONT)

    def _log_text(self, tail: object, raw: bool) -> str:
        if tail is not None and not (isinstance(tail, int) and 0 <= tail < 1 << 31):
            raise BabysitError("`tail` is a number of lines.")
        try:
            with LogReader(self._session.folder) as log:
                since = max(log.end - _MOST_LOG_IN_A_REPLY, 0)
                if raw:
                    return b"".join(reading.raw(log, since, log.end, tail)).decode(errors="replace")
                return "".join(reading.text(log, since, log.end, tail))
        except (OSError, MemoryError) as error:
            raise BabysitError(f"The log cannot be read: {error!r}.") from error

    def _record(self, **changes: object) -> None:
        self._status = self._status | changes | {"last_change": sessions.stamp()}
        sessions.write_status(self._session.id, self._status)

    def _show_the_rest(self) -> None:
        """The command is over, so now a stalled reader may be waited for, until a signal."""
        mirror = self._relay.mirror
        if mirror and mirror.backlog:
            self._relay.terminal.give_back()
        while mirror and mirror.backlog:
            if not select.select((self._wake,), (mirror.descriptor,), ())[0]:
                mirror.catch_up()
            elif set(os.read(self._wake, 256)) & set(_FORWARDED):
                return
