"""scenes.py NAME... plays each of the named functions."""

import asyncio
import ctypes
import multiprocessing
import os
import subprocess
import sys
import threading
import time
import zlib


def burn(seconds=0.08):
    until = time.thread_time() + seconds
    # A thread that asks for its CPU time often is preempted between ticks, and so escapes the timer engine.
    while (left := until - time.thread_time()) > 0:
        end = time.perf_counter() + left
        while time.perf_counter() < end:
            for _ in range(2000):
                pass


def helper(data):
    return zlib.compress(data, 9)  # the line of the call


def native():
    data = os.urandom(1 << 18).hex().encode()
    until = time.thread_time() + 0.1
    while time.thread_time() < until:
        helper(data)


def callback():
    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
    def order(_one, _other):
        burn()
        return 0

    ctypes.CDLL(None).qsort((ctypes.c_int * 2)(), 2, 4, order)


class Worker(threading.Thread):
    def run(self):
        burn()


def thread():
    worker = Worker()
    worker.start()
    worker.join()


def produce():
    burn()
    yield


def generator():
    for _ in produce():
        pass


async def inner():
    await asyncio.sleep(0)
    burn()


async def outer():
    await inner()


def coroutine():
    asyncio.run(outer())


def in_fork():
    burn()


def in_spawn():
    burn()


def processes():
    for method, target in (("fork", in_fork), ("spawn", in_spawn)):
        child = multiprocessing.get_context(method).Process(target=target)
        child.start()
        child.join()
    subprocess.run([sys.executable, __file__, "in_subprocess"], check=True)


def in_subprocess():
    burn()


def descend(depth):
    return descend(depth - 1) if depth > 1 else burn()


def deep():
    sys.setrecursionlimit(2000)
    descend(1000)


def größe():
    burn()


def in_kernel():
    with open("/dev/urandom", "rb", buffering=0) as source:
        until = time.thread_time() + 0.2
        while time.thread_time() < until:
            source.read(4 << 20)


def by_turns():
    for _ in range(40):
        until = time.thread_time() + 0.02
        while time.thread_time() < until:
            for _ in range(100):
                os.stat(__file__)
        burn(0.03)


def nap():
    time.sleep(0.2)


def rivals():
    threads = [threading.Thread(target=burn, args=(0.15,)) for _ in range(2)]
    for each in threads:
        each.start()
    for each in threads:
        each.join()


if __name__ == "__main__":
    for name in sys.argv[1:]:
        globals()[name]()
