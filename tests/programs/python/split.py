"""Spends 60, 30 and 10% of its time in three functions, by way of very short calls."""

import sys
import time


def leaf(value):
    return value + 1


def left(value):
    return leaf(value)


def right(value):
    yield leaf(value)


def work(until):
    while (remaining := until - time.thread_time()) > 0:
        end = time.perf_counter() + remaining
        while time.perf_counter() < end:
            for value in range(200):
                left(value)
                for _ in right(value):
                    pass


def sixty(until):
    work(until)


def thirty(until):
    work(until)


def ten(until):
    work(until)


def play():
    start, turn = time.thread_time(), float(sys.argv[1]) / 3
    for number in range(3):
        sixty(start + (number + 0.6) * turn)
        thirty(start + (number + 0.9) * turn)
        ten(start + (number + 1) * turn)


play()
