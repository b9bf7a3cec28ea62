"""The caseprof process that records a session which it did not start."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress

import pytest

from .recorder import COULD_NOT_DO, RECORDER_VARIABLE, START_PATIENCE_S, STORE_PATIENCE_S, Settings
from .session import join
from .session.cuts import Cuts


def is_being_recorded() -> bool:
    return RECORDER_VARIABLE in os.environ


class SessionRecorder:
    """A failure is reported by `finish`, so that the tests still come to their own results."""

    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self._cuts: Cuts | None = None
        self._replaced: Mapping[str, str | None] = {}
        self._messages = tempfile.TemporaryFile()
        self._socket, theirs = socket.socketpair()
        command = [settings.program, "--internal-guest", f"--output={settings.folder}", "--framework=pytest"]
        if settings.profile is not None:
            command.append(f"--profile={settings.profile}")
        with theirs:
            # It leaves a process behind that is not pytest's child.
            subprocess.run([*command, "--", *self._own_command(config)], stdin=theirs.fileno(),
                           stdout=self._messages,
                           stderr=self._messages, start_new_session=True)
        words = self._receive(START_PATIENCE_S, end=b"\0\0")
        if not words.endswith(b"\0\0"):
            return
        variables = dict(word.split("=", 1) for word in os.fsdecode(words[:-2]).split("\0"))
        self._replaced = {name: os.environ.get(name) for name in variables}
        os.environ.update(variables)
        self._cuts = join(config, variables.get("LD_PRELOAD", "").partition(":")[0])

    def finish(self, exit_status: int) -> tuple[int, str]:
        """Returns, once all is written, caseprof's exit status and what it printed."""
        if self._cuts:
            self._cuts.leave(exit=exit_status)
        for name, value in self._replaced.items():
            os.environ.pop(name, None)
            if value is not None:
                os.environ[name] = value
        with self._socket, self._messages:
            status = self._receive(STORE_PATIENCE_S) if self._cuts else b""
            self._messages.seek(0)
            messages = self._messages.read().decode(errors="replace").strip()
        if status.isdigit():
            return int(status), messages
        cause = messages or "The recorder did not answer."
        return COULD_NOT_DO, f"caseprof: the tests were not profiled. {cause}"

    @staticmethod
    def _own_command(config: pytest.Config) -> list[str]:
        return [sys.executable, "-m", "pytest", *map(str, config.invocation_params.args)]

    def _receive(self, patience: float, end: bytes | None = None) -> bytes:
        received = b""
        self._socket.settimeout(patience)
        with suppress(OSError):
            while not (end and received.endswith(end)) and (more := self._socket.recv(1 << 16)):
                received += more
        return received
