"""`caseprof run cargo test`."""

from support.comparing import compare
from support.crate import LIBRARY, write_crate
from support.repository import Repository

SURROUNDINGS = """#[test]
fn is_at_home() {
    assert_eq!(std::env::var("CARGO_PKG_NAME").unwrap(), "shop");
    assert_eq!(std::env::var("TOKEN").unwrap(), "s3cret");
    assert!(std::env::var("CARGO_PROFILE_RELEASE_DEBUG").is_err());
    assert!(std::path::Path::new("Cargo.toml").exists());
}

#[test]
fn fails() {
    panic!();
}
"""


def statuses(caseprof):
    return {(case["suite"], case["name"]): case["status"] for case in caseprof.results.cases}


def test_each_executable_is_a_suite_that_runs_as_under_cargo(caseprof):
    write_crate(caseprof.folder / "shop",
                {"tests/home.rs": SURROUNDINGS, "tests/bare.rs": "fn main() {}",
                 "src/main.rs": "fn main() {}\n#[test]\nfn adds() {}", "src/bin/idle.rs": "fn main() {}",
                 ".cargo/config.toml": '[env]\nTOKEN = "s3cret"'},
                '[[test]]\nname = "bare"\nharness = false')
    options = {"cwd": caseprof.folder / "shop/src", "env": {"CASEPROF_OUTPUT": str(caseprof.results.path)}}
    finished = caseprof.run("cargo", "test", status=1, **options)
    expected = {("shop", "adds"): "passed", ("shop (bin)", "adds"): "passed", ("bare", "bare"): "passed",
                ("home", "is_at_home"): "passed", ("home", "fails"): "failed"}
    assert statuses(caseprof) == expected
    assert "Doctests are left out" in finished.stdout + finished.stderr
    assert not [path for path in caseprof.results.path.rglob("*.json") if "s3cret" in path.read_text()]
    rerun = caseprof.start_program("sh", "-c", caseprof.results.case("is_at_home")["rerun"], **options)
    assert "1 passed; 0 failed" in caseprof.finish(rerun).stdout

    finished = caseprof.run("cargo", "test", "--test", "home", "is_at", **options)
    assert [case["name"] for case in caseprof.results.latest] == ["is_at_home"]
    assert "Doctests" not in finished.stdout + finished.stderr and statuses(caseprof) == expected


def test_what_keeps_cargo_from_telling_is_explained(caseprof):
    write_crate(caseprof.folder, {"src/lib.rs": "fn broken() -> u8 { missing }"})
    assert "cannot find value `missing`" in caseprof.run("cargo", "test", status=2).stderr
    assert "runs no case" in caseprof.run("cargo", "test", "--no-run", status=2).stderr
    assert "--wrap" in caseprof.run("--framework", "cargo", "nice", "cargo", "test", status=2).stderr


def test_revisions_name_a_slowdown_across_a_version_bump(caseprof):
    repository = Repository(caseprof.folder / "shop")
    for version, cost in [("0.1.0", 1), ("0.2.0", 2)]:
        write_crate(repository.path, {"src/lib.rs": LIBRARY.replace("= 1;", f"= {cost};")}, version=version)
        repository.commit(version)
    caseprof.folder = repository.path
    _, cases = compare(caseprof, "--revisions", "HEAD~..HEAD", "--build", "true", "--max-time", "1s", "cargo",
                       "--",
                       "test", "--release", "--lib", status=1,
                       env={"CARGO_TARGET_DIR": str(caseprof.folder / "all")})
    assert (cases["adds"]["cause"]["name"], cases["adds"]["cause"]["file"]) == ("shop::total", "src/lib.rs")
