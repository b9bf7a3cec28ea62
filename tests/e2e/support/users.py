"""The users that tests run commands as."""

import functools
import os
import pwd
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

    @property
    def popen_options(self):
        return {} if self == User.current() else {"user": self.uid, "group": self.gid, "extra_groups": []}

    @functools.cache
    def perf_refusal(self, kernel=False):
        """Why this user cannot sample with perf events; empty if they can."""
        try:
            return subprocess.run([sys.executable, "-ISc", _PERF_PROBE, str(int(not kernel))], cwd="/",
                                  capture_output=True, text=True, check=True, **self.popen_options).stdout
        except PermissionError as error:
            return f"cannot run a process as user {self.uid}: {error}"
