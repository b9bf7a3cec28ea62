"""Tells caseprof's recorder where each test of a session begins and ends. PYTEST_DONT_REWRITE

`caseprof run` brings its own copy of this package, and has pytest load it as the plugin `caseprof_session`.
"""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, Generator

import pytest

from .benchmarks import Benchmarks
from .cuts import Cuts
from .hooks import hook
from .link import Link
from .listing import describe_collection
from .repeats import Repeats
from .timeouts import Timeouts

PLUGIN_NAME = "caseprof-cuts"


def join(config: pytest.Config, library: str | None = None) -> Cuts | None:
    """None if no recorder answers. Without a path, the library must have been preloaded."""
    link = Link.open(library)
    if not link:
        return None
    cuts = Cuts(config, link)
    plugins = config.pluginmanager
    plugins.register(cuts, PLUGIN_NAME)
    cuts.on_fixture = Benchmarks(cuts, link.settings).watch
    if "has_timeout" in link.settings:
        plugins.register(Timeouts(link))
    if int(link.settings["min_time_ns"]):
        plugins.register(Repeats(cuts, int(link.settings["min_time_ns"]) / 1e9))
    return cuts


@hook(tryfirst=True)
def pytest_load_initial_conftests() -> None:
    """Hides from the tests how this plugin was found. pytest-xdist has noted it for its workers by now."""
    folder = str(Path(__file__).parent.parent)
    with suppress(ValueError):
        sys.path.remove(folder)
    first, _, rest = os.environ.get("PYTHONPATH", "").partition(os.pathsep)
    if first == folder:
        os.environ["PYTHONPATH"] = rest
        if not rest:
            del os.environ["PYTHONPATH"]
    if sys.argv[1:3] == ["-p", __name__]:
        del sys.argv[1:3]


class _OnlyCollects:
    @hook(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, session: pytest.Session,
                                      items: list[pytest.Item]) -> Generator[None, Any, None]:
        collected = len(items)
        yield
        listing = describe_collection(session, items, collected)
        Path(__file__).with_name("collected.json").write_text(json.dumps(listing))


@hook(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    if config.option.collectonly:
        config.pluginmanager.register(_OnlyCollects())
    join(config)
