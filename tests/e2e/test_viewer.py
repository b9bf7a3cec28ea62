"""index.html and compare.html in a browser, on real runs."""

import json
import os
import re
import shutil
import subprocess
from contextlib import closing

import pytest

from support.browser_graph import Graph, percent_in
from support.build import SOURCE_ROOT
from support.driver import Caseprof
from support.users import User

CASE_NAMES = ".cases .name a"
FUNCTIONS = ".functions td.wide code"


@pytest.fixture(scope="module")
def recorded(build, tmp_path_factory):
    """One result folder of several programs, which no test changes."""
    with closing(Caseprof(build, User.current(), tmp_path_factory.mktemp("viewer"))) as caseprof:
        def record(name, program, *arguments, flags=()):
            caseprof.run("--suite=own", "--name", name, *flags, "--", caseprof.program(program), *arguments)

        caseprof.run("-k", "Cost.(Slower|Steady)|AlwaysFails", "--min-time=60ms",
                     caseprof.program("compare/tests_new"), status=1)
        old = caseprof.results.case("Cost.Slower")
        (old.path / "case.json").write_text(json.dumps(old.record | {"finished": "2020-01-02T03:04:05Z"}))
        record("split", "sampler/split", 200)
        record("family", "sampler/family", "/bin/true", flags=["-p", "cpu,wall"])
        record("latency", "latency/steps", "plans", "fp", "fp", flags=["-p", "latency,counters"])
        yield caseprof.results


def open_case(page, results, name, state=""):
    page.open(results.index, f"#case=cases/{results.case(name).path.name}{state}")
    return Graph(page)


def test_the_index_sorts_and_filters(recorded, page):
    page.open(recorded.index)
    assert "earlier run 2020-01-02" in page.text(".cases tbody:has-text('Cost.Slower')")
    failure = page.text(".cases tbody:has-text('AlwaysFails')")
    assert "failed" in failure and recorded.case("Fate.AlwaysFails")["rerun"] in failure
    [hint] = recorded.case("Fate.AlwaysFails").summary()["warnings"]
    assert " ".join(page.text("body").split()).count(hint) == 1 and "Too few" not in failure

    by_cpu = [case["name"]
              for case in sorted(recorded.cases, key=lambda case: -case.cpu_ns / case["runs"])]
    for order in (by_cpu, by_cpu[::-1]):
        page.on("th button:text-is('CPU')", "click")
        assert page.texts(CASE_NAMES) == order
    page.on(".totals .failed", "click")
    assert page.texts(CASE_NAMES) == ["Fate.AlwaysFails"]
    page.call("goBack")
    page.on("[name=filter]", "fill", "^sixty|steady$")
    assert set(page.texts(CASE_NAMES)) == {"split", "Cost.Steady"}
    page.open(recorded.index)
    page.on("[name=wall]", "selectOption", "Wall time ≥ 100 ms")
    assert set(page.texts(CASE_NAMES)) == {case["name"] for case in recorded.cases
                                           if case["wall_ns"] / case["runs"] >= 1e8}


def test_the_graph_is_to_scale_and_the_url_holds_its_zoom(recorded, page):
    profile = recorded.case("split").profile()
    graph = open_case(page, recorded, "split")
    place = graph.find("thirty", row=2)
    assert graph.pointed_width == pytest.approx(profile.share("thirty"), abs=0.002)
    assert percent_in(graph.tip) == pytest.approx(100 * profile.share("thirty"), abs=0.06)
    graph.click(*place)
    page.call("reload")
    assert [graph.name_at(2, 0.01), graph.name_at(2, 0.99)] == ["thirty", "thirty"]
    page.call("goBack")
    graph.find("sixty", row=2)
    assert profile.comments[0] in page.text(".remarks")


def test_search_and_the_other_directions(recorded, page):
    profile = recorded.case("split").profile()
    graph = open_case(page, recorded, "split")
    place = graph.find("thirty", row=2)
    plain = graph.colour_at(*place)
    page.on("[name=search]", "fill", "^(thirty|ten)$")
    assert graph.colour_at(*place) != plain
    assert percent_in(page.text(".matched")) == pytest.approx(
        100 * (profile.share("thirty") + profile.share("ten")), abs=0.06)
    assert sorted(page.texts(FUNCTIONS)) == ["ten", "thirty"]
    page.on("[name=search]", "fill", "^(main|ten)$")
    assert percent_in(page.text(".matched")) == pytest.approx(100 * profile.share("main"), abs=0.06)
    page.on("[name=search]", "fill", "operator[")
    assert page.text(".matched").startswith("0 functions")

    page.on(".reset", "click")
    page.on("button:text-is('Inverted')", "click")
    assert [graph.name_at(row, 0.1) for row in (1, 2)] == ["sixty", "main"]
    page.on(".functions button:has(:text-is('thirty'))", "click")
    page.on("button:text-is('Callers and callees')", "click")
    callers, callees = Graph(page, "Callers"), Graph(page, "Callees")
    assert [callers.name_at(0, 0.5), callees.name_at(0, 0.5)] == ["main", "thirty"]
    callers.click(0, 0.5)
    assert callees.name_at(1, 0.3) == "sixty"


def test_keyboard_and_dark_scheme(recorded, page):
    graph = open_case(page, recorded, "split")
    page.on(graph.selector, "focus")
    page.press("ArrowDown", "ArrowDown")
    assert graph.pointed == "sixty"
    page.press("ArrowRight")
    chosen = graph.pointed
    page.press("Enter")
    assert graph.name_at(2, 0.02) == chosen != "sixty"
    page.press("Escape", "/", "t", "e", "Enter", "i")
    assert page.call("url").endswith("&search=te&view=inverted")
    page.press("Escape")
    light = graph.colour_at(1, 0.3)
    page.call("emulateMedia", {"colorScheme": "dark"})
    page.call("evaluate", "new Promise(requestAnimationFrame)")
    dark = graph.colour_at(1, 0.3)
    page.call("emulateMedia", {"colorScheme": "light"})
    assert sum(dark) < 0.6 * sum(light)
    page.press("[")
    page.on("h1:has-text('latency')", "waitFor")


def test_the_framework_is_folded_and_no_cost_is_lost(recorded, page):
    graph = open_case(page, recorded, "Cost.Slower", "&fold=framework")
    assert "TestBody" in graph.name_at(1, 0.3)
    total = page.text(".legend .total")
    page.on("[name=fold]", "selectOption", "Show every frame")
    assert "_start" in graph.name_at(1, 0.5)
    assert {"_start", "main"} <= set(page.texts(FUNCTIONS))
    assert page.text(".legend .total") == total


def test_threads_and_processes(recorded, page):
    ids = dict(line.split() for line in recorded.case("family").output.splitlines())
    open_case(page, recorded, "family", "&tab=cpu")
    workers = {"in_thread", "in_child", "before_exec"}
    for choice, expected in [("Thread - left", {"in_thread"}), ("All threads", workers),
                             (f"Process {ids['child']}: family", {"in_child"})]:
        page.on("[name=of]", "selectOption", choice)
        assert workers & set(page.texts(FUNCTIONS)) == expected
    open_case(page, recorded, "family", "&tab=wall")
    assert "in_thread" not in page.texts(FUNCTIONS)
    assert "main thread" in page.on("[name=of]", "inputValue").lower()


def test_the_suite_view_says_which_cases_run_a_function(recorded, page):
    page.open(recorded.index)
    page.on("[data-tab=cpu]", "click")
    page.on("[name=fold]", "selectOption", "With libraries")
    row = page.text(".functions tbody:has(:text-is('steady'))")
    profiles = [case.profile() for case in recorded.cases if (case.path / "cpu.pb.gz").exists()]
    steady = sum(each.ending_in("steady").total for each in profiles)
    assert percent_in(row) == pytest.approx(100 * steady / sum(each.total for each in profiles), abs=0.06)
    assert "1 case without a cpu profile" in page.text(".remarks")
    page.on(".functions button:has(:text-is('steady'))", "click")
    assert page.texts(".runners a") == ["Cost.Steady", "Cost.Slower"]
    page.on(".runners a >> nth=1", "click")
    assert "steady" in page.text(".source h3")


def test_tables_of_profilers_without_stacks(recorded, page):
    for profiler in ("latency", "counters"):
        open_case(page, recorded, "latency", f"&tab={profiler}")
        tables = recorded.case("latency").summary(profiler)["tables"]
        assert len(page.texts("tbody")) == sum(len(table["rows"]) for table in tables) > 0
        assert page.texts("th") == [column["title"] for table in tables for column in table["columns"]]


def test_heap_metrics_and_rounds(caseprof, page):
    caseprof.run("-k", "Allocates", "-p", "heap", "--heap-exact", "--repeat=2",
                 caseprof.program("compare/tests_new"))
    open_case(page, caseprof.results, "Cost.Allocates", "&search=allocate_blocks")
    assert "390.6 KiB" in page.text(".matched")
    page.on("[name=metric]", "selectOption", "Allocations")
    assert ": 400 (" in page.text(".matched")
    page.on("[data-tab=rounds]", "click")
    page.on(f"{CASE_NAMES} >> nth=1", "click")
    page.on("h1:has-text('Round 1')", "waitFor")
    page.on("[data-tab=files]", "click")
    page.on("a:text-is('heap.svg')", "click")
    assert page.call("url").endswith("/heap.svg") and "/rounds/" in page.call("url")


def test_sections(caseprof, page):
    caseprof.run("--framework=command", caseprof.program("sections/scenarios"), "files")
    page.open(caseprof.results.index)
    page.on(f"{CASE_NAMES}:text-is('load')", "click")
    page.on("[data-tab=heap]", "waitFor")
    page.press("u")
    page.on("[data-tab=sections]", "click")
    assert page.text(CASE_NAMES) == "load"


@pytest.fixture
def own_source(caseprof):
    """A copy of split.c, built here."""
    source = shutil.copy(SOURCE_ROOT / "tests/programs/sampler/split.c", caseprof.folder / "copy.c")
    with open(source, "a") as text:
        text.write("\n" * 5 + "// far from any hot line\n")
    subprocess.run(["gcc", "-g", "-O1", "-D_GNU_SOURCE", "-I", SOURCE_ROOT / "tests/programs/common", source],
                   cwd=caseprof.folder, check=True)
    return source


def test_hot_lines_outlive_the_source_and_the_folder(caseprof, own_source, page):
    os.utime(own_source, (2e9, 4e9))
    case = caseprof.run_case("./a.out", 60)
    assert "far from" not in (case.path / "cpu.source.json").read_text()
    own_source.unlink()
    caseprof("report")
    alone = caseprof.results.index.rename(caseprof.folder / "alone.html")
    page.open(alone, f"#case=cases/{case.path.name}&fn=main")
    line = page.text(".listing .hot:has-text('sixty(ms);')")
    assert percent_in(line) == pytest.approx(100 * case.profile().share("sixty"), abs=0.06)
    assert "copy.c is newer than the program" in page.text(".source")


def test_no_source_is_kept_on_request_or_from_a_pipe(caseprof, own_source, page):
    case = caseprof.run_case("--no-source", "--repeat=2", "./a.out", 30)
    assert not list(case.path.rglob("*.source.json"))
    open_case(page, caseprof.results, None)
    assert "copy.c:5" in page.texts(".source .place button")
    own_source.unlink()
    os.mkfifo(own_source)
    kept = caseprof.run_case("./a.out", 30).path.glob("*.source.json")
    assert not any("copy.c" in file.read_text() for file in kept)


def test_output_is_bounded_and_stays_text(caseprof, page):
    name = "</script><img src=x onerror=alert(1)>\x1b\u202e#&%41+"
    caseprof.run("--name", name, "sh", "-c", r"printf '<b>\033[31mred\007\n'; seq 100000")
    page.open(caseprof.results.index)
    page.on(CASE_NAMES, "click")
    page.on("[data-tab=output]", "click")
    page.on("pre >> nth=1", "waitFor")
    assert page.text("h1").startswith(r"</script><img src=x onerror=alert(1)>\x1b\u202e#&%41+")
    head, tail = page.texts("pre")
    assert head.startswith("<b>red\\x07\n1\n") and tail.endswith("\n100000\n") and len(head + tail) < 40_000
    assert page.on(".warning a", "getAttribute", "href").endswith("/output.log")


def test_a_large_folder_keeps_its_data_beside_the_page(caseprof, page):
    original = caseprof.run_case(caseprof.program("sampler/split"), 60)
    (original.path / "output.log").write_text("<" * 30_000)
    for number in range(110):
        copy = shutil.copytree(original.path, original.path.with_name(f"z{number}"))
        (copy / "case.json").write_text(json.dumps(original.record | {"name": f"z{number}"}))
    (copy / "cpu.pb.gz").write_bytes((copy / "cpu.pb.gz").read_bytes()[:-20])
    caseprof("report")
    assert list(caseprof.results.path.glob("index-data/*.js"))
    page.open(caseprof.results.index)
    page.on(".table > .more", "click")
    assert len(page.texts(CASE_NAMES)) == 111
    open_case(page, caseprof.results, "z108").find("sixty", row=2)
    open_case(page, caseprof.results, "z109")
    assert "cut short" in page.text(".problem")
    page.open(caseprof.results.index, "#tab=cpu")
    assert "1 case that could not be read. z109" in page.text(".remarks")
    for copy in caseprof.results.path.glob("cases/z*"):
        shutil.rmtree(copy)
    caseprof("report")
    assert not (caseprof.results.path / "index-data").exists()


@pytest.mark.perf_engine
def test_the_comparison_shows_what_came_and_went(caseprof, page):
    builds = [caseprof.program(f"compare/tests_{build}") for build in ("old", "new")]
    finished = caseprof("compare", "-pcpu", "-k", "Rearranged|Fate", "--max-time=1m", "--json=found.json",
                        *builds, status=1)
    path = caseprof.results.path / "compare.html"
    assert (caseprof.folder / finished.stdout.splitlines()[-1].removeprefix("Open ")).samefile(path)
    assert caseprof.results.index.read_text() == path.read_text()
    page.open(path)
    verdicts = dict(zip(page.texts(CASE_NAMES), page.texts("td.status")))
    assert verdicts.items() >= {"Cost.Rearranged": "slower", "Fate.Breaks": "now fails",
                                "Fate.Removed": "removed", "Fate.Added|<b>@x": "added"}.items()
    row = ".cases tbody:has-text('Rearranged')"
    assert re.search(r"% to \+.*introduced work\.c:\d+", page.text(row), re.S)
    unexplained = path.with_name("unexplained.html")
    unexplained.write_text(re.sub(r'"cause":\{[^}]*},', "", path.read_text()))
    page.open(unexplained)
    assert "no clear cause" in page.text(row)
    page.open(path)
    page.on(f"{CASE_NAMES}:text-is('Cost.Rearranged')", "click")
    page.on("[name=fold]", "selectOption", "With libraries")
    graph = Graph(page)
    red, _, blue = graph.colour_at(*graph.find("dropped", row=3))
    assert blue > red + 50 and "vanished" in graph.tip
    red, _, blue = graph.colour_at(*graph.find("introduced", row=3))
    assert red > blue + 50 and graph.tip.endswith("new")
    cases = json.loads((caseprof.folder / "found.json").read_text())["cases"]
    fates = [function["status"] for case in cases if case["name"] == "Cost.Rearranged"
             for function in case["functions"] if function["status"] != "kept"]
    assert sorted(page.texts(".functions .fate")) == sorted(fates) and {"new", "vanished"} <= set(fates)
    page.on(".fact:has-text('Old') a", "click")
    page.on(f"{FUNCTIONS}:text-is('dropped')", "waitFor")


def test_a_comparison_leaves_the_index_of_a_run(caseprof):
    caseprof.run("true")
    index = caseprof.results.index.read_text()
    caseprof("compare", caseprof.results.path, caseprof.results.path)
    assert caseprof.results.index.read_text() == index != (caseprof.results.path / "compare.html").read_text()


def test_a_comparison_of_two_files(caseprof, page):
    (caseprof.folder / "old.folded").write_text("main;gone 30\nmain;kept 70\n")
    (caseprof.folder / "new.folded").write_text("main;kept 70\n")
    caseprof("compare", "old.folded", "new.folded", status=None)
    page.open(caseprof.results.path / "compare.html")
    page.on(CASE_NAMES, "click")
    graph = Graph(page)
    assert graph.name_at(2, 0.1) == "gone" and graph.pointed_width == pytest.approx(0.3, abs=0.002)
