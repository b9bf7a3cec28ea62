"""Runs `caseprof compare` and reads its JSON."""

import json


def compare(caseprof, *arguments, status=0, **options):
    """The command's output, and its cases by name."""
    finished = caseprof("compare", "--json", "found.json", *arguments, status=status, **options)
    return finished, by_name(json.loads((caseprof.folder / "found.json").read_text())["cases"])


def by_name(entries, key="name"):
    return {entry[key]: entry for entry in entries}
