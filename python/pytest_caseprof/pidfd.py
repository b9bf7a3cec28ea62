"""Descriptors of processes. A Python built against old kernel headers, as conda-forge's is, has none."""

import ctypes
import os

_PIDFD_SEND_SIGNAL = 424
_PIDFD_OPEN = 434

_libc = ctypes.CDLL(None, use_errno=True)


def _system_call(*numbers: int) -> int:
    result: int = _libc.syscall(*map(ctypes.c_long, numbers))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def pidfd_open(pid: int) -> int:
    return _system_call(_PIDFD_OPEN, pid, 0)


def pidfd_send_signal(pidfd: int, number: int) -> None:
    _system_call(_PIDFD_SEND_SIGNAL, pidfd, number, 0, 0)
