"""caseprof convert and caseprof top, and compare on their inputs."""

import gzip
import json
import pstats
import xml.etree.ElementTree as ElementTree

import pytest

from support.callgrind import annotate
from support.checks import about_ms
from support.pprof import Profile

FOLDED = "main;load;parse 60\nmain;load 10\nmain;report;parse 20\nmain;report;report;print(char const*) 10\n"
TWO_EVENTS = ("app 7 1.0: 300 cycles:\n\t 40 work (/app)\n\t 50 main (/app)\n\n"
              "app 7 1.1: 40 instructions:\n\t 60 idle (/app)\n\t 50 main (/app)\n")


@pytest.fixture
def write(caseprof):
    def write(text, name="stacks.txt"):
        (caseprof.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name
    return write


def converted(caseprof, source, extension, *options):
    caseprof("convert", *options, source, "-o", f"out{extension}")
    return caseprof.folder / f"out{extension}"


def rows(output):
    """The words of each line of top's table."""
    return [line.split() for line in output.partition("Function\n")[2].splitlines()]


def test_every_extension_holds_the_same_costs(caseprof, write):
    source = write(FOLDED)
    assert sorted(converted(caseprof, source,
                            ".folded").read_text().splitlines()) == sorted(FOLDED.splitlines())
    profile = Profile(converted(caseprof, source, ".pb.gz"))
    assert (profile.total, profile.inclusive("report"), profile.self_value("parse")) == (100, 30, 80)
    assert annotate(converted(caseprof, source, ".callgrind"), "samples", inclusive=True)["report"] == 30
    assert pstats.Stats(str(converted(caseprof, source, ".pstat"))).stats["~", 0, "report"][3] == 30
    titles = [title.text
              for title in ElementTree.parse(converted(caseprof, source, ".svg")).iterfind(".//{*}title")]
    assert any(title.startswith("load (70, 70.0%") for title in titles)
    speedscope = json.loads(converted(caseprof, source, ".speedscope.json").read_text())
    [sampled] = speedscope["profiles"]
    names = [frame["name"] for frame in speedscope["shared"]["frames"]]
    assert {f"{';'.join(names[frame] for frame in stack)} {weight}"
            for stack, weight in zip(sampled["samples"], sampled["weights"])} == set(FOLDED.splitlines())


def test_a_page_of_its_own(caseprof, write, page):
    page.open(converted(caseprof, write("main;<img src=x> 1.5\nmain 0.25\n"), ".html"))
    assert page.on("b.total", "textContent") == "1.75 (100%)"
    assert page.on("img", "count") == 0


def test_gzipped_standard_input(caseprof, write):
    with open(caseprof.folder / write(gzip.compress(FOLDED.encode())), "rb") as packed:
        assert "main;load;parse 60\n" in caseprof("convert", "-", "-o", "-", stdin=packed).stdout


def test_events_are_kept_apart(caseprof, write):
    source = write(TWO_EVENTS)
    both = converted(caseprof, source, ".pb.gz")
    assert (Profile(both, "cycles").total, Profile(both, "instructions").total) == (300, 40)
    finished = caseprof("convert", source, "-o", "-")
    assert finished.stdout == "main;work 300\n" and "leaves out instructions" in finished.stderr
    assert converted(caseprof, both, ".folded", "--metric=instructions").read_text() == "main;idle 40\n"
    assert "only cycles, instructions" in caseprof("top", "--metric=cpu", source, status=2).stderr


@pytest.mark.perf_engine
def test_what_perf_really_prints(caseprof):
    record = ["perf", "record", "-o", "perf.data", "-q", "-N", "-B", "--no-bpf-event", "-e", "cpu-clock:u",
              "-F", "999", "--call-graph", "dwarf"]
    caseprof.finish(caseprof.start_program(*record, caseprof.program("sampler/split"), 100))
    script = caseprof.start_program("perf", "script", "--no-inline", "--header")
    assert caseprof("convert", "-", "-o", "out.pb.gz", stdin=script.stdout).stderr == ""
    assert Profile(caseprof.folder / "out.pb.gz").inclusive("main", "sixty") == about_ms(60)


@pytest.mark.perf_engine
@pytest.mark.parametrize("stacks", [["-g"], []])
def test_every_choice_of_fields_gives_the_same_samples(caseprof, stacks):
    caseprof.finish(caseprof.start_program(
        "perf", "record", "-o", "perf.data", "-q", "-N", "-B", "--no-bpf-event", "-e", "cpu-clock:u",
        "-c", "1000000", *stacks, caseprof.program("sampler/split"), 30))

    def folded(fields):
        script = caseprof.start_program("perf", "script", "-F", fields)
        finished = caseprof("convert", "-", "-o", "-", stdin=script.stdout)
        assert finished.stderr == "", fields
        return finished.stdout

    whole = folded("+pid")
    assert "sixty" in whole
    for fields in ("-time", "+insn", "+misc", "period,ip,sym,dso", "comm,period,ip,sym,dso"):
        assert folded(fields) == whole, fields
    for fields in ("ip,sym,dso", "comm,ip,sym,dso", "comm,tid,event,ip,sym,dso"):
        assert folded(fields) == whole.replace("000000\n", "\n"), fields


def test_a_difference_keeps_both_signs(caseprof, write):
    source = converted(caseprof, write("main;grew 30\nmain;shrank -20\n"), ".pb.gz").name
    assert caseprof("convert", source, "-o", "-").stdout == "main;grew 30\nmain;shrank -20\n"
    output = caseprof("top", source).stdout
    assert "samples_increase 30" in output and rows(output)[0] == ["30", "100%", "30", "100%", "grew"]
    assert rows(caseprof("top", "--metric=samples_decrease", source).stdout)[0][::4] == ["20", "shrank"]
    assert annotate(converted(caseprof, source, ".callgrind"), "samples_decrease")["shrank"] == 20
    assert "leaves out samples_decrease" in caseprof("convert", source, "-o", "out.svg").stderr
    assert "a difference already" in caseprof("compare", source, source, status=2).stderr


def test_a_bad_line_is_reported_and_the_rest_used(caseprof, write):
    finished = caseprof("top", write("a 1\n\x1b[31mbad\nb 2.5\n"))
    assert "stacks.txt: line 2 is skipped" in finished.stderr and "\x1b" not in finished.stderr
    assert "samples 3.5" in finished.stdout and "1 line(s) of the input" in finished.stdout


@pytest.mark.parametrize("content, arguments, words", [
    ("no count\n", ["-o", "out.svg"], "cannot read stacks.txt: it has no usable line"),
    (FOLDED.encode("utf-16"), ["-o", "out.svg"], "UTF-16"),
    (FOLDED, ["-o", "out.png"], ".speedscope.json"), (FOLDED, [], "-o graph.svg"),
    (FOLDED, ["-o", "missing/out.svg"], "missing/out.svg")])
def test_refusals_write_nothing(caseprof, write, content, arguments, words):
    assert words in caseprof("convert", write(content), *arguments, status=2).stderr
    assert [path.name for path in caseprof.folder.iterdir()] == ["stacks.txt"]


def test_a_file_past_the_size_limit_is_not_read(caseprof, write):
    with open(caseprof.folder / write(FOLDED), "r+b") as file:
        file.truncate(9 << 30)
    assert "over the limit of 8.0 GiB" in caseprof("top", "stacks.txt", status=2).stderr


def test_top_functions(caseprof, write):
    source = write(FOLDED)
    assert rows(caseprof("top", source).stdout)[:2] == [["80", "80.0%", "80", "80.0%", "parse"],
                                                        ["10", "10.0%", "70", "70.0%", "load"]]
    first, more = rows(caseprof("top", "--sort=inclusive", "-n", 1, source).stdout)
    assert (first[-1], more[0]) == ("main", "(4")


def test_top_tree(caseprof, write):
    assert [(row[2], *row[4:6]) for row in rows(caseprof("top", "--tree", write(FOLDED)).stdout)] == [
        ("100", "+", "main"), ("70", "+", "load"), ("60", "+", "parse"), ("30", "+", "report"),
        ("20", "+", "parse"),
        ("10", "+", "report"), ("10", "print(char", "const*)")]
    assert "(6 more frames)" in caseprof("top", "--tree", write("a;b;c;d;e;f;g;h;i;j 1")).stdout


def test_top_callers(caseprof, write):
    source = write(FOLDED)
    assert [(row[2], *row[4:]) for row in rows(caseprof("top", "--callers=parse", source).stdout)] == [
        ("60", "from", "load"), ("20", "from", "report"), ("80", "parse")]
    assert "from report" in caseprof("top", "--callers=print", source).stdout
    assert "Did you mean parse?" in caseprof("top", "--callers=prase", source, status=2).stderr


def test_control_characters_stay_text(caseprof, write):
    source = write("main;\x1b[2J\x07<script>\u202e 1\n")
    for view in ([], ["--tree"], ["--callers=main"]):
        output = caseprof("top", *view, source).stdout
        assert "\\x07<script>\\u202e" in output and output.replace("\n", "").isprintable()
    ElementTree.parse(converted(caseprof, source, ".svg"))


def test_a_folder_is_the_sum_of_its_cases(caseprof):
    caseprof.run("-p", "cpu,heap", "-k", "Slower|Steady|Breaks", caseprof.program("compare/tests_new"),
                 status=1)
    cases = caseprof.results.cases
    assert Profile(converted(caseprof, "caseprof-out", ".pb.gz")).total == sum(case.profile().total
                                                                               for case in cases)
    output = caseprof("top").stdout
    assert "The sum of 3 cases" in output and "Did not pass: Fate.Breaks" in output and "planted" in output
    steady = caseprof.results.case("Cost.Steady").path
    assert caseprof("top", steady).stdout == caseprof("top", "-k", "Steady").stdout
    assert caseprof("top", "-p", "heap", steady).stdout.startswith("Cost.Steady: alloc_space")
    assert "only of cpu and heap" in caseprof("top", "-p", "wall", status=2).stderr


def test_compare_shows_what_moved_between_two_files(caseprof, write):
    old, new = write(FOLDED, "old.txt"), write(FOLDED.replace("load 10", "load 30.5") + "bad\n", "new.txt")
    finished = caseprof("compare", "--json=-", old, new, status=3)
    [case] = json.loads(finished.stdout)["cases"]
    assert (case["verdict"], case["change"]) == ("inconclusive", pytest.approx(0.205))
    assert (case["functions"][0]["name"], case["functions"][0]["change"]) == ("load", pytest.approx(0.205))
    assert "new.txt: line 5" in finished.stderr and "load" in finished.stderr
    assert "which measures cycles" in caseprof("compare", old, write(TWO_EVENTS), status=2).stderr


def test_compare_takes_exact_profiles_and_case_folders(caseprof):
    for folder, count in (("old", 10), ("new", 15)):
        caseprof.run("-o", folder, "-p", "calls", caseprof.program("compare/counted"), count)
    cases = [next(caseprof.folder.glob(f"{folder}/cases/*")) for folder in ("old", "new")]
    assert "parse" in caseprof("compare", *cases, status=1).stdout
    assert "parse" in caseprof("compare", "--metric=calls", *(case / "calls.pb.gz" for case in cases),
                               status=1).stdout


def test_the_peak_of_several_cases_is_that_of_the_highest(caseprof):
    for name in ("first", "second"):
        caseprof.run("--name", name, "-p", "heap", "--heap-exact", caseprof.program("compare/allocating"))

    def row(metric, *arguments):
        lines = caseprof("top", "--metric", metric, *arguments).stdout.splitlines()
        return next(line for line in lines if line.endswith("allocate_blocks"))

    assert row("peak_space") == row("peak_space", "-k", "first")
    assert row("alloc_space") != row("alloc_space", "-k", "first")
