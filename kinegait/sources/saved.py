"""The files by which a folder is known as a saved result."""

import json
from pathlib import Path
from typing import Any

from kinegait.errors import InputError
from kinegait.sources import storage

ANGLES, EVENTS, SUMMARY = "angles.csv", "events.csv", "summary.json"
# What a batch notes beside each result: the input it came from, and what was written.
RECEIPT = ".kinegait.json"
RECEIPT_VERSION = 1


def read_receipt(folder: Path) -> dict[str, Any]:
    """Empty if there is none that this version can use."""
    try:
        receipt = json.loads(storage.read_file(folder / RECEIPT))
    except (InputError, ValueError):
        return {}
    return receipt if isinstance(receipt, dict) and receipt.get("format_version") == RECEIPT_VERSION else {}
