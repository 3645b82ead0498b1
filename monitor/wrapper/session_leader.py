"""The small process that leads the PTY's session and starts the command, as a shell would.

Without one the command's process group would be an orphan, for which the kernel drops Ctrl-Z.
"""

import errno
import fcntl
import os
import signal
import socket
import termios
from contextlib import suppress
from typing import NoReturn

from monitor.support.process_table import members_of

NOT_FOUND, NOT_RUNNABLE = 127, 126
_JOB_SIGNALS = (signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU)


class SessionLeader:
    """Each `start` runs the command once. `news` then gives (word, number) pairs:

    `started` and its pid, `stopped` and a signal, `ended` and its wait status, or `failed` and an
    errno.
    """

    def __init__(
        self, command: list[str], terminal: int, stdin: int, variables: dict[str, str]
    ) -> None:
        self.channel, theirs = socket.socketpair()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                _keep(command, theirs.fileno(), terminal, stdin, dict(os.environ) | variables)
            finally:
                os._exit(0)
        theirs.close()

    def start(self) -> None:
        with suppress(OSError):  # `news` tells of its end
            self.channel.send(b"g")

    def news(self) -> tuple[str, int]:
        message = self.channel.recv(32, socket.MSG_WAITALL).split()
        return (message[0].decode(), int(message[1])) if message else ("lost", signal.SIGKILL)

    def signal_all(self, number: int) -> bool:
        """Signal every process on the terminal but the leader. Returns whether there was one."""
        import psutil

        found = False
        for pid in members_of(self.pid):
            with suppress(OSError, psutil.Error):
                if pid != self.pid and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                    os.kill(pid, number)
                    found = True
        return found

    def close(self) -> None:
        self.channel.close()
        with suppress(OSError):
            os.kill(self.pid, signal.SIGKILL)
            os.waitpid(self.pid, 0)


def _keep(
    command: list[str], channel: int, terminal: int, stdin: int, environment: dict[str, str]
) -> None:
    os.setsid()
    fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)
    for target, source in enumerate((stdin, terminal, terminal)):
        os.dup2(source, target)
    # Descriptors that the caller passed on stay open for the command; our own are closed.
    for name in os.listdir("/dev/fd"):  # noqa: PTH208
        with suppress(OSError):
            if int(name) != channel and not os.get_inheritable(int(name)):
                os.close(int(name))
    inherited = {number: signal.signal(number, signal.SIG_IGN) for number in _JOB_SIGNALS}

    def tell(word: str, number: int) -> None:
        os.write(channel, f"{word} {number}".ljust(32).encode())

    while os.read(channel, 1):
        failure, failed = os.pipe()
        if (pid := os.fork()) == 0:
            _become(
                command,
                environment,
                failed,
                [n for n, h in inherited.items() if h is not signal.SIG_IGN],
            )
        os.close(failed)
        error = os.read(failure, 16)
        os.close(failure)
        if error:
            os.waitpid(pid, 0)
            tell("failed", int(error))
            continue
        tell("started", pid)
        while os.WIFSTOPPED(status := os.waitpid(pid, os.WUNTRACED)[1]):
            tell("stopped", os.WSTOPSIG(status))
        tell("ended", status)


def _become(
    command: list[str], environment: dict[str, str], failed: int, restored: list[signal.Signals]
) -> NoReturn:
    try:
        os.setpgid(0, 0)
        os.tcsetpgrp(1, os.getpid())
        for number in (*restored, signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores the last two
            signal.signal(number, signal.SIG_DFL)
        try:
            os.execvpe(command[0], command, environment)
        except OSError as error:
            if error.errno != errno.ENOEXEC:
                raise
            os.execve(
                "/bin/sh", ["sh", "-c", '"$0" "$@"', *command], environment
            )  # a script with no #!
    except (OSError, ValueError) as error:
        os.write(failed, b"%d" % getattr(error, "errno", errno.ENOENT))
    finally:
        os._exit(NOT_FOUND)
