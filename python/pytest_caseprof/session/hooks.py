"""pytest.hookimpl, which has no types before pluggy 1.3."""

from __future__ import annotations

from typing import Any, Callable, TypeVar

import pytest

_Function = TypeVar("_Function")


def hook(**options: Any) -> Callable[[_Function], _Function]:
    decorator: Callable[[_Function], _Function] = pytest.hookimpl(**options)
    return decorator
