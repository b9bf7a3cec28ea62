"""No stored file holds the value that a command gives to an environment variable."""

import gzip
import json
import os
import shlex

import pytest

from support.results import Results

SECRET = "s3cr3t"
SHOW = ["shout", "TOKEN"]


@pytest.fixture
def path(caseprof):
    """Has `shout`, which prints a variable in capitals: a program's own output is stored as it is."""
    script = caseprof.folder / "shout"
    script.write_text('#!/bin/sh\nprintenv "$1" | tr a-z A-Z\n')
    script.chmod(0o755)
    return {"PATH": f"{caseprof.folder}:{os.defpath}"}


def files_with_secret(*paths):
    files = [file for path in paths for file in [path, *path.rglob("*")] if file.is_file()]
    assert files
    return [file for file in files if SECRET.encode() in (
        gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes())]


@pytest.mark.parametrize("command", [
    ["env", f"TOKEN={SECRET}", *SHOW],
    ["timeout", "60", "/usr/bin/env", "-u", "A", "-C", "/", "--", "B=", f"a.b={SECRET}",
     f"TOKEN=;'\n{SECRET}", *SHOW],
    ["env", "-S", f"A='x {SECRET}' TOKEN=a;{SECRET} shout", "TOKEN"],
    ["env", f"-STOKEN={SECRET}", f"A={SECRET}", *SHOW],
    ["cmake", "-E", "env", "--unset=A", f"TOKEN={SECRET}", *SHOW],
    ["cmake", "-E", "env", "--modify", f"TOKEN=set:{SECRET}", *SHOW],
    ["sh", "-c", f"cd / && A=1 2>&1 TOKEN=\"$(echo \"{SECRET} x\")\" shout TOKEN"],
    ["bash", "-eo", "pipefail", "-c", f"export token={SECRET} TOKEN={SECRET}; shout TOKEN"],
    ["sh", "-ec", f"set -a; token={SECRET}\nif true; then TOKEN={SECRET}; fi; shout TOKEN"],
    ["sh", "-c", f"i=0; i=$((i+1)); OUT=$(TOKEN={SECRET} shout TOKEN); test $i = 1 && echo \"$OUT\""],
    ["sh", "-c", "exec sh -c " + shlex.quote(f"env TOKEN='{SECRET}' shout TOKEN")],
], ids=lambda command: " ".join(command)[:40])
def test_the_rerun_line_takes_the_value_from_its_shell(caseprof, path, command):
    case = caseprof.run_case("-p", "none", *command, env=path)
    assert SECRET.upper() in case.output
    assert files_with_secret(caseprof.results.path) == []
    shell = caseprof.start_program("sh", "-c", case["rerun"], env={**path, "TOKEN": "a 'new' one"})
    assert caseprof.finish(shell).stdout == "A 'NEW' ONE\n"


# Each @ is the value, and must become $A.
@pytest.mark.parametrize("line", [
    "sudo -Eu root A=@ ./t size=1",
    "docker run --rm -ite A=@ -eA=@ --env A=@ --env=A=@ -e B -v a=b:/c image ./t -e x=1",
    "docker run --name sudo --entrypoint sh -e A=@ image", "ssh host A=@ ./t n=1", "./train eval N=1",
    "podman compose run -e A=@ service env A=@ ./t N=1",
    "strace -f -E A=@ ./t -E x=1", "qemu-aarch64 -E A=@ ./t", "systemd-run --setenv=A=@ ./t",
    "mpirun -np 2 -x A=@ ./t n=1", "mpiexec -genv A @ ./t", "bwrap --bind /env /env --setenv A @ ./t n=1",
    "env BENCHMARK_FILTER=x BENCHMARK_OUT=/dev/null A=@ ./t",
    "srun --export=A=@ ./t", "bazel test --test_env=A=@ --define=x=1", "env A=@ dd if=/dev/zero BS=1",
    "./t MODE=fast 'a=1 and b=2' -e x=1 -c 'A=1 b' --size=3 ./input", "python3 -c 'X=1; print(X)'",
])
def test_launchers_are_known_and_arguments_survive(caseprof, line):
    caseprof.run("-p", "none", "true", *shlex.split(line.replace("@", SECRET)))
    assert caseprof.results.run["command"][1:] == shlex.split(line.replace("@", "$A"))
    assert shlex.split(caseprof.results.case()["rerun"]) == caseprof.results.run["command"]
    assert files_with_secret(caseprof.results.path) == []


@pytest.mark.parametrize("line", ["ssh -o Port=2 host 'a=@ ./t'", "su - me -c 'a=@ ./t'",
                                  "make -j 2 check a=@",
                                  "hyperfine -w 1 'a=@ ./t'", "strace -f sh -ec 'a=@ ./t'",
                                  "sh -c \"sh -c 'a=@ $( `\"", "sh -c '" + "$(" * 5000 + "a=@ ./t'"],
                         ids=lambda line: line[:30])
def test_scripts_of_other_programs(caseprof, line):
    caseprof.run("-p", "none", "true", *shlex.split(line.replace("@", SECRET)))
    assert files_with_secret(caseprof.results.path) == []


def test_a_framework_s_program_behind_a_launcher(caseprof):
    caseprof.run("--framework=gtest", "-k", "Plain.First", "--repeat=2", "env", f"TOKEN=/{SECRET}",
                 f"GTEST_OUTPUT=xml:{SECRET}", caseprof.program("frameworks/tests"))
    assert caseprof.results.case()["suite"] == "tests"
    assert files_with_secret(caseprof.results.path) == []


def test_ctest_s_properties(caseprof):
    (caseprof.folder / "build").mkdir()
    (caseprof.folder / "build/CTestTestfile.cmake").write_text("".join(
        f"add_test(t{number} false)\nset_tests_properties(t{number} PROPERTIES {setting})\n"
        for number, setting in enumerate([
            f"ENVIRONMENT A={SECRET}", "ENVIRONMENT_MODIFICATION TOKEN=string_append:/test",
            f"ENVIRONMENT_MODIFICATION A={SECRET}", f"ENVIRONMENT_MODIFICATION A=sett:{SECRET}"])))
    finished = caseprof.run("-p", "none", "build", env={"TOKEN": SECRET}, status=1)
    assert len(caseprof.results.cases) == 4 and SECRET not in finished.stdout
    assert files_with_secret(caseprof.results.path) == []


def test_a_wrapper_in_runs_merges_and_comparisons(caseprof):
    caseprof.run("-o", "a", "--wrap", f"env TOKEN=a;{SECRET}", "true")
    caseprof.run("-o", "b", "true", env={"CASEPROF_WRAP": f"sh -c 'TOKEN={SECRET} \"$@\"' sh"})
    assert Results(caseprof.folder / "a").run["options"]["wrap"] == 'env TOKEN="$TOKEN"'
    assert "--wrap" in caseprof("report", "-o", "merged", "a", "b").stderr
    caseprof("compare", "-o", "stored", "--json=1.json", "--markdown=1.md", "--fail-on=regression", "a", "b")
    caseprof("compare", "-o", "built", "--json=2.json", "--markdown=2.md", "--max-time=100ms",
             f"--wrap=env A={SECRET}", "/usr/bin/env", "/bin/env", "--", f"TOKEN={SECRET}", "true",
             status=None)
    assert (caseprof.folder / "2.md").exists()
    assert files_with_secret(caseprof.folder) == []


def test_values_in_an_earlier_release_s_folder_reach_no_page_or_copy(caseprof):
    case = caseprof.run_case("-o", "caseprof-out", "--repeat=1", "false", status=1)
    wrap = f"env 'W={SECRET} x'"
    run = {**caseprof.results.run, "command": ["env", f"TOKEN={SECRET}", "false"], "options": {"wrap": wrap}}
    run.update(merged_from=[dict(run)],
               warnings=[f"The merged runs differ in --wrap (not set; {wrap}). Their"])
    (caseprof.results.path / "run.json").write_text(json.dumps(run))
    old = {**case.record, "rerun": f"cd /tmp && env -u A 'TOKEN={SECRET} x' false", "unknown": 1,
           "reason": f"not run: its ENVIRONMENT_MODIFICATION 'A={SECRET}' is not NAME=OPERATION:VALUE"}
    old.pop("run", None)
    for file in case.path.rglob("case.json"):
        file.write_text(json.dumps(old))
    caseprof("report")
    assert {file.name for file in files_with_secret(caseprof.results.path)} == {"run.json", "case.json"}
    assert caseprof.results.listing["cases"][0]["rerun"] == 'cd /tmp && env -u A TOKEN="$TOKEN" false'
    caseprof("report", "-o", "copy", "caseprof-out")
    assert files_with_secret(caseprof.folder / "copy") == []
    assert Results(caseprof.folder / "copy").case()["unknown"] == 1
