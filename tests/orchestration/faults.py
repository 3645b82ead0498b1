"""`faults.py kill|full N WORDS...` is `babysitter WORDS...`, failing at its Nth write step."""

import errno
import os
import signal
import sys

from monitor.orchestration.cli import main

how, left = sys.argv.pop(1), int(sys.argv.pop(1))


def failing(call):
    def step(*args, **options):
        global left
        left -= 1
        if left == 0:
            os.write(2, b"fault injected\n")
            if how == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return call(*args, **options)

    return step


for name in ("fdopen", "fsync", "link", "mkdir", "rename", "replace", "unlink", "utime"):
    setattr(os, name, failing(getattr(os, name)))
main()
