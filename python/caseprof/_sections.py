"""The decorator, the context manager, and the section of a whole application."""

from __future__ import annotations

import functools
import inspect
import os
import warnings
from collections.abc import Callable, Generator
from ctypes import CDLL, byref, c_uint64
from threading import get_ident
from typing import TYPE_CHECKING, Any, TypeVar, cast, overload

from ._library import Error, ProfilingWarning, c_text, check, load, require
from ._options import Options, assignments, c_list

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Function = TypeVar("_Function", bound=Callable[..., Any])
_PASSED, _THREW = 0, 3


def _is_on(options: Options, name: str) -> bool | None:
    """Only for when there is no library to ask."""
    variable = os.environ.get(f"CASEPROF_{name.upper()}")
    in_code = cast("bool | None", options.get(name))
    return in_code if in_code is not None or not variable else variable.lower() in ("1", "true", "yes", "on")


def _library_for(options: Options) -> CDLL | None:
    library = load()
    if not isinstance(library, str):
        return library
    if _is_on(options, "enable") is False:
        return None
    if _is_on(options, "strict"):
        raise Error(f"caseprof: {library}")
    _warn_once(library)
    return None


@functools.cache
def _warn_once(problem: str) -> None:
    # Shown, not raised: a filter that makes errors of warnings must not stop the program.
    warnings.showwarning(f"nothing is profiled: {problem}", ProfilingWarning, "caseprof", 0)


class Section:
    """What `profile` returns: a decorator and a context manager, also for `async`."""

    def __init__(self, name: str | None, options: Options) -> None:
        self._name = name
        self._options = options
        self._assignments = assignments(options)
        self._open: list[tuple[int, int]] = []  # one object may serve several threads

    def __enter__(self) -> Section:
        if self._name is None:
            raise TypeError('a section that is no function needs a name, as in caseprof.profile("load")')
        handle = self._begin(c_text(self._name), c_list(self._assignments), is_scoped=False)
        self._open.append((get_ident(), handle))
        return self

    def __exit__(self, kind: type[BaseException] | None, *_details: object) -> None:
        # A generator may go on in another thread than the one in which it began.
        own = [entry for entry in self._open if entry[0] == get_ident()] or self._open
        self._open.remove(entry := own[-1])
        self._end(entry[1], kind not in (None, GeneratorExit))

    async def __aenter__(self) -> Section:
        return self.__enter__()

    async def __aexit__(self, kind: type[BaseException] | None, *_details: object) -> None:
        self.__exit__(kind)

    def __call__(self, function: _Function) -> _Function:
        """Profiles every call, and adds them up."""
        if inspect.isasyncgenfunction(function):
            raise TypeError("caseprof cannot decorate an asynchronous generator. Use `with` in its body.")
        name = c_text(function.__qualname__ if self._name is None else self._name)
        options = c_list([*self._assignments, "adds-up=true"])

        def call(*arguments: Any, **named: Any) -> Any:
            with _Run(self, name, options, is_scoped=True):
                return function(*arguments, **named)

        async def wait(*arguments: Any, **named: Any) -> Any:
            with _Run(self, name, options, is_scoped=False):
                return await function(*arguments, **named)

        def generate(*arguments: Any, **named: Any) -> Generator[Any, Any, Any]:
            with _Run(self, name, options, is_scoped=False):
                return (yield from function(*arguments, **named))

        wrapper = (wait if inspect.iscoroutinefunction(function)
                   else generate if inspect.isgeneratorfunction(function) else call)
        return cast(_Function, functools.wraps(function)(cast(Any, wrapper)))

    def _begin(self, name: bytes, options: object, is_scoped: bool) -> int:
        handle = c_uint64()
        if library := _library_for(self._options):
            begin = library.caseprof_begin_scoped if is_scoped else library.caseprof_begin
            check(begin(name, options, byref(handle)))
        return handle.value

    @staticmethod
    def _end(handle: int, has_thrown: bool) -> None:
        if not handle:
            return
        status = require().caseprof_end(handle, _THREW if has_thrown else _PASSED)
        if not has_thrown:
            check(status)


class _Run:
    def __init__(self, section: Section, name: bytes, options: object, is_scoped: bool) -> None:
        self._handle = section._begin(name, options, is_scoped)

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: type[BaseException] | None, *_details: object) -> None:
        Section._end(self._handle, kind not in (None, GeneratorExit))


@overload
def profile(name: str | None = None, **options: Unpack[Options]) -> Section: ...


@overload
def profile(name: _Function) -> _Function: ...


def profile(name: Any = None, **options: Any) -> Any:
    """A section, for `with` or as a decorator. Without a name it takes the function's."""
    if callable(name):
        return Section(None, cast(Options, options))(name)
    return Section(name, cast(Options, options))


def start(**options: Unpack[Options]) -> None:
    """Begins the section "application", if `enable` is on here, in CASEPROF_ENABLE or in caseprof.toml."""
    chosen = cast(Options, dict(options))
    texts = assignments(chosen)
    library = _library_for(chosen) if _is_on(chosen, "enable") else load()
    if isinstance(library, CDLL):
        check(library.caseprof_start(c_list(texts)))


def stop() -> None:
    """Returns once the application's files exist."""
    if isinstance(library := load(), CDLL):
        check(library.caseprof_stop())


def is_running() -> bool:
    return isinstance(library := load(), CDLL) and bool(library.caseprof_is_running())
