"""The handle of a launched server, which is the same with and without --caseprof."""

import os
import select
import signal
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress

from .pidfd import pidfd_open, pidfd_send_signal
from .spawning import Word


class Server:
    """A server that is stopped at the end of its test, or of a `with` block."""

    def __init__(self, args: Sequence[Word], pid: int, collect: Callable[[], int | None],
                 before_stop: Callable[[], None], stop_signal: int, stop_timeout: float) -> None:
        self.args = args
        self.pid = pid
        self.returncode: int | None = None
        self.failure: str | None = None  # what went wrong in `stop`
        self._collect = collect
        self._before_stop = before_stop
        self._stop_signal = stop_signal
        self._stop_timeout = stop_timeout
        # Unlike the id, a descriptor cannot come to mean another process.
        self._pidfd: int | None = None
        with suppress(ProcessLookupError):
            self._pidfd = pidfd_open(pid)

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.stop()

    def send_signal(self, number: int) -> None:
        if self._pidfd is not None:
            with suppress(ProcessLookupError):
                pidfd_send_signal(self._pidfd, number)

    def poll(self) -> int | None:
        """As Popen.poll."""
        return self.wait() if self._ends_within(0) else None

    def wait(self, timeout: float | None = None) -> int:
        """As Popen.wait."""
        if not self._ends_within(timeout):
            raise subprocess.TimeoutExpired(self.args, timeout or 0)
        if self.returncode is None:
            collected = self._collect()
            # A caseprof that dies takes the server with it, and is reported as a failed recording.
            self.returncode = -signal.SIGTERM if collected is None else collected
        if self._pidfd is not None:
            os.close(self._pidfd)
            self._pidfd = None
        return self.returncode

    def stop(self) -> int:
        """Sends the stop signal, and SIGKILL if that takes too long. Returns the exit status, as Popen's."""
        if self._ends_within(0):
            return self.wait()
        self._before_stop()
        self.send_signal(self._stop_signal)
        if not self._ends_within(self._stop_timeout):
            self.send_signal(signal.SIGKILL)
            self.failure = (f"was killed, {self._stop_timeout:g} s after it was told to stop. "
                            "Give `launch` another stop_signal or a longer stop_timeout.")
        status = self.wait()
        if not self.failure and status not in (0, -self._stop_signal, 128 + self._stop_signal):
            self.failure = f"ended with status {status} when it was told to stop."
        return status

    def _ends_within(self, timeout: float | None) -> bool:
        if self._pidfd is None:
            return True
        ending = select.poll()
        ending.register(self._pidfd, select.POLLIN)
        return bool(ending.poll(None if timeout is None else max(timeout, 0) * 1000))
