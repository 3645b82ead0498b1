"""`state/state.json`: a summary of the journal up to one event. It can always be deleted."""

import json
from contextlib import suppress
from pathlib import Path

from monitor.orchestration.store.ledger import Ledger
from monitor.orchestration.store.values import JsonObject, fingerprint, stamp
from monitor.support.files import write_private

FORMAT = 1


def load(run: Path) -> tuple[JsonObject | None, str]:
    """The summary, or else why there is none."""
    try:
        own = json.loads((run / "state/state.json").read_bytes()).get("babysit")
        if own is None or own["format"] != FORMAT:
            return None, "stale-state"
        if fingerprint(own["summary"]) == own["checksum"]:
            return own["summary"], ""
    except (FileNotFoundError, NotADirectoryError):
        return None, "missing-state-file"
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        pass
    return None, "corrupt-state-file"


def save(run: Path, ledger: Ledger) -> bool:
    head, summary = ledger.head, ledger.summary()
    if head is None:
        return False
    state = {
        "schemaVersion": "2026.01.state-cache",
        "savedAt": stamp(),
        "journalHead": {"seq": head.seq, "ulid": head.ulid},
        "stateVersion": head.seq,
        "effectsByInvocation": {},  # the SDK works these out from the journal, as we do
        "pendingEffectsByKind": ledger.pending_by_kind(),
        "babysit": {"format": FORMAT, "checksum": fingerprint(summary), "summary": summary},
    }
    with suppress(OSError):
        write_private(run / "state/state.json", json.dumps(state).encode())
        return True
    return False
