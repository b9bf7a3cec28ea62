"""The users that tests run commands as."""

import functools
import os
import pwd
import signal
import subprocess
import sys
from dataclasses import dataclass

# Opens a task clock on itself. Bit 5 of the flags is exclude_kernel.
_PERF_PROBE = """
import ctypes, os, struct, sys
libc = ctypes.CDLL(None, use_errno=True)
attr = struct.pack("IIQQQQQ", 1, 64, 1, 0, 0, 0, int(sys.argv[1]) << 5).ljust(64, bytes(1))
if libc.syscall(298, attr, 0, -1, -1, 0) < 0:
    print(os.strerror(ctypes.get_errno()), end="")
"""

# Sets four hardware breakpoints on getpid, and sees whether each counts a call.
_BREAKPOINT_PROBE = """
import ctypes, os, struct
libc = ctypes.CDLL(None, use_errno=True)
address = ctypes.cast(libc.getpid, ctypes.c_void_p).value
attr = struct.pack("IIQQQQQIIQQ", 5, 72, 0, 0, 0, 0, 1 << 5, 0, 4, address, 8)
events = [libc.syscall(298, attr, 0, -1, -1, 0) for _ in range(4)]
libc.getpid()
if min(events) < 0:
    print(os.strerror(ctypes.get_errno()), end="")
elif any(os.read(event, 8) == bytes(8) for event in events):
    print("they are never hit", end="")
"""


@dataclass(frozen=True)
class User:
    uid: int
    gid: int

    @staticmethod
    def current():
        return User(os.geteuid(), os.getegid())

    @staticmethod
    def ordinary():
        if os.geteuid() != 0:
            return User.current()
        nobody = pwd.getpwnam("nobody")
        return User(nobody.pw_uid, nobody.pw_gid)

    @staticmethod
    def unshared():
        """An ordinary user that, if root runs the tests, no other process has."""
        return User(60000 + os.getpid() % 5000, User.ordinary().gid) if os.geteuid() == 0 else User.current()

    @property
    def popen_options(self):
        return {} if self == User.current() else {"user": self.uid, "group": self.gid, "extra_groups": []}

    @functools.cache
    def refusal(self):
        """Why no process can be run as this user, as in a namespace that maps only root; else empty."""
        try:
            subprocess.run(["true"], cwd="/", check=True, **self.popen_options)
            return ""
        except OSError as error:
            return f"cannot run a process as user {self.uid}: {error}"

    @functools.cache
    def perf_refusal(self, kernel=False):
        """Why this user cannot sample with perf events; empty if they can."""
        if self.refusal():
            return self.refusal()
        probe = subprocess.run([sys.executable, "-ISc", _PERF_PROBE, str(int(not kernel))], cwd="/",
                               capture_output=True, text=True, **self.popen_options)
        if probe.returncode == -signal.SIGSYS:
            return "a seccomp filter kills callers of perf_event_open"
        probe.check_returncode()
        return probe.stdout

    @functools.cache
    def breakpoint_refusal(self):
        """Why this user cannot have a benchmark's loop marked; empty if they can."""
        return self.perf_refusal() or subprocess.run(
            [sys.executable, "-ISc", _BREAKPOINT_PROBE], cwd="/", capture_output=True, text=True, check=True,
            **self.popen_options).stdout
