"""Runs one long command on each of several machines, and starts it again when a link drops."""

import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from monitor.errors import DIED, TIMED_OUT, BabysitError, described
from monitor.remote.heartbeat import BEAT, FOLLOWING
from monitor.remote.host import SSH_FAILED, Host, UnreachableError
from monitor.support.files import end_of
from monitor.support.periodic import Periodic

_RETRY_FIRST, _RETRY_AT_MOST = 1.0, 30.0


class Ended(NamedTuple):
    code: int
    error: BabysitError | None


News = tuple[Host, dict[str, Any] | UnreachableError | Ended]


class Streams:
    def __init__(self, commands: Mapping[Host, Callable[[], list[str]]], *, retry: bool) -> None:
        """Each command's words are asked for at every start, for they hold the time left."""
        self._retry, self._live = retry, set(commands)
        self._news: SimpleQueue[News] = SimpleQueue()
        self._running: dict[Host, subprocess.Popen[bytes]] = {}
        self._closed = threading.Event()
        self.periodic = Periodic()  # its jobs run within `news`
        self.periodic.every(BEAT, self._beat)
        for host, words in commands.items():
            threading.Thread(target=self._keep_up, args=(host, words), daemon=True).start()

    def news(self) -> Iterator[News | None]:
        """Until all have ended. None, a few times a second, when there is nothing new."""
        while self._live:
            self.periodic.run_due()
            try:
                host, news = self._news.get(timeout=0.2)
            except Empty:
                yield None
                continue
            if isinstance(news, Ended):
                self._live.discard(host)
            yield host, news

    def close(self) -> None:
        self._closed.set()
        self.periodic.close()
        for process in list(self._running.values()):
            assert process.stdin
            process.stdin.close()

    def _beat(self) -> None:
        for process in list(self._running.values()):
            with suppress(OSError, ValueError):
                assert process.stdin
                process.stdin.write(b"\n")

    def _keep_up(self, host: Host, words: Callable[[], list[str]]) -> None:
        delay = _RETRY_FIRST
        while True:
            began = time.monotonic()
            try:
                code, said = self._follow(host, words())
            except OSError as error:
                code, said = 1, described(error)
            if code != SSH_FAILED or host.name is None:
                break
            self._news.put((host, host.unreachable(said)))
            delay = _RETRY_FIRST if time.monotonic() - began > _RETRY_AT_MOST else delay
            if not self._retry or self._closed.wait(delay):
                self._news.put((host, Ended(SSH_FAILED, None)))
                return
            delay = min(2 * delay, _RETRY_AT_MOST)
        failed = code not in (0, DIED, TIMED_OUT)
        self._news.put((host, Ended(1 if failed else code, host.failure(said) if failed else None)))

    def _follow(self, host: Host, words: list[str]) -> tuple[int, str]:
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        with (
            tempfile.TemporaryFile() as errors,
            subprocess.Popen(
                host.command(words, FOLLOWING), stderr=errors, start_new_session=True, **pipes
            ) as process,
        ):
            self._running[host] = process
            assert process.stdout
            with open(
                process.stdout.fileno(), encoding="utf-8", errors="replace", closefd=False
            ) as lines:
                for fields in filter(None, map(host.document, lines)):
                    self._news.put((host, fields))
            code = process.wait()
            said = end_of(errors, 500)
            return code, "" if said.strip().rpartition("\n")[2].startswith("[NOTIFY]") else said
