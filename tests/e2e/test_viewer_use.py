"""The pages as a new user meets them: search, own code, keys, finding the way back, and a narrow window."""

import json
import re
import subprocess
from contextlib import closing, contextmanager

import pytest

from support.browser_graph import Graph, percent_in
from support.driver import Caseprof
from support.users import User

CASE_NAMES = ".cases .name a"
FUNCTIONS = ".functions td.wide code"
ALLOCATOR = "allocate_one_more_block_than_the_run_before()"
LISTED = "search::(anonymous namespace)::already_listed(std::array<long, 2ul> const&)"
LOOKUP = "Table::lookup(std::string const&) const"
TEMPLATE = "void sort_rows<Row>(std::vector<Row>&)"
NAMES = [LISTED, LOOKUP, TEMPLATE, "churn(long)", "churn(int)", "Row::operator*()", "Row::operator[](int)",
         "[futex]"]


def change(case, **fields):
    (case.path / "case.json").write_text(json.dumps(case.record | fields))


@pytest.fixture(scope="module")
def shop(build, tmp_path_factory):
    """Pages that no test changes: of a run, of a comparison, and of one profile."""
    with closing(Caseprof(build, User.current(), tmp_path_factory.mktemp("use"))) as caseprof:
        program, results = caseprof.program("page/shop"), caseprof.results
        caseprof.run("--suite=a", "--name=shop", "-p", "cpu,wall", program)
        caseprof.run("--suite=a", "--name=repeated", "-p", "cpu,wall", "--repeat=2", "true")
        caseprof.run("--suite=a", "--name=once", "-p", "cpu,wall", "true")
        caseprof.run("--suite=z", "--name=broken", "false", status=1)
        change(results.case("shop"), wall_ns=700_000_000)
        change(results.case("repeated"), runs=100, wall_ns=60_000_000)
        change(results.case("once"), wall_ns=9_000_000)
        for case, name in [(results.case("once"), LISTED), (results.case("repeated"), "churn(long) [futex]")]:
            change(case, profiles=[each | {"hottest_function": name} for each in case["profiles"]])
        caseprof("report")

        (caseprof.folder / "names.folded").write_text("".join(f"main;{name} 10\n" for name in NAMES))
        for extension in ("html", "svg"):
            caseprof("convert", "names.folded", "-o", f"names.{extension}")

        for side in ("old", "new"):
            caseprof.run("-o", side, "--name=grows", "-p", "heap", "--heap-exact", "--repeat=2", program,
                         "tally")
        caseprof("compare", "-o", "counts", "old", "new", status=None)
        (caseprof.folder / "old.folded").write_text("main;kept 700\nmain;kept;std::sort(int*) 100\n")
        (caseprof.folder / "new.folded").write_text(
            f"main;kept 700\nmain;kept;std::sort(int*) 900\nmain;{ALLOCATOR} 300\n")
        caseprof("compare", "-o", "files", "old.folded", "new.folded", status=None)
        yield caseprof


def open_shop(page, shop, state=""):
    page.open(shop.results.index, f"#case=cases/{shop.results.case('shop').path.name}{state}")
    page.on(".flame", "waitFor")


def open_compared(page, shop, folder):
    page.open(shop.folder / folder / "compare.html")
    page.on(f"{CASE_NAMES} >> nth=0", "click")


def focused(page, selector):
    return page.call("evaluate", f"document.activeElement.matches({json.dumps(selector)})")


def whole_names(page):
    page.texts(FUNCTIONS)
    return page.call("evaluate", f"[...document.querySelectorAll('{FUNCTIONS}')].map((code) => code.title)")


def heading_becomes(page, name):
    page.on(f"h1:has-text('{name}')", "waitFor")


SEARCHES = {
    "search::already_listed": [LISTED],
    "already_lis…": [LISTED],
    LISTED: [LISTED],
    "churn(long)": ["churn(long)"],
    "churn(": ["churn(long)", "churn(int)"],
    "[futex]": ["[futex]"],
    "[sleep]": [],
    "Table::lookup [futex]": [LOOKUP],
    "sort_rows<Row>": [TEMPLATE],
    "operator*": ["Row::operator*()"],
    "operator[]": ["Row::operator[](int)"],
    "^(lookup|sort_rows)$": [LOOKUP, TEMPLATE],
    "Row": ["Row::operator*()", "Row::operator[](int)"],
    "long": [],
    "(long)": [],
    "str.ng": [],
    "vector<Row>": [],
}


def test_the_page_and_the_svg_find_a_name_as_it_is_printed(shop, page):
    page.open(shop.folder / "names.html", "#fold=none")
    for query, expected in SEARCHES.items():
        page.on("[name=search]", "fill", query)
        assert sorted(whole_names(page)) == sorted(expected), query
    page.open(shop.folder / "names.svg")
    for query, expected in SEARCHES.items():
        page.on("#search", "fill", query)
        titles = page.on("#boxes .match title", "allTextContents")
        assert sorted(title.rpartition(" (")[0] for title in titles) == sorted(expected), query


def test_the_index_finds_a_function_as_it_is_printed(shop, page):
    page.open(shop.results.index)
    assert page.text("tbody:has-text('once') .hottest code") == "search::already_listed"
    for query, name in [("search::already_listed", "once"), ("churn(long)", "repeated"),
                        ("[futex]", "repeated"), ("array", None)]:
        page.on("[name=filter]", "fill", query)
        assert set(page.texts(CASE_NAMES)) - {"shop"} == {name} - {None}


def test_a_new_search_outranks_a_choice(shop, page):
    page.open(shop.results.index, "#tab=cpu&fn=main&view=callers")
    page.on("[name=search]", "fill", "churn(int)")
    assert page.text(".runners h3") == "1 case seen running churn(int)"

    page.open(shop.folder / "names.html")
    graph = Graph(page)
    graph.click(*graph.find("churn(int)", row=2))
    page.on("[name=search]", "fill", "lookup")
    graph.find(LOOKUP, row=2)

    page.open(shop.folder / "names.svg")
    page.on("#boxes g:has(title:text('churn(int)')) rect", "click")
    page.on("#search", "fill", "lookup")
    assert page.on("#boxes .match", "count") == 1
    page.press("Escape")
    assert page.on("#boxes .match", "count") == 0


def test_own_code_comes_first_and_libraries_are_one_step_away(shop, page):
    profile = shop.results.case("shop").profile()
    open_shop(page, shop, "&tab=cpu")
    assert not any("printf" in name for name in whole_names(page))
    printing = profile.through("churn(long)").where(lambda sample: "printf" in str(sample.stack))
    own_cost = printing.total / profile.total
    assert own_cost > 0.1
    assert percent_in(page.text(".functions tbody:has-text('churn(long)')")) >= 100 * own_cost - 0.06
    assert "std::snprintf(" in page.text(".hot-lines")
    total = page.text(".legend .total")
    page.on("[name=search]", "fill", "printf")
    page.on("button:has-text('more found')", "click")
    assert "printf" in whole_names(page)[0] and page.text(".legend .total") == total


def test_a_line_that_waits_is_the_first_hot_line(shop, page):
    profile = shop.results.case("shop").profile("wall")
    open_shop(page, shop, "&tab=wall")
    line = page.text(".hot-lines tbody tr:has-text('usleep(600') >> nth=0")
    assert re.search(r"nap\S* \[\w+]", line)
    shares = [percent_in(row) for row in page.texts(".hot-lines tbody tr")]
    assert shares == sorted(shares, reverse=True)
    assert percent_in(line) == pytest.approx(100 * profile.share("nap()"), abs=5)


def test_caseprofs_own_frames_are_no_hot_line(caseprof, page):
    (caseprof.folder / "tally").write_text("|" * 100_000)
    case = caseprof.run_case("-p", "cpu,heap", "--heap-exact", caseprof.program("page/shop"), "tally")
    for folding, frame in [("libraries", "[caseprof]"), ("none", "caseprof::")]:
        page.open(caseprof.results.index, f"#case=cases/{case.path.name}&tab=cpu&fold={folding}")
        assert any(frame in name for name in whole_names(page))
        assert "/src/probe/" not in page.on(".source", "innerHTML")


def test_escape_ends_a_filter(shop, page):
    page.open(shop.results.index)
    everything = page.texts(CASE_NAMES)
    for keys in (["Escape"], ["Enter", "Escape"]):
        page.press("/", "r", "e", "p")
        assert page.texts(CASE_NAMES) == ["repeated"]
        page.press(*keys)
        assert page.texts(CASE_NAMES) == everything and "filter" not in page.call("url")
        assert focused(page, "main *")


def test_failures_come_first_and_times_are_of_one_run(shop, page):
    page.open(shop.results.index)
    assert page.texts(CASE_NAMES) == ["broken", "once", "repeated", "shop"]
    page.on("th button:text-is('Wall')", "click")
    assert focused(page, "th button")
    assert [name for name in page.texts(CASE_NAMES) if name != "broken"] == ["shop", "once", "repeated"]
    assert page.text(".cases tbody:has-text('repeated') [data-title=Wall]") == "600 µs"


def test_moving_among_cases_keeps_the_filter_the_order_and_the_tab(shop, page):
    page.open(shop.results.index, "#status=passed&sort=Wall")
    page.on(f"{CASE_NAMES}:text-is('shop')", "click")
    page.on("[data-tab=files]", "click")
    for key, name in [("]", "once"), ("]", "repeated"), ("[", "once")]:
        page.press(key)
        heading_becomes(page, name)
        assert page.text("[aria-current]") == "files" and focused(page, "main *")
    page.press("u")
    page.on(".cases", "waitFor")
    assert page.texts(CASE_NAMES) == ["shop", "once", "repeated"]
    assert page.text(":focus") == "once"

    page.on("[data-tab=wall]", "click")
    page.on(".runners a:text-is('shop')", "click")
    heading_becomes(page, "shop")
    page.press("u")
    page.on(".runners", "waitFor")
    assert page.text("[aria-current]") == "Whole suite: wall" and "sort=Wall" in page.call("url")


def test_the_keyboard_reaches_a_hot_line_and_keeps_its_place(shop, page):
    open_shop(page, shop, "&tab=cpu&fold=none")
    assert len(page.texts(FUNCTIONS)) > 10
    page.press("f", "Tab")
    assert focused(page, ".hot-lines tr:first-child button")
    page.press("g", "h", "ArrowDown")
    assert focused(page, ".hot-lines tr:nth-child(2) button")
    page.press("Enter")
    assert page.text(".source h3").startswith("Lines of") and focused(page, ".source *")
    page.press("Enter")
    assert focused(page, ".hot-lines button")
    page.press("g", "c")
    assert focused(page, ".flame")


def test_a_round_opens_as_a_view(shop, page):
    page.open(shop.folder / "old/index.html")
    page.on(CASE_NAMES, "click")
    page.on("[data-tab=rounds]", "click")
    page.on(f"{CASE_NAMES}:text-is('Round 1')", "click")
    heading_becomes(page, "Round 1")
    page.call("reload")
    page.on("[name=search]", "fill", "allocate_one")
    assert ": 128 B (" in page.text(".matched")
    page.press("Enter", "[")
    heading_becomes(page, "Round 0")
    assert ": 64 B (" in page.text(".matched")
    page.press("u")
    page.on("[aria-current][data-tab=rounds]", "waitFor")


def test_a_comparison_counts_in_whole_numbers_and_says_what_did_not_change(shop, page):
    open_compared(page, shop, "counts")
    page.on(".tabs a:has-text('Allocations')", "click")
    assert re.search(r"Per run \d+ → \d+\s", page.text(".outcome"))
    assert re.fullmatch(r"\+\d+", page.texts(".changes [data-title='Self added']")[0])
    page.on(".tabs a:has-text('Bytes live at the end')", "click")
    assert page.text(".empty:visible") in ("This metric did not change.", "No function's cost changed.")


def test_a_comparisons_table_follows_the_folding(shop, page):
    open_compared(page, shop, "files")
    assert whole_names(page)[:2] == ["kept", ALLOCATOR] and "std::sort(int*)" not in whole_names(page)
    page.press("l")
    assert whole_names(page)[:2] == ["std::sort(int*)", ALLOCATOR]


def test_the_index_says_where_the_time_goes(shop, page):
    page.open(shop.results.index, "#sort=Wall")
    assert re.search(r"nap\S* \[\w+]\s+waiting, 1 case", page.text(".overview"))
    page.on(".overview a >> nth=0", "click")
    heading_becomes(page, "shop")
    assert "sort=Wall" in page.call("url")


def test_the_source_of_a_waiting_line_is_kept_among_many_busier_ones(caseprof):
    """Each of the steps above the wait costs as much as it does, with its callees."""
    steps = "".join(f"void step{n}(void) {{ step{n + 1}(); }}\n" for n in reversed(range(80)))
    (caseprof.folder / "deep.c").write_text("#include <unistd.h>\nvoid step80(void) { usleep(50000); }\n"
                                            + "\n" * 5 + steps + "int main(void) { step0(); }\n")
    subprocess.run(["gcc", "-g", "deep.c"], cwd=caseprof.folder, check=True)
    case = caseprof.run_case("-p", "wall", "./a.out")
    assert "usleep(50000)" in (case.path / "wall.source.json").read_text()


@contextmanager
def window_of(page, width):
    page.call("setViewportSize", {"width": width, "height": 800})
    try:
        yield
    finally:
        page.call("setViewportSize", {"width": 1280, "height": 800})


def cut_names(page):
    """Those that end beyond their cell or the window."""
    assert page.texts("td code")
    return page.call("evaluate", """[...document.querySelectorAll("td code:not(.line)")].filter((code) =>
        code.getBoundingClientRect().right > 1 + Math.min(innerWidth,
            code.closest("button, td").getBoundingClientRect().right,
            code.closest("td").getBoundingClientRect().right)).map((code) => code.textContent)""")


@pytest.mark.parametrize("width", [480, 1280])
def test_names_are_whole_in_a_narrow_window_and_beside_a_badge(shop, page, width):
    with window_of(page, width):
        page.open(shop.results.index)
        assert cut_names(page) == []
        open_shop(page, shop, "&tab=cpu")
        assert cut_names(page) == []
        open_compared(page, shop, "files")
        assert page.text(".changes tbody:has-text('allocate_one') .fate") == "new"
        assert cut_names(page) == []
        assert page.call("evaluate", "document.documentElement.scrollWidth <= innerWidth")
