"""Keeps 10,000 small objects, and drops a large one."""


class Point:
    __slots__ = ("x", "y")


def small_objects():
    global kept
    kept = None
    for _ in range(250):
        for _ in range(40):
            point = Point()
            point.x, kept = kept, point


def large_object():
    return bytearray(8 << 20)


small_objects()
large_object()
