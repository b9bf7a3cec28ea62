"""Expectations that many tests share."""

import pytest

from support.users import User

MS = 1_000_000
TRUNCATED = "[truncated]"
UNSAMPLED = "[unsampled]"


def about_ms(ms):
    """A sampled time. Sampling is off by a period at each end, and by what a hypervisor takes meanwhile."""
    period_ms = 4 if User.current().perf_refusal() else 1
    return pytest.approx(ms * MS, rel=0.2, abs=5 * period_ms * MS)


def assert_whole(samples, *chain):
    """There are samples, and each runs from the entry point through this chain of direct calls."""
    assert samples
    assert not samples.where(lambda sample: sample.stack[0] != "_start" or not sample.calls(*chain))


def assert_whole_shapes(profile):
    """Every way in which unwinder/shapes reaches its leaf is unwound."""
    in_leaf = profile.through("leaf")
    assert_whole(in_leaf, "main")
    assert_whole(in_leaf.through("chain"), "chain", "middle", "leaf")
    assert_whole(in_leaf.through("signalled"), "handler", "leaf")
    assert_whole(in_leaf.through("recursion"), "recursion", *["recurse"] * 500, "leaf")
    assert_whole(in_leaf.through("realigned"), "realigned", "realign", "leaf")


def require_breakpoints(caseprof):
    if refusal := caseprof.user.breakpoint_refusal():
        pytest.skip(f"no hardware breakpoints to mark a timed loop with: {refusal}")
