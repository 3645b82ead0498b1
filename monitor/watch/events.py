"""What a watch has to tell, apart from who hears it."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from monitor.notify.alert import Alert
from monitor.workers.worker import Worker

Kind = Literal[
    "start", "state", "progress", "key", "sent", "alert", "table", "note", "warning", "end"
]


class WatchEvent(Struct, frozen=True):
    kind: Kind
    time: float
    message: str
    worker: Worker | None = None
    workers: tuple[Worker, ...] = ()
    alert: Alert | None = None


Listener = Callable[[WatchEvent], None]
