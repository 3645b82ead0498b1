"""Asks another program's SQLite file, which it never changes."""

from contextlib import closing
from pathlib import Path
from typing import Any


def rows(path: Path, query: str, *values: object) -> list[Any]:
    """Empty if the file is missing, damaged, locked or of another layout."""
    if not path.is_file():
        return []
    import sqlite3

    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", 1, uri=True)) as database:
            return database.execute(query, values).fetchall()
    except (sqlite3.Error, UnicodeError):
        return []
