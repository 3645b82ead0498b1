"""The small process that starts the command, as a shell would, and leads its terminal's session.

Without one the command's process group would be an orphan, for which the kernel drops Ctrl-Z.
"""

import errno
import fcntl
import os
import select
import signal
import socket
import termios
import time
from contextlib import suppress
from typing import NoReturn

from monitor.wrapper.streams import Streams

NOT_FOUND, NOT_RUNNABLE = 127, 126
FORWARDED = (
    signal.SIGHUP,
    signal.SIGINT,
    signal.SIGQUIT,
    signal.SIGTERM,
    signal.SIGUSR1,
    signal.SIGUSR2,
)
_START, _LET_GO = 200, 201  # any other order is the number of a signal
_SAME_SIGNAL = 0.25  # seconds within which one that both we and the owner got is taken for one


class SessionLeader:
    """Each `start` runs the command once. `news` then gives (word, number) pairs:

    `started` and its pid, `stopped` and a signal, `ended` and its wait status, or `failed` and an
    errno.
    """

    def __init__(self, command: list[str], streams: Streams, environment: dict[str, str]) -> None:
        self.channel, theirs = socket.socketpair()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                _Leading(command, theirs.fileno(), streams, environment).serve()
            finally:
                os._exit(0)
        theirs.close()

    def start(self) -> None:
        self._order(_START)

    def signal(self, number: int) -> None:
        """Unless the command has had it already, as one of the caller's process group."""
        self._order(number)

    def let_go(self) -> None:
        """Have it close the command's streams. There is news once it has."""
        self._order(_LET_GO)

    def news(self) -> tuple[str, int]:
        with suppress(ConnectionError):
            if message := self.channel.recv(32, socket.MSG_WAITALL).split():
                return message[0].decode(), int(message[1])
        return "lost", signal.SIGKILL

    def close(self) -> None:
        self.channel.close()
        with suppress(OSError):
            os.kill(self.pid, signal.SIGKILL)
            os.waitpid(self.pid, 0)

    def _order(self, order: int) -> None:
        with suppress(OSError):  # `news` tells of its end
            self.channel.send(bytes([order]))


class _Leading:
    """The other side of the channel."""

    def __init__(
        self, command: list[str], channel: int, streams: Streams, environment: dict[str, str]
    ) -> None:
        self._command, self._channel, self._environment = command, channel, environment
        self._terminal = streams.pty[1] if streams.pty else None
        if self._terminal is not None:
            os.setsid()
            fcntl.ioctl(self._terminal, termios.TIOCSCTTY, 0)
        for target, source in enumerate(streams.command):
            if source != target:
                os.dup2(source, target)
        # Descriptors that the caller passed on stay open for the command; our own are closed.
        close_descriptors(inherited=False, but=(0, channel, self._terminal))
        self._wake, waker = os.pipe()
        os.set_blocking(waker, False)
        signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
        heard = (*FORWARDED, signal.SIGTSTP, signal.SIGCHLD)
        before = {number: signal.signal(number, lambda *_: None) for number in heard}
        before |= {n: signal.signal(n, signal.SIG_IGN) for n in (signal.SIGTTIN, signal.SIGTTOU)}
        self._for_the_command = {
            number: signal.SIG_IGN if handler is signal.SIG_IGN else signal.SIG_DFL
            for number, handler in before.items()
        } | dict.fromkeys((signal.SIGPIPE, signal.SIGXFSZ), signal.SIG_DFL)  # Python ignores these
        self._child: int | None = None
        self._got: dict[int, float] = {}  # when each signal last came to us

    def serve(self) -> None:
        while True:
            if self._wake in select.select((self._wake, self._channel), (), ())[0]:
                self._got |= dict.fromkeys(os.read(self._wake, 256), time.monotonic())
                self._look_at_the_child()
                continue
            order = b""
            with suppress(ConnectionError):
                order = os.read(self._channel, 1)
            if not order:  # the owner has gone
                self._signal(signal.SIGHUP)
                self._signal(signal.SIGCONT)
                return
            if order[0] == _START:
                self._start()
            elif order[0] == _LET_GO:
                close_descriptors(inherited=True, but=())
                if self._terminal is not None:
                    os.close(self._terminal)
                self._tell("let-go", 0)
            elif time.monotonic() - self._got.pop(order[0], -_SAME_SIGNAL) > _SAME_SIGNAL:
                self._signal(order[0])

    def _start(self) -> None:
        failure, failed = os.pipe()
        if (pid := os.fork()) == 0:
            self._become_the_command(failed)
        os.close(failed)
        error = os.read(failure, 16)
        os.close(failure)
        if error:
            os.waitpid(pid, 0)
            self._tell("failed", int(error))
        else:
            self._child = pid
            self._tell("started", pid)

    def _look_at_the_child(self) -> None:
        pid, status = os.waitpid(self._child, os.WUNTRACED | os.WNOHANG) if self._child else (0, 0)
        if pid and os.WIFSTOPPED(status):
            self._tell("stopped", os.WSTOPSIG(status))
        elif pid:
            self._child = None
            if self._terminal is not None:  # or our end would hang up what it left running
                with suppress(OSError):
                    os.tcsetpgrp(self._terminal, os.getpgrp())
            self._tell("ended", status)

    def _signal(self, number: int) -> None:
        if self._child:
            with suppress(OSError):
                (os.kill if self._terminal is None else os.killpg)(self._child, number)

    def _tell(self, word: str, number: int) -> None:
        with suppress(ConnectionError):
            os.write(self._channel, f"{word} {number}".ljust(32).encode())

    def _become_the_command(self, failed: int) -> NoReturn:
        command, environment = self._command, self._environment
        try:
            if self._terminal is not None:
                os.setpgid(0, 0)
                os.tcsetpgrp(self._terminal, os.getpid())
            for number, handler in self._for_the_command.items():
                signal.signal(number, handler)
            try:
                os.execvpe(command[0], command, environment)
            except OSError as error:
                if error.errno != errno.ENOEXEC:  # a script with no #!
                    raise
                os.execve("/bin/sh", ["sh", "-c", '"$0" "$@"', *command], environment)
        except (OSError, ValueError) as error:
            os.write(failed, b"%d" % getattr(error, "errno", errno.ENOENT))
        finally:
            os._exit(NOT_FOUND)


def close_descriptors(*, inherited: bool, but: tuple[int | None, ...]) -> None:
    """Either those that a command would inherit, or the others."""
    for descriptor in map(int, os.listdir("/dev/fd")):  # noqa: PTH208
        with suppress(OSError):
            if descriptor not in but and os.get_inheritable(descriptor) is inherited:
                os.close(descriptor)


def leave_the_caller() -> None:
    """Hold none of its streams, or a caller that waits for a pipe to close would wait for us."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    close_descriptors(inherited=True, but=(0, 1, 2))
