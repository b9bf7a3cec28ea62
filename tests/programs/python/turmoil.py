"""Threads, forks, imports, compiles and collects garbage, under its own handlers and hooks."""

import gc
import hashlib
import importlib
import os
import select
import signal
import sys
import threading

MODULES = ["json", "decimal", "csv", "difflib", "fractions", "bz2", "array", "heapq", "statistics"]


class Node:
    def __init__(self, depth):
        self.own = self
        self.children = [Node(depth - 1) for _ in range(2)] if depth else []

    def walk(self):
        yield 1
        for child in self.children:
            yield from child.walk()


def churn(number, results):
    total = 0
    for turn in range(12):
        space = {}
        exec(f"def made_{turn}(n): return n if n < 2 else made_{turn}(n - 1) + made_{turn}(n - 2)", space)
        total += space[f"made_{turn}"](12) + sum(Node(5).walk())
        importlib.import_module(MODULES[(number + turn) % len(MODULES)])
        gc.collect(turn % 2)
    results[number] = total


def in_threads():
    results = {}
    threads = [threading.Thread(target=churn, args=(number, results)) for number in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return sorted(results.items())


def in_fork():
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        os.write(writing, repr(in_threads()).encode())
        os._exit(7)
    return os.read(reading, 1000), os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), reading


def with_own_hooks():
    events = []
    for install in (sys.setprofile, sys.settrace):
        install(lambda frame, event, _: events.append((frame.f_code.co_name, event)))
        sum(Node(2).walk())
        install(None)
    return hashlib.md5(repr(events).encode()).hexdigest(), sys.getprofile(), sys.gettrace()


def with_own_signals():
    caught = []
    for number, timer in ((signal.SIGPROF, signal.ITIMER_PROF), (signal.SIGALRM, signal.ITIMER_REAL)):
        signal.signal(number, lambda number, _: caught.append(number))
        signal.setitimer(timer, 0.002)
        while number not in caught:
            select.select([], [], [], 0)
    return caught


print(in_fork(), in_threads(), with_own_hooks(), with_own_signals())
