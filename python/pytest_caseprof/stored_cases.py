"""Finds a case in a result folder."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

# A case's folder is named after it, so one look at each tells whose it is for the rest of the session.
_owners: defaultdict[Path, dict[str, tuple[str, str]]] = defaultdict(dict)


def stored_cases(folder: Path, suite: str, name: str) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Each case.json with that suite and name, and its content."""
    owners = _owners[folder]
    wanted = (suite, name)
    entries = []
    with suppress(FileNotFoundError, NotADirectoryError):
        entries = [entry for entry in os.listdir(folder / "cases") if owners.get(entry, wanted) == wanted]
    for entry in entries:
        file = folder / "cases" / entry / "case.json"
        try:
            case = json.loads(file.read_bytes())
        except (OSError, ValueError):  # another worker is replacing it, or it is not a case
            continue
        owners[entry] = (case.get("suite"), case.get("name"))
        if owners[entry] == wanted:
            yield file, case
