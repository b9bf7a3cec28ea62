"""criterion's benchmarks. Building it takes a minute, so scripts/test-criterion runs these."""

import os
import shutil
from pathlib import Path

import pytest

from support.checks import require_breakpoints
from support.comparing import compare
from support.crate import write_crate

BENCHMARKS = """use criterion::{black_box, criterion_group, criterion_main, BatchSize, Criterion};

#[inline(never)]
fn prepare(turns: u64) -> u64 {
    black_box(shop::total(turns))
}

fn all(c: &mut Criterion) {
    let turns = std::env::args().next().map_or(0, |name| if name.contains("slow") { 30_000 } else { 20_000 });
    c.bench_function("sum [a+b]", |b| b.iter(|| shop::total(black_box(turns))));
    let mut group = c.benchmark_group("sizes");
    group.bench_function("batched", |b| {
        b.iter_batched(|| prepare(4_000_000), |_| shop::total(black_box(2_000_000)), BatchSize::PerIteration)
    });
    group.bench_function("sleeps", |b| b.iter(|| std::thread::sleep(std::time::Duration::from_millis(2))));
    group.bench_function("panics", |b| b.iter(|| assert!(black_box(turns) == 0, "no stock")));
}

criterion_group!(benches, all);
criterion_main!(benches);
"""
MANIFEST = '[dev-dependencies]\ncriterion = "*"\n[[bench]]\nname = "speed"\nharness = false'
AS_CASEPROF_BUILDS = {"CARGO_PROFILE_BENCH_DEBUG": "1", "CARGO_PROFILE_BENCH_STRIP": "false"}
QUICK = ["--warm-up-time", "1", "--measurement-time", "1", "--sample-size", "10"]


@pytest.fixture
def cargo(caseprof, build):
    """The options with which cargo finds the crates, and keeps them built from test to test."""
    crates = os.environ.get("CASEPROF_TEST_CRATES", "/usr/share/cargo/registry")
    sources = f'[source.crates-io]\nreplace-with = "local"\n[source.local]\ndirectory = "{crates}"'
    write_crate(caseprof.folder, {"benches/speed.rs": BENCHMARKS, ".cargo/config.toml": sources}, MANIFEST)
    target = build.path / "criterion" / crates.strip("/").replace("/", "-")
    variables = {"CARGO_TARGET_DIR": str(target)}
    building = caseprof.start_program("cargo", "bench", "--no-run", env={**variables, **AS_CASEPROF_BUILDS})
    _, errors = building.communicate()
    assert building.returncode == 0, errors
    return {"env": variables}


def test_each_benchmark_is_a_case_of_its_timed_loop(caseprof, cargo):
    require_breakpoints(caseprof)
    caseprof.run("-p", "cpu,instructions", "cargo", "bench", "--bench", "speed", "--", *QUICK, status=1,
                 **cargo)
    assert caseprof.results.statuses == {"sum [a+b]": "passed", "sizes/batched": "passed",
                                         "sizes/sleeps": "passed",
                                         "sizes/panics": "failed"}
    assert "no stock" in caseprof.results.case("sizes/panics")["reason"]
    for name, turns in [("sum [a+b]", 20_000), ("sizes/batched", 2_000_000)]:
        case = caseprof.results.case(name)
        assert (case["suite"], case["framework"]) == ("speed", "criterion")
        assert case.profile().share("shop::total") > 0.95 and "speed::prepare" not in case.profile().names
        [row] = case["benchmark"]
        assert case.profile().total / case.summary()["iterations"] == pytest.approx(row["real_time_ns"],
                                                                                    rel=0.4)
        counted = case.profile("instructions")
        assert turns < counted.inclusive("shop::total") < 5 * turns
        assert counted.total - counted.inclusive("shop::total") < 300
    sleeping = caseprof.results.case("sizes/sleeps")
    assert sleeping["benchmark"][0]["real_time_ns"] > 2e6
    assert not list(Path(cargo["env"]["CARGO_TARGET_DIR"]).glob("criterion/*"))


def test_under_cargo_test_each_runs_once(caseprof, cargo):
    caseprof.run("cargo", "test", "--profile", "bench", "--bench", "speed", "sizes", status=1, **cargo)
    assert caseprof.results.statuses == {"sizes/batched": "passed", "sizes/sleeps": "passed",
                                         "sizes/panics": "failed"}
    assert not caseprof.results.case("sizes/batched").record.get("benchmark")


def test_two_executables_are_compared(caseprof, cargo):
    caseprof.run("--list", "cargo", "bench", "--bench", "speed", **cargo)
    built = Path(cargo["env"]["CARGO_TARGET_DIR"]).glob("release/deps/speed-" + "?" * 16)
    newest = max(built, key=lambda path: path.stat().st_mtime)
    for name in ("fast", "slow"):
        shutil.copy(newest, caseprof.folder / name)
    _, cases = compare(caseprof, "-k", "sum", "./fast", "./slow", status=1)
    assert cases["sum [a+b]"]["cause"]["name"] == "shop::total"
