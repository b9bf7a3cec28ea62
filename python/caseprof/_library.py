"""libcaseprof, whose functions include/caseprof/caseprof.h describes."""

import ctypes
import os
import shutil
import sysconfig
from contextlib import suppress
from ctypes import POINTER, c_char_p, c_int, c_int64, c_size_t, c_uint64
from functools import cache
from pathlib import Path

OK, INACTIVE, FAILED, MISUSED = 0, 1, -1, -2

_NAME = "libcaseprof.so.1"
_READING = [c_char_p, c_char_p, c_char_p, c_int]
_ARGUMENTS: dict[str, list[type]] = {
    "caseprof_begin": [c_char_p, POINTER(c_char_p), POINTER(c_uint64)],
    "caseprof_begin_scoped": [c_char_p, POINTER(c_char_p), POINTER(c_uint64)],
    "caseprof_end": [c_uint64, c_int],
    "caseprof_start": [POINTER(c_char_p)],
    "caseprof_read": [*_READING, POINTER(c_int64)],
    "caseprof_internal_read_defined": [*_READING, POINTER(c_int64)],
    "caseprof_heaviest_stack": [*_READING, c_char_p, c_size_t],
    "caseprof_folder": [c_char_p, c_char_p, c_size_t],
}


class Error(RuntimeError):
    """A strict section could not be profiled, or a value cannot be read."""


class UsageError(RuntimeError):
    """A call is wrong at this point, such as a second `start`."""


class ProfilingWarning(UserWarning):
    """caseprof is not installed, so nothing is profiled."""


def find_program(name: str) -> str | None:
    # The wheel's command is found although its environment is not activated.
    return shutil.which(os.path.expanduser(name)) or shutil.which(name, path=sysconfig.get_path("scripts"))


def _open() -> ctypes.CDLL | str:
    # The library changes the interpreter's hooks, so it must hold the GIL. PyPy has no such calls.
    loader: type[ctypes.CDLL] = getattr(ctypes, "PyDLL", ctypes.CDLL)
    with suppress(OSError):
        return loader(_NAME, os.RTLD_NOLOAD)
    name = os.environ.get("CASEPROF_PROGRAM") or "caseprof"
    if not (program := find_program(name)):
        return f"cannot find the program '{name}'. Put caseprof in PATH, or name it with CASEPROF_PROGRAM."
    prefix = Path(program).resolve().parent.parent
    for pattern in ("lib*/", "lib/*-linux-*/"):
        for path in prefix.glob(pattern + _NAME):
            try:
                return loader(str(path))
            except OSError as error:
                return f"cannot load {error}"
    return f"cannot find {_NAME} in {prefix}. Install caseprof whole, with its library."


@cache
def load() -> ctypes.CDLL | str:
    """The library, or why there is none."""
    library = _open()
    if not isinstance(library, str):
        for name, arguments in _ARGUMENTS.items():
            getattr(library, name).argtypes = arguments
        library.caseprof_last_error.restype = c_char_p
    return library


def require() -> ctypes.CDLL:
    if isinstance(library := load(), str):
        raise Error(f"caseprof: {library}")
    return library


def check(status: int) -> int:
    if status < OK:
        raise (UsageError if status == MISUSED else Error)(os.fsdecode(require().caseprof_last_error()))
    return status


def c_text(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"caseprof cannot take {text!r}, which has a zero byte")
    return os.fsencode(text)
