"""A pipe, or a file that is cut short, in a result folder: it is reported, and hangs nothing."""

import os
import shutil

import pytest


def make_pipe(file):
    file.unlink()
    os.mkfifo(file)


def cut_short(file):
    file.write_bytes(file.read_bytes()[:file.stat().st_size // 2])


@pytest.fixture
def record(caseprof):
    def record(folder):
        caseprof.run("-o", folder, "-p", "calls", "--repeat=2", caseprof.program("compare/counted"), 3)
    record("whole")
    return record


def damaged_copy(caseprof, pattern, damage):
    shutil.rmtree(caseprof.folder / "copy", ignore_errors=True)
    shutil.copytree(caseprof.folder / "whole", caseprof.folder / "copy")
    damage(sorted(caseprof.folder.glob(f"copy/cases/*/{pattern}"))[0])


@pytest.mark.parametrize("damage", [make_pipe, cut_short])
@pytest.mark.parametrize("name", ["calls.pb.gz", "case.json"])
def test_every_command_names_a_file_that_it_needs(caseprof, record, name, damage):
    damaged_copy(caseprof, name, damage)
    for command in (["top", "copy"], ["convert", "copy", "-o", "out.svg"]):
        assert name in caseprof(*command, status=2).stderr
    for command in (["report", "copy"], ["report", "-o", "merged", "copy"]):
        assert name in caseprof(*command).stderr
    damaged_copy(caseprof, f"rounds/*/{name}", damage)
    assert name in caseprof("report", "copy").stderr
    assert name in caseprof("compare", "whole", "copy", status=None).stderr


@pytest.mark.parametrize("name, damage", [("calls.svg", cut_short), ("output.log", make_pipe)])
def test_report_names_any_other_file(caseprof, record, name, damage):
    damaged_copy(caseprof, name, damage)
    assert name in caseprof("report", "copy").stderr


def test_a_whole_copy_of_a_case_beats_a_damaged_one(caseprof, record):
    damaged_copy(caseprof, "calls.pb.gz", cut_short)
    assert "incomplete" not in caseprof("report", "-o", "merged", "copy", "whole").stderr
    assert "parse" in caseprof("top", "merged").stdout


def test_a_folder_of_nothing_but_pipes_can_be_recorded_into(caseprof, record):
    for file in [file for file in (caseprof.folder / "whole").rglob("*") if file.is_file()]:
        make_pipe(file)
    record("whole")
    assert "parse" in caseprof("top", "whole").stdout
