"""compare --revisions, bisect and history, on a repository with planted regressions."""

import json
import shutil
import signal

import pytest

from support.comparing import compare
from support.driver import wait_until
from support.repository import BUILD, Repository


@pytest.fixture
def repository(caseprof):
    return Repository(caseprof.folder / "project")


@pytest.fixture
def planted(repository):
    return [repository.commit("Start"), repository.commit("Tidy", tail="// nothing"),
            repository.commit("Parse <b>more</b>", turns=1_100_000), repository.commit("Break", tail="oops"),
            repository.commit("Mend"), repository.commit("Reply twice", blocks=20), repository.commit("End")]


def on_commits(caseprof, repository, command, revisions, *options, build=BUILD, status=0):
    return caseprof(command, "--revisions", revisions, "--build", build, "-o", caseprof.folder / command,
                    *options, "app", cwd=repository.path, status=status)


def compare_commits(caseprof, repository, revisions, status):
    finished = on_commits(caseprof, repository, "compare", revisions, "--max-time=0", "--json=-",
                          "--fail-on=regression", status=status)
    [case] = json.loads(finished.stdout)["cases"]
    return case


def test_a_range_ends_at_the_working_tree_and_touches_nothing(caseprof, repository):
    repository.commit("Start")
    repository.edit(turns=1_100_000)
    before = repository.snapshot()
    case = compare_commits(caseprof, repository, "main..", status=1)
    assert [case["cause"][key] for key in ("name", "file", "line")] == ["parse", "app.c", 7]
    assert repository.snapshot() == before
    stored = caseprof.folder / "compare/compare"
    assert compare(caseprof, stored / "old", stored / "new", status=1)[1]["app"]["verdict"] == "slower"


def test_three_dots_start_at_the_merge_base(caseprof, repository):
    base = repository.commit("Start")
    repository.commit("Speed up", turns=500_000)
    repository.git("checkout", "-b", "topic", base)
    repository.commit("Tidy", turns=1_000_000, tail="// nothing")
    assert compare_commits(caseprof, repository, "main...HEAD", status=0)["verdict"] == "same"


def test_bisect_names_each_commit_function_and_line(caseprof, repository, planted):
    finished = on_commits(caseprof, repository, "bisect", f"{planted[0]}..HEAD", "--max-time=0", "--json",
                          caseprof.folder / "found.json", status=1)
    found = json.loads((caseprof.folder / "found.json").read_text())
    assert {(each["commit"], each["cause"]["name"]) for each in found["regressions"]} == {
        (planted[2], "parse"), (planted[5], "reply")}
    assert "+  EXECUTE(1100000);" in finished.stdout
    assert f"Skipped {planted[3][:10]} Break: it does not build" in finished.stdout
    built = [line for line in finished.stderr.splitlines() if line.startswith("Building")]
    assert len(built) == len(set(built))


def test_bisect_does_not_take_what_it_cannot_judge_for_good(caseprof, repository):
    commits = [repository.commit("Start"), repository.commit("Break", tail="oops", turns=1_100_000),
               repository.commit("Mend")]
    stdout = on_commits(caseprof, repository, "bisect", f"{commits[0]}..HEAD", "--max-time=0",
                        status=1).stdout
    assert "one of these" in stdout and "First bad commit" not in stdout


def test_history_adds_what_it_lacks_and_merges_by_union(caseprof, repository, planted, page):
    on_commits(caseprof, repository, "history", f"{planted[0]}..{planted[2]}")
    shutil.move(caseprof.folder / "history", caseprof.folder / "earlier")
    assert "Skipped" in on_commits(caseprof, repository, "history", f"{planted[3]}..{planted[5]}").stderr
    shutil.copytree(caseprof.folder / "earlier", caseprof.folder / "history", dirs_exist_ok=True)
    finished = on_commits(caseprof, repository, "history", f"{planted[0]}..HEAD")
    assert "7 commits, 1 of them new: 2 steps" in finished.stdout
    files = sorted((caseprof.folder / "history/commits").iterdir())
    assert len(files) == 7 and max(file.stat().st_size for file in files) < 5000

    page.open(caseprof.folder / "history/index.html")
    rows = [row.split("\t") for row in page.texts("tbody tr")]
    assert [(row[0], row[2], row[-1]) for row in rows] == [
        (f"{planted[2][:10]} Parse <b>more</b>", "instructions", "parse (app.c:7)"),
        (f"{planted[5][:10]} Reply twice", "alloc_objects", "reply (app.c:12)")]
    assert page.on("svg .step", "count") == 2

    for file in files:
        if file.name.startswith(tuple(planted[5:])):
            file.with_name("other-" + file.name).write_text(file.read_text().replace("Valgrind", "Abacus"))
    assert "7 commits, 0 of them new" in on_commits(caseprof, repository, "history",
                                                    f"{planted[0]}..HEAD").stdout
    assert "charted apart" in (caseprof.folder / "history/index.html").read_text()

    files[0].write_text(files[0].read_text()[:50])
    assert files[0].name in on_commits(caseprof, repository, "history", "HEAD..HEAD", status=2).stderr


def test_a_kill_leaves_no_checkout(caseprof, repository):
    repository.commit("Start")
    scratch = caseprof.folder / "scratch"
    scratch.mkdir()
    process = caseprof.start("compare", "--revisions=main..", "--build=touch begun; sleep 1000", "app",
                             "-o", caseprof.folder / "out", cwd=repository.path, env={"TMPDIR": str(scratch)})
    wait_until(lambda: list(scratch.glob("*/*/project/begun")), "the build")
    process.send_signal(signal.SIGKILL)
    caseprof.finish(process, -signal.SIGKILL)
    wait_until(lambda: not list(scratch.iterdir()), "the checkouts to go")


@pytest.mark.parametrize("command, revisions, script, words", [
    ("compare", "main", BUILD, "must be a range"),
    ("compare", "nowhere..main", BUILD, "'nowhere' is no commit"),
    ("compare", "main..", "echo no compiler; false", "no compiler"),
    ("bisect", "HEAD~..HEAD", "true", "made no app"),
    ("bisect", "HEAD..HEAD~", BUILD, "earlier one first"),
    ("history", "HEAD~..HEAD", "false", "no commit could")])
def test_misuse(caseprof, repository, command, revisions, script, words):
    repository.commit("Start")
    repository.commit("End")
    assert words in on_commits(caseprof, repository, command, revisions, build=script, status=2).stderr
