"""`caseprof report`: merging result folders, and rebuilding the pages."""

import json
import os
import shutil

import pytest

from support.driver import wait_until
from support.results import Results


def record(caseprof, folder, name, *options):
    """Adds a case whose output is the folder's name."""
    caseprof.run("-o", folder, "--name", name, *options, "echo", folder)
    return Results(caseprof.folder / folder)


def edit(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def content(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def a(caseprof):
    return record(caseprof, "a", "one")


@pytest.fixture
def b(caseprof, a):
    return record(caseprof, "b", "two")


@pytest.fixture
def merged(caseprof):
    return Results(caseprof.folder / "all")


def test_union_of_whole_cases(caseprof, a, b, merged):
    for inner in ("rounds/1", "sections/part"):
        shutil.copytree(b.case().path, a.case().path / inner)
    edit(a.case().path / "case.json", later_field=1)
    before = content(a.path), content(b.path)
    finished = caseprof("report", "a", "-o", "all", "--", "b", "./a")
    assert (finished.stderr, finished.stdout.splitlines()) == ("", ["2 cases", str(merged.index)])
    assert content(merged.path / "cases") == content(a.path / "cases") | content(b.path / "cases")
    assert (content(a.path), content(b.path)) == before
    page = merged.listed
    assert a.case().path.name in page and b.case().path.name in page
    assert '"earlier":' not in page
    assert [run["command"] for run in merged.run["merged_from"]] == [["echo", "a"], ["echo", "b"]]


@pytest.mark.parametrize("commands", [[["b", "a", "b"]], [["b", "a"]],
                                      [["all", "a"], ["all", "b"], ["all", "b"]]])
def test_the_output_keeps_its_own_cases(caseprof, b, commands):
    for output, *inputs in commands:
        assert caseprof("report", "-o", output, *inputs).stderr == ""
    results = Results(caseprof.folder / output)
    assert set(results.statuses) == {"one", "two"}
    assert '"earlier":' not in results.listed


@pytest.mark.parametrize("order", ["ab", "ba"])
@pytest.mark.parametrize("status, winner, why", [("failed", "b", "finished earlier"),
                                                 ("interrupted", "a", "was interrupted")])
def test_the_same_case_twice(caseprof, a, merged, order, status, winner, why):
    edit(record(caseprof, "b", "one").case().path / "case.json", status=status)
    assert why in caseprof("report", "-o", "all", *order).stderr
    assert merged.case().output == f"{winner}\n"
    assert why in merged.listed


def test_rebuilds_in_place(caseprof, a):
    page, run = a.index.read_text(), a.run
    a.index.unlink()
    caseprof("report", "a", env={"CASEPROF_OUTPUT": "elsewhere"})
    assert (a.index.read_text(), a.run) == (page, run)
    assert not (caseprof.folder / "elsewhere").exists()


def test_rebuilds_the_default_folder_from_cases_alone(caseprof, a):
    shutil.copytree(a.path / "cases", caseprof.results.path / "cases")
    caseprof("report")
    assert a.case().path.name in caseprof.results.listed


def test_rebuilds_after_a_killed_run(caseprof):
    process = caseprof.start("run", "-pnone", "sh", "-c", "touch started; sleep 60")
    wait_until((caseprof.folder / "started").exists, "the case to start")
    process.kill()
    caseprof.finish(process, status=-9)
    assert caseprof("report").stdout.startswith("0 cases\n")
    assert not list(caseprof.results.path.glob(".caseprof-drafts/*"))


def test_bad_inputs_are_refused_before_anything_is_written(caseprof, a, b, merged):
    (caseprof.folder / "photos").mkdir()
    (caseprof.folder / "photos/run.json").write_text("{}")
    edit(b.path / "run.json", format=2)
    for folder, message in [("gone", "'gone': No such file"), ("photos", "'photos' is not a caseprof result"),
                            ("a/run.json", "Not a directory"), ("b", "b/run.json: it has format 2")]:
        assert message in caseprof("report", "-o", "all", "a", folder, status=2).stderr
        assert not merged.path.exists()
    assert "among the cases" in caseprof("report", "-o", a.case().path / "x", "a", status=2).stderr


@pytest.mark.parametrize("text, cause", [("{", "not a JSON object"),
                                         ('{"format": 2}', "needs a newer caseprof")])
def test_a_damaged_case_is_named_and_the_rest_merged(caseprof, b, merged, text, cause):
    damaged = b.case().path / "case.json"
    damaged.write_text(text)
    for said in caseprof("report", "-o", "all", "a", "b").stderr, merged.listed:
        assert f"b: Cannot read {damaged.relative_to(b.path)}" in said and cause in said
    assert set(merged.statuses) == {"one"}


def test_a_missing_profile_is_named(caseprof, a):
    (a.case().path / "cpu.pb.gz").unlink()
    assert "cpu.pb.gz is missing" in caseprof("report", "-o", "all", "a").stderr


def test_links_and_pipes_are_not_followed(caseprof, a, b, merged):
    case = a.case().path
    (case / "link").symlink_to(b.case().path)
    os.mkfifo(case / "pipe")
    (a.path / "cases/linked").symlink_to(b.case().path)
    (a.path / "cases/half").mkdir()
    (a.path / "cases/half/case.json").symlink_to(b.case().path / "case.json")
    warnings = caseprof("report", "-o", "all", "a").stderr
    for name in ("/link: it is a link", "/pipe: it is", "half/case.json: it is a link", "cases/linked"):
        assert name in warnings
    assert set(merged.statuses) == {"one"}
    assert not {"link", "pipe"} & {path.name for path in merged.case().path.iterdir()}


def test_differing_machines_and_options(caseprof, a, merged):
    b = record(caseprof, "b", "two", "--frequency", 99)
    edit(b.path / "run.json", machine=b.run["machine"] | {"cpu_model": "<Abacus>"})
    warnings = caseprof("report", "-o", "all", "a", "b").stderr
    assert "<Abacus>" in warnings and "--frequency (not set; 99)" in warnings
    caseprof("report", "all")
    assert "<Abacus>" in merged.listed and "--frequency" in merged.listed
    assert "<Abacus>" not in merged.index.read_text()
