"""A finished section's costs, for assertions."""

import ctypes
import gc
import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import FunctionType

from ._library import OK, c_text, check, require

Function = str | Callable[..., object]

_INCLUSIVE, _SELF = 0, 1
_LONGEST_TEXT = 4097


def _is_defined(name: str) -> bool:
    return any(type(each) is FunctionType and f".{each.__code__.co_qualname}".endswith(f".{name}")
               for each in gc.get_objects())


class Costs:
    """Of a section, or of one function in it. Each value is read from this process's latest finished run.

    A metric that was not recorded, or a function that the program does not have, raises `Error`.
    """

    def __init__(self, section: str, function: str | None = None, extent: int = _INCLUSIVE) -> None:
        self._section = section
        self._function = function
        self._extent = extent

    @property
    def cpu_time(self) -> float:
        """In seconds."""
        return self.value("cpu") / 1e9

    @property
    def allocations(self) -> int:
        return self.value("alloc_objects")

    @property
    def allocated_bytes(self) -> int:
        return self.value("alloc_space")

    @property
    def live_bytes(self) -> int:
        return self.value("inuse_space")

    @property
    def peak_bytes(self) -> int:
        return self.value("peak_space")

    @property
    def lock_wait(self) -> float:
        """In seconds, as is the waiting that it caused by holding locks."""
        return self.value("wait") / 1e9

    @property
    def caused_wait(self) -> float:
        return self.value("caused_wait") / 1e9

    @property
    def contentions(self) -> int:
        return self.value("contentions")

    @property
    def calls(self) -> int:
        """Of a function: how often it was called, whether it was asked for as `self` or `inclusive`."""
        return self.value("calls")

    def value(self, metric: str) -> int:
        """Any pprof sample type of the section's profiles, in its own unit."""
        value = ctypes.c_int64()
        arguments = (*self._subject(metric), ctypes.byref(value))
        status = require().caseprof_read(*arguments)
        # The recorder knows only the Python files that it has met.
        if status != OK and self._function and sys.version_info >= (3, 11) and _is_defined(self._function):
            status = require().caseprof_internal_read_defined(*arguments)
        check(status)
        return value.value

    def heaviest_stack(self, metric: str = "") -> str:
        """One line that names the costliest stack, by default in the first profiler's metric."""
        text = ctypes.create_string_buffer(_LONGEST_TEXT)
        check(require().caseprof_heaviest_stack(*self._subject(metric), text, len(text)))
        return text.value.decode(errors="replace")

    def _subject(self, metric: str) -> tuple[bytes, bytes, bytes | None, int]:
        function = None if self._function is None else c_text(self._function)
        return c_text(self._section), c_text(metric), function, self._extent


class Report(Costs):
    """A finished section; its own costs are the totals. A function's leading scopes may be left out."""

    def inclusive(self, function: Function) -> Costs:
        """The function with all that it calls."""
        return Costs(self._section, _name_of(function), _INCLUSIVE)

    def self(self, function: Function) -> Costs:
        """The function alone."""
        return Costs(self._section, _name_of(function), _SELF)

    @property
    def folder(self) -> Path:
        path = ctypes.create_string_buffer(_LONGEST_TEXT)
        check(require().caseprof_folder(c_text(self._section), path, len(path)))
        return Path(os.fsdecode(path.value))


def _name_of(function: Function) -> str:
    return function if isinstance(function, str) else function.__qualname__


def report(section: str) -> Report:
    return Report(section)
