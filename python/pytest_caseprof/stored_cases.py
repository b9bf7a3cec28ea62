"""Finds a case in a result folder. Only the command writes there."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

# A case's folder is named after it, so one look at each tells whose it is for the rest of the session.
_owners: defaultdict[Path, dict[str, tuple[str, str]]] = defaultdict(dict)


def utc_now() -> str:
    """As case.json has its times."""
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%f")


def stored_cases(folder: Path, suite: str, name: str) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Each case.json with that suite and name, and its content."""
    owners = _owners[folder]
    wanted = (suite, name)
    for file, case in _read_cases(folder, lambda entry: owners.get(entry, wanted) == wanted):
        owners[file.parent.name] = (case.get("suite", ""), case.get("name", ""))
        if owners[file.parent.name] == wanted:
            yield file, case


def has_case_since(folder: Path, suite: str, time: str) -> bool:
    return any(case.get("suite") == suite and case.get("finished", "") >= time
               for _, case in _read_cases(folder, lambda _entry: True))


def _read_cases(folder: Path, is_wanted: Callable[[str], bool]) -> Iterator[tuple[Path, dict[str, Any]]]:
    entries = []
    with suppress(FileNotFoundError, NotADirectoryError):
        entries = os.listdir(folder / "cases")
    for entry in filter(is_wanted, entries):
        file = folder / "cases" / entry / "case.json"
        try:
            case = json.loads(file.read_bytes())
        except (OSError, ValueError):  # another worker is replacing it, or it is not a case
            continue
        yield file, case
