"""Tells when a process is over. One that was killed closes its files a moment before that."""

import psutil


def has_ended(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
