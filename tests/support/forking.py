"""Runs a command's own `main` in a fork of an interpreter that has already imported it.

Importing is most of a short command's time. `python -m tests.support.forking PROGRAM` is that
interpreter. It takes its orders on standard input, a socket, and ends when that does.
"""

import atexit
import errno
import gc
import json
import os
import pkgutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from functools import cache
from importlib import import_module
from pathlib import Path

PACKAGES = {
    "babysit": ("monitor.cli", "monitor.observe.sources"),
    "babysitter": ("monitor.orchestration.cli", "monitor.orchestration.engine"),
}
WRITE_STEPS = "fdopen", "fsync", "link", "mkdir", "rename", "replace", "unlink", "utime"


def run(program, words, *, input=None, cwd=None, timeout=60, fault=None):
    """As `subprocess.run`. A `fault` is `kill` or `full`, and the write step at which it comes."""
    order = {"words": [str(program), *map(str, words)], "cwd": str(cwd or Path.cwd())}
    order |= {"env": dict(os.environ), "fault": fault, "timeout": timeout}
    ours, theirs = socket.socketpair()
    files = [tempfile.TemporaryFile() for _ in range(3)]  # noqa: SIM115
    with ours, files[0] as given, files[1] as out, files[2] as err:
        given.write((input or "").encode())
        given.seek(0)
        with theirs:
            socket.send_fds(_server(program.name), [b"!"], [f.fileno() for f in (theirs, *files)])
        ours.sendall(json.dumps(order).encode() + b"\n")
        code = int(ours.recv(16))
        printed = (os.pread(each.fileno(), 1 << 28, 0).decode() for each in (out, err))
        texts = [text.replace("\r\n", "\n").replace("\r", "\n") for text in printed]
    return subprocess.CompletedProcess(order["words"], code, *texts)


@cache
def _server(name):
    ours, theirs = socket.socketpair()
    with theirs:
        command = [sys.executable, "-m", __name__, name]
        server = subprocess.Popen(command, stdin=theirs, cwd=Path(__file__).parents[2])
    atexit.register(lambda: ours.close() or server.wait())
    return ours


def _serve():
    """Returns in each fork, with its order."""
    orders = socket.socket(fileno=os.dup(0))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while descriptors := socket.recv_fds(orders, 1, 4)[1]:
        if os.fork() == 0:
            orders.close()
            return _supervise(*descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
    sys.exit()


def _supervise(channel, *streams):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    with os.fdopen(channel, "rb") as caller:
        order = json.loads(caller.readline())
        if child := os.fork():
            signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
            signal.alarm(int(order["timeout"]))
            os.write(channel, b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
            os._exit(0)
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
        os.close(descriptor)
    return order


def _inject(how, left):
    def failing(call):
        def step(*args, **options):
            nonlocal left
            if (left := left - 1) == 0:
                os.write(2, b"fault injected\n")
                if how == "kill":
                    os.kill(os.getpid(), signal.SIGKILL)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return call(*args, **options)

        return step

    for name in WRITE_STEPS:
        setattr(os, name, failing(getattr(os, name)))


def _main(name):
    for package in PACKAGES[name]:
        for module in pkgutil.iter_modules(import_module(package).__path__, f"{package}."):
            if not module.name.endswith(".top"):
                import_module(module.name)
    gc.freeze()
    order = _serve()
    os.chdir(order["cwd"])
    os.environ.clear()
    os.environ.update(order["env"])
    time.tzset()
    sys.argv, tempfile.tempdir = order["words"], None
    for number, stream in enumerate(("stdin", "stdout", "stderr")):
        mode = {"mode": "w", "buffering": 1} if number else {"mode": "r"}
        setattr(sys, stream, open(number, closefd=False, **mode))  # noqa: SIM115
    if order["fault"]:
        _inject(*order["fault"])
    import_module(PACKAGES[name][0]).main()


if __name__ == "__main__":
    _main(sys.argv[1])
