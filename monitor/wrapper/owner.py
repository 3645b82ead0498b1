"""The process that owns a session: it runs the command, and sleeps until something happens."""

import errno
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from monitor.errors import BabysitError
from monitor.wrapper import reading, sessions, streams, terminal
from monitor.wrapper.log import DEFAULT_LIMIT, LogReader, LogWriter
from monitor.wrapper.mirror import STALLED_AFTER
from monitor.wrapper.relay import Relay
from monitor.wrapper.server import Caller, ControlServer
from monitor.wrapper.session_leader import (
    FORWARDED,
    NOT_FOUND,
    NOT_RUNNABLE,
    SessionLeader,
    leave_the_caller,
)

if TYPE_CHECKING:
    from monitor.wrapper.members import Members

GRACE = 2.0  # between SIGTERM and SIGKILL
_MOST_LOG_IN_A_REPLY = 1 << 20
_SIGNAL_KEYS = {b"\x03": signal.SIGINT, b"\x1c": signal.SIGQUIT}
_SET_BY_PYTHON = ("C.UTF-8", "C.utf8", "UTF-8")  # as LC_CTYPE, when it starts in the C locale


class Owner:
    def __init__(self, session: sessions.Session, ownership: int, *, attached: bool) -> None:
        self._session, self._ownership = session, ownership
        self._streams = streams.attached() if attached else streams.detached()
        log = LogWriter(session.folder, session.meta.get("max_log", DEFAULT_LIMIT))
        self._relay = Relay(log, self._streams)
        self._listener = ControlServer(session.folder)
        environment = _callers_environment() | {sessions.VARIABLE: session.id}
        self._leader = SessionLeader(session.meta["cmd"], self._streams, environment)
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
        keyboard, unread = self._relay.keyboard, b""
        try:
            self._start()
            on_start()
            while self._status["state"] == "running":
                self._turn()
            self._listener.close()
            os.close(self._ownership)
            for caller in self._killers:
                caller.answer({"killed": True})
            self._listener.finish_replies()
            unread = keyboard.unread() if keyboard else b""
            self._show_the_rest()
        finally:
            if keyboard:
                keyboard.terminal.give_back(unread)
        self._leave_the_stragglers()
        return self._outcome()

    @property
    def exit_code(self) -> int:
        return int(self._status["exit_code"])

    @property
    def interrupted(self) -> bool:
        """Whether SIGINT ended the command."""
        return (self._status["state"], self.exit_code) == ("killed", 128 + signal.SIGINT)

    @cached_property
    def _members(self) -> "Members":
        from monitor.wrapper.members import Members

        return Members(self._leader.pid, self._session.id, own_session=bool(self._streams.pty))

    def _outcome(self) -> int:
        """Output that did not arrive is a failure, as it would have been in the command itself."""
        code, lost, by_a_pipe = self.exit_code, self._relay.lost, 128 + signal.SIGPIPE
        if lost is None or code not in (0, by_a_pipe):
            return code
        if lost.errno == errno.EPIPE:
            return by_a_pipe
        self.failure = f"its output could not be written: {lost.strerror}. The log has it."
        self._record(state="exited", exit_code=1)
        return 1

    def _start(self) -> None:
        self._relay.reset()
        self._leader.start()
        self._hear(*self._leader.news())
        if self._ended:
            self._run_is_over()

    def _turn(self) -> None:
        asking, answered = self._listener.interests()
        readers = [self._wake, *asking, self._leader.channel.fileno()]
        patience = 0.02 if self._kill_at else STALLED_AFTER if self._listener.busy else None
        readable, writable = self._relay.turn(readers, answered, patience)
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
            if self._members.signal(signal.SIGKILL if overdue else 0):
                return
        if self._ended:
            self._run_is_over()

    def _notice_trouble(self) -> None:
        if (problem := self._relay.log.problem) and "log_incomplete" not in self._status:
            self._record(log_incomplete=problem)

    def _hear(self, word: str, number: int) -> None:
        if word == "started":
            self._record(state="running", child_pid=number, exit_code=None)
        elif word == "stopped":
            self._suspend(number)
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
        self._relay.drain()
        self._notice_trouble()
        (state, code), self._ended = self._ended or ("exited", 1), None
        self._kill_at = None
        if self._restarting and not self._killers:
            self._restarting = False
            self._start()
        else:
            self._record(state="killed" if self._killers else state, exit_code=code)

    def _suspend(self, cause: int) -> None:
        """The command has stopped, as by Ctrl-Z. Stop with it, so that the shell takes over."""
        keyboard = self._relay.keyboard
        # Without a terminal of its own, any other signal has stopped us too, and is over by now.
        wanted = keyboard.terminal.mode() if keyboard else cause == signal.SIGTSTP
        if not wanted or self._kill_at:
            return
        self._relay.drain()
        if keyboard:
            keyboard.terminal.give_back()
        previous = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        os.kill(0 if keyboard else os.getpid(), signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, previous)
        if keyboard:
            keyboard.adjust()
        self._relay.resize(terminal.size())
        self._leader.signal(signal.SIGCONT)

    def _listen_for_signals(self) -> None:
        os.set_blocking(self._waker, False)
        signal.set_wakeup_fd(self._waker, warn_on_full_buffer=False)
        for number in (*FORWARDED, signal.SIGWINCH, signal.SIGTSTP):
            if signal.getsignal(number) is not signal.SIG_IGN:
                signal.signal(number, lambda *_: None)

    def _woken(self, numbers: bytes) -> None:
        for number in numbers:
            if number == signal.SIGWINCH:
                self._relay.resize(terminal.size())
            else:
                self._leader.signal(number)
                if number in (signal.SIGHUP, signal.SIGTERM):
                    self._leader.signal(signal.SIGCONT)

    def _send(self, data: bytes) -> None:
        if keyboard := self._relay.keyboard:
            keyboard.send(data)
        elif data in _SIGNAL_KEYS:
            self._members.signal(_SIGNAL_KEYS[data])
        else:
            raise BabysitError(
                "It reads its caller's own input, so only C-c and C-\\ can be sent to it. "
                "To type into a command, start it at a terminal or with -d."
            )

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
                self._send(data)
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
        self._members.signal(signal.SIGTERM)
        self._members.signal(signal.SIGCONT)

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
        relay, channel = self._relay, self._leader.channel.fileno()
        relay.let_go()
        self._leader.let_go()
        # macOS lets a terminal's last writer close it only once its output has been read.
        while channel not in relay.turn([channel], [], None)[0]:
            pass
        relay.drain()
        while relay.is_behind:
            readable, writable = relay.turn([self._wake], [], STALLED_AFTER, reading=False)
            if self._wake in readable and set(os.read(self._wake, 256)) & set(FORWARDED):
                return
            if relay.keyboard and not writable:
                relay.keyboard.terminal.give_back()  # so that Ctrl-C works

    def _leave_the_stragglers(self) -> None:
        """What the command left running still has its outputs, so a child of ours serves those."""
        relay = self._relay
        if not (relay.is_open and self._streams.pty):
            relay.hang_up()
            self._leader.close()
        if relay.is_open and os.fork() == 0:
            try:
                os.setsid()
                leave_the_caller()
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                relay.log_is_shared = True
                while relay.is_open or relay.is_behind:
                    relay.turn([], [], None)
            finally:
                os._exit(0)


def _callers_environment() -> dict[str, str]:
    environment = dict(os.environ)
    if environment.get("LC_CTYPE") in _SET_BY_PYTHON:
        import psutil

        with suppress(psutil.Error, OSError):
            given = psutil.Process().environ().get("LC_CTYPE")
            del environment["LC_CTYPE"]
            environment |= {} if given is None else {"LC_CTYPE": given}
    return environment
