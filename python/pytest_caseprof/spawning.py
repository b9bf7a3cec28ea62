"""Child processes that do not outlive pytest, however it ends."""

import ctypes
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import IO

Word = str | os.PathLike[str]

_PR_SET_PDEATHSIG = 1


@cache
def _parent_thread(_pid: int) -> ThreadPoolExecutor:
    """The kernel signals a child when the thread that started it ends, so that cannot be one of a test's.

    A fork of pytest needs its own.
    """
    return ThreadPoolExecutor(max_workers=1, thread_name_prefix="caseprof")


def spawn(command: Sequence[Word], *, cwd: Word | None = None, env: Mapping[str, str] | None = None,
          stdout: int | IO[bytes] | None = None, stderr: IO[bytes] | None = None) -> subprocess.Popen[bytes]:
    """Starts a process that gets SIGTERM when pytest dies. Ctrl-C is left to pytest's teardown."""
    prctl = ctypes.CDLL(None).prctl
    parent = os.getpid()

    def bind_to_parent() -> None:
        prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGTERM))
        if os.getppid() != parent:
            os._exit(1)

    def start() -> subprocess.Popen[bytes]:
        return subprocess.Popen(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=stdout,
                                stderr=stderr, start_new_session=True, preexec_fn=bind_to_parent)

    return _parent_thread(parent).submit(start).result()
