"""The recordings and servers of one test."""

import hashlib
import os
import signal
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Protocol

import pytest

from .recorder import CaseprofWarning, Recorder, Settings, Verdict
from .server import Server
from .spawning import Word, spawn

_LONGEST_NAME = 30_000  # the kernel takes 128 KiB for one argument
_UNFINISHED = Verdict("interrupted", "pytest was interrupted")
_WEIGHTS = {"passed": 0, "skipped": 1, "interrupted": 2, "failed": 3}


class HasPid(Protocol):
    @property
    def pid(self) -> int | None: ...


Target = int | HasPid


def _pids_of(targets: Iterable[Target | Iterable[Target]]) -> list[int]:
    pids = []
    for target in targets:
        if isinstance(pid := getattr(target, "pid", target), int):
            pids.append(pid)
        elif isinstance(target, Iterable) and not isinstance(target, (str, bytes)):
            pids += _pids_of(target)
        else:
            raise TypeError(f"cannot attach to {target!r}: give a process id as an int, or a started process")
    return pids


class Recording:
    """Lasts until the end of its test or `with` block, or until `stop`."""

    def __init__(self, recorder: Recorder | None, owner: "Caseprof") -> None:
        self._recorder = recorder
        self._owner = owner

    def __enter__(self) -> "Recording":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.stop()

    def stop(self) -> None:
        """Returns once the flame graph is written."""
        if self._recorder:
            self._recorder.announce(self._owner._verdict)
            self._recorder.interrupt()
            self._owner._collect(self._recorder)


class Caseprof:
    """The value of the `caseprof` fixture."""

    def __init__(self, settings: Settings | None, node_id: str, take_name: Callable[[], None] | None) -> None:
        self._take_name = take_name  # from the case of the test itself
        self._settings = settings
        self._node_id = node_id
        self._verdict = Verdict("passed")
        self._has_result = False
        self._recorders: list[Recorder] = []
        self._attached: list[Recorder] = []
        self._servers: list[Server] = []
        self._omissions: list[str] = []

    @property
    def enabled(self) -> bool:
        """Whether pytest was given --caseprof."""
        return self._settings is not None

    def attach(self, *targets: Target | Iterable[Target], label: str | None = None,
               children: bool = True) -> Recording:
        """Records running processes into one flame graph, and returns once they are being sampled."""
        if not (pids := _pids_of(targets)):
            raise TypeError("attach needs at least one process")
        if recorder := self._new_recorder(label):
            self._attached.append(recorder)
            if recorder.attach(pids, children) and recorder.messages:
                self._omissions.append(recorder.messages)
        return Recording(recorder, self)

    def launch(self, command: Sequence[Word], *, label: str | None = None, cwd: Word | None = None,
               env: Mapping[str, str] | None = None, stop_signal: int = signal.SIGTERM,
               stop_timeout: float = 30) -> Server:
        """Starts a server, under `caseprof run` if enabled. It may not be listening yet."""
        if isinstance(command, (str, bytes)) or not command:
            raise TypeError(f"launch needs a list of words, the program first, not {command!r}")
        recorder = self._new_recorder(label)
        pid = recorder.launch(command, cwd, env) if recorder else None
        process = None if pid else spawn(command, cwd=cwd, env=env)

        def collect() -> int | None:
            if process:
                return process.wait()
            assert recorder
            self._collect(recorder)
            return recorder.returncode

        def before_stop() -> None:
            if recorder:
                recorder.announce(self._verdict)

        server = Server(command, process.pid if process else pid or 0, collect, before_stop, stop_signal,
                        stop_timeout)
        self._servers.append(server)
        return server

    def _new_recorder(self, label: str | None) -> Recorder | None:
        if not self._settings:
            return None
        if self._take_name and not label:
            self._take_name()
        name = f"{self._node_id} ({label})" if label else self._node_id
        name = name.encode(errors="backslashreplace").decode().replace("\0", "\\x00")
        if len(name) > _LONGEST_NAME:
            name = f"{name[:_LONGEST_NAME]}... {hashlib.sha256(name.encode()).hexdigest()[:16]}"
        taken = {recorder.name for recorder in self._recorders}
        candidates = [name, *(f"{name} #{number}" for number in range(2, len(taken) + 2))]
        recorder = Recorder(self._settings, next(free for free in candidates if free not in taken))
        self._recorders.append(recorder)
        return recorder

    def _collect(self, recorder: Recorder) -> None:
        recorder.wait()
        # Should pytest be killed now, a test that had not ended must not stay `passed`.
        if not self._has_result and self._verdict.status == "passed":
            recorder.amend(_UNFINISHED)

    def _judge(self, verdict: Verdict) -> None:
        """Takes the outcome of a phase or a subtest. The first of the worst decides."""
        self._verdict = max(self._verdict, verdict, key=lambda each: _WEIGHTS[each.status])
        for recorder in self._recorders:
            recorder.announce(self._verdict)

    def _judge_unfinished(self) -> None:
        self._judge(_UNFINISHED)

    def _tear_down(self) -> None:
        for recorder in self._attached:
            recorder.interrupt()
        for server in reversed(self._servers):
            server.stop()
        for recorder in self._recorders:
            recorder.wait()
        problems = [f"the server {os.fspath(server.args[0])} {server.failure}"
                    for server in self._servers if server.failure]
        problems += [f"no profile of {recorder.name}: {recorder.failure}"
                     for recorder in self._recorders if recorder.failure]
        if problems:
            pytest.fail("\n".join(problems + self._omissions), pytrace=False)
        for omission in self._omissions:
            warnings.warn(CaseprofWarning(omission))

    def _close(self) -> None:
        while self._recorders:
            self._recorders.pop().close(self._verdict)
