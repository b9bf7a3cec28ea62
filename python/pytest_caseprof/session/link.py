"""The line to the recorder, through caseprof's library."""

from __future__ import annotations

import os
from contextlib import suppress
from os import getpid
from pathlib import Path
from typing import Any

_LONGEST_VALUE = 2000


def as_text(text: str) -> str:
    """Without the lone surrogates that stand for a file name's stray bytes."""
    return text.encode(errors="backslashreplace").decode()


class Link:
    def __init__(self, cut: Any, answer: Any) -> None:
        self._cut = cut
        self._answer = answer
        self._pid = getpid()
        self.settings: dict[str, str] = {}

    @staticmethod
    def open(library: str | None) -> Link | None:
        try:
            import ctypes
            # The library changes the interpreter's hooks, so it must hold the GIL. PyPy has no such calls.
            loader = getattr(ctypes, "PyDLL", ctypes.CDLL)
            cut = loader(library or "libcaseprof.so.1", 0 if library
                         else os.RTLD_NOLOAD).caseprof_internal_cut
        except (ImportError, OSError, AttributeError):
            return None
        cut.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_size_t]
        cut.restype = ctypes.c_long
        link = Link(cut, ctypes.create_string_buffer(1 << 14))
        link.settings = link.tell(hello=1)
        return link if link.settings else None

    def file(self, kind: str) -> Path:
        """For what is too large to be told."""
        return Path(self.settings["files"] + kind)

    def tell(self, **words: object) -> dict[str, str]:
        """Returns the answer, which is empty if there is none."""
        if getpid() != self._pid:  # a test, or a plugin, has forked
            return {}
        message = "".join([f"{key}={str(value)[:_LONGEST_VALUE].replace(chr(0), ' ')}\0"
                           for key, value in words.items()]).encode(errors="backslashreplace")
        size = self._cut(message, len(message), self._answer, len(self._answer))
        if size > 0:
            return dict([word.partition("=")[::2]
                         for word in os.fsdecode(self._answer[:size - 1]).split("\0")])
        if self.settings:
            with suppress(OSError):
                self.file("unheard").touch()
        return {}
