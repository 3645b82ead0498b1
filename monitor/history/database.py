"""The SQLite file that all watches write to."""

import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from classifiers.states import TIMED
from monitor.errors import BabysitError
from monitor.support.files import private_folder, state_folder

VERSION = 1
KEEP_SECONDS, KEEP_ENTRIES = 30 * 86400, 500_000
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS entries (
    server TEXT, time REAL, name TEXT, kind TEXT, state TEXT, reason TEXT, text TEXT,
    UNIQUE (server, name, time, kind, state));
CREATE INDEX IF NOT EXISTS entries_by_time ON entries (time);
CREATE TABLE IF NOT EXISTS watched (server TEXT, name TEXT, began REAL, ended REAL);
CREATE INDEX IF NOT EXISTS watched_by_end ON watched (server, name, ended);
PRAGMA user_version = {VERSION};
COMMIT;
"""


class HistoryEntry(NamedTuple):
    time: float
    name: str
    kind: str  # state, key, sent or alert
    state: str
    reason: str | None
    text: str


class Watched(NamedTuple):
    name: str
    began: float
    ended: float


def path() -> Path:
    return state_folder() / "history.db"


class Database:
    """One tmux server's part of it. Raises sqlite3.Error and OSError."""

    def __init__(self, server: Path, patience: float) -> None:
        private_folder(path().parent)
        if not path().exists():  # closing a descriptor would drop this process's locks on it
            os.close(os.open(path(), os.O_CREAT, 0o600))
        self._server = ascii(str(server))
        self._db = sqlite3.connect(path(), timeout=patience, check_same_thread=False)
        try:
            version = self._db.execute("PRAGMA user_version").fetchone()[0]
            if version > VERSION:
                raise BabysitError(f"{path()} was written by a later babysit.")
            if version == 0:
                self._db.execute("PRAGMA journal_mode = WAL")
                self._db.executescript(_SCHEMA)
            self._db.execute("PRAGMA synchronous = NORMAL")
        except BaseException:
            self._db.close()
            raise

    def close(self) -> None:
        self._db.close()

    def add(
        self, entries: Iterable[HistoryEntry], names: Iterable[str], now: float, gap: float
    ) -> None:
        """`names` are being watched, and have been ever since any look within the last `gap`."""
        with self._db as db:
            rows = ((self._server, *self._in_order(entry, now)) for entry in entries)
            db.executemany("INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
            for name in names:
                longer = db.execute(
                    "UPDATE watched SET ended = max(ended, ?) "
                    "WHERE server = ? AND name = ? AND ended >= ?",
                    (now, self._server, name, now - gap),
                )
                if not longer.rowcount:
                    row = self._server, name, now, now
                    db.execute("INSERT INTO watched VALUES (?, ?, ?, ?)", row)

    def _in_order(self, entry: HistoryEntry, now: float) -> HistoryEntry:
        """A worker that comes out of a timed state, such as HUNG, goes back to its old start."""
        later = self._db.execute(
            "SELECT state FROM entries WHERE server = ? AND name = ? AND time >= ? "
            "AND kind = 'state' ORDER BY time DESC LIMIT 1",
            (self._server, entry.name, entry.time),
        ).fetchone()
        states = {entry.state, *(later or ())}
        back = entry.kind == "state" and len(states) == 2 and states & TIMED
        return entry._replace(time=now) if back else entry

    def rename(self, old: str, since: float, new: str) -> None:
        place = new, self._server, old, since
        with self._db as db:
            for table, time in (("entries", "time"), ("watched", "began")):
                db.execute(
                    f"UPDATE OR REPLACE {table} SET name = ? "
                    f"WHERE server = ? AND name = ? AND {time} >= ?",
                    place,
                )

    def prune(self, now: float) -> None:
        with self._db as db:
            db.execute("DELETE FROM entries WHERE time < ?", (now - KEEP_SECONDS,))
            db.execute(
                "DELETE FROM entries WHERE rowid <= (SELECT max(rowid) FROM entries) - ?",
                (KEEP_ENTRIES,),
            )
            db.execute("DELETE FROM watched WHERE ended < ?", (now - KEEP_SECONDS,))

    def read(self, since: float) -> tuple[list[HistoryEntry], list[Watched]]:
        """In order of time, starting with each worker's last state before `since`."""
        entries = self._db.execute(
            "SELECT max(time), name, kind, state, reason, text FROM entries "
            "WHERE server = :server AND time < :since AND kind = 'state' GROUP BY name "
            "UNION ALL SELECT time, name, kind, state, reason, text FROM entries "
            "WHERE server = :server AND time >= :since ORDER BY 1",
            {"server": self._server, "since": since},
        )
        watched = self._db.execute(
            "SELECT name, began, ended FROM watched WHERE server = ? AND ended >= ? ORDER BY began",
            (self._server, since),
        )
        return list(map(HistoryEntry._make, entries)), list(map(Watched._make, watched))
