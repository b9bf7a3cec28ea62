"""python_work.py call|allocate SIZE"""

import sys


def fib(n: int) -> int:
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def call() -> None:
    fib(int(sys.argv[2]))


def allocate() -> None:
    for turn in range(int(sys.argv[2])):
        rows = [{"id": number, "name": f"row {number}", "tags": [turn, number]} for number in range(5000)]
        "".join(str(row["name"]) for row in rows).encode()


{"call": call, "allocate": allocate}[sys.argv[1]]()
