"""A section's options, as the library takes them."""

import os
from collections.abc import Iterable
from ctypes import Array, c_char_p
from typing import Literal, TypedDict

from ._library import c_text


class Options(TypedDict, total=False):
    """One left out comes from `caseprof run`, else CASEPROF_<OPTION>, else caseprof.toml."""

    profilers: Iterable[str]
    frequency: int
    output: str | os.PathLike[str]
    formats: Iterable[str]
    threads: Literal["all", "current"]
    builtins: Literal["show", "fold"]
    heap_exact: bool
    rerun: Literal["overwrite", "keep", "merge", "first"]
    strict: bool
    enable: bool
    engine: Literal["auto", "perf", "timer"]
    clock: Literal["wall", "cpu"]
    tracepoints: Iterable[str]
    buffer_size_kib: int
    machine_wide: bool


_RENAMED = {"profilers": "profile", "formats": "format", "tracepoints": "tracepoint",
            "buffer_size_kib": "buffer-size"}


def assignments(options: Options) -> list[str]:
    found = []
    for key, value in options.items():
        if key not in Options.__annotations__:
            raise TypeError(f"caseprof has no option '{key}'. It has {', '.join(Options.__annotations__)}.")
        if isinstance(value, bool):
            texts = [str(value).lower()]
        elif isinstance(value, os.PathLike):
            texts = [os.fspath(value)]
        elif isinstance(value, Iterable) and not isinstance(value, str):
            texts = list(value) if key == "tracepoints" else [",".join(value) or "none"]
        else:
            texts = [] if value is None else [str(value)]
        found += [f"{_RENAMED.get(key, key.replace('_', '-'))}={text}" for text in texts]
    return [text for text in found if text != "format=none"]


def c_list(texts: list[str]) -> "Array[c_char_p]":
    return (c_char_p * (len(texts) + 1))(*map(c_text, texts))
