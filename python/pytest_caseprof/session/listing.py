"""What the recorder is told of the tests that pytest has collected."""

from __future__ import annotations

import os
import sys
from typing import Any, Sequence

import pytest

from .link import as_text

_NARROWING_OPTIONS = ("file_or_dir", "ignore", "ignore_glob", "lf", "stepwise")


def _options(config: pytest.Config) -> list[str]:
    """The user's arguments, but for those that name tests."""
    words = [str(word) for word in config.invocation_params.args]
    if words[:2] == ["-p", __package__]:
        del words[:2]
    words.reverse()
    for operand in config.option.file_or_dir or []:
        if operand in words:
            words.remove(operand)
    return words[::-1]


def describe_collection(session: pytest.Session, items: Sequence[pytest.Item], collected: int) -> dict[str,
                                                                                                       Any]:
    """`collected` is their number before any was deselected."""
    config = session.config
    here = config.invocation_params.dir
    paths = {path: os.path.relpath(path, here) for path in {item.path for item in items}}
    is_narrowed = any(getattr(config.option, name, None) for name in _NARROWING_OPTIONS)
    # Asking a lazy module for an attribute would load it.
    files = [object.__getattribute__(module, "__dict__").get("__file__")
             for module in list(sys.modules.values()) if issubclass(type(module), type(sys))]
    return {
        "root": as_text(str(config.rootpath)),
        "names": [as_text(item.nodeid) for item in items],
        "selectors": [as_text(paths[item.path] + "".join(item.nodeid.partition("::")[1:])) for item in items],
        "options": [as_text(word) for word in _options(config)],
        "is_filtered": is_narrowed or len(items) < collected or session.testsfailed > 0
        or here != config.rootpath,
        "stops_at_failure": bool(config.option.maxfail),
        "sources": [as_text(file) for file in files if isinstance(file, str)],
    }
