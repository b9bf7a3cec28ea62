import re
import shutil
from xml.etree import ElementTree

import pytest


def box(name):
    group = f"//*[@id='boxes']/*[starts-with(*[local-name()='title'], '{name} (')]"
    return f"xpath={group}/*[local-name()='rect']"


def width(page, name):
    return page.on(box(name), "boundingBox")["width"]


@pytest.fixture
def split(caseprof):
    return caseprof.run_case(caseprof.program("sampler/split"), 200)


def test_the_flame_graph_is_drawn_to_scale_and_zooms(split, page, tmp_path):
    profile = split.profile()
    page.open(shutil.copy(split.path / "cpu.svg", tmp_path / "alone.svg"))
    unzoomed = width(page, "thirty")
    assert unzoomed / width(page, "main") == pytest.approx(
        profile.inclusive("thirty") / profile.inclusive("main"), abs=0.002)

    page.on(box("thirty"), "hover")
    shown = re.match(r"([\d.]+) ms", page.on("#hovered-value", "textContent"))
    assert float(shown[1]) == pytest.approx(profile.inclusive("thirty") / 1e6, rel=0.01)

    page.on(box("thirty"), "click")
    assert width(page, "thirty") == pytest.approx(width(page, "main"), abs=2)  # hovering adds an outline
    assert page.on(box("sixty"), "count") == 0

    page.on("#reset", "click")
    assert width(page, "thirty") == pytest.approx(unzoomed, abs=2)


def test_search_marks_and_totals_the_matches(split, page):
    page.open(split.path / "cpu.svg")
    page.on("#search", "fill", "^(thirty|ten)$")
    marked = page.on("#boxes .match title", "allTextContents")
    assert {title.split()[0] for title in marked} == {"thirty", "ten"}
    profile = split.profile()
    percent = float(re.search(r"([\d.]+)%", page.on("#matched", "textContent"))[1])
    assert percent == pytest.approx(100 * (profile.share("thirty") + profile.share("ten")), abs=0.06)

    page.on("#search", "fill", "operator[")
    assert page.on("#boxes .match", "count") == 0


def test_the_flame_graph_needs_no_script(split):
    drawing = ElementTree.parse(split.path / "cpu.svg")
    assert {"main", "sixty", "thirty", "ten"} <= {text.text for text in drawing.iterfind(".//{*}text")}


def test_the_index_leads_to_the_flame_graph_wherever_the_folder_is_moved(caseprof, split, page):
    moved = caseprof.results.path.rename(caseprof.folder / "moved #1 100%")
    page.open(moved / "index.html")
    row = page.on(".cases tbody", "innerText")
    assert "passed" in row and "sixty" in row
    page.on(".cases .name a", "click")
    page.on("[data-tab=files]", "click")
    page.on("a.file:text-is('cpu.svg')", "click")
    assert width(page, "sixty") > width(page, "thirty")


def test_markup_in_a_name_stays_text(caseprof, page):
    name = "<img src=x onerror=alert(1)> &amp; ]]> größe"
    case = caseprof.run_case(shutil.copy(caseprof.program("sampler/split"), caseprof.folder / name), 30)
    assert name in case["name"]
    page.open(caseprof.results.index)
    assert name in page.on(".cases .name a", "innerText")
    page.open(case.path / "cpu.svg")
    assert name in page.on(".heading", "textContent")


def test_long_names_are_whole_once_the_script_has_unpacked_them(caseprof, page):
    names = [f"sort{number}<{', '.join(['std::vector<std::string>'] * 10)}>(int)" for number in range(50)]
    (caseprof.folder / "long.folded").write_text("".join(f"main;{name} 1\n" for name in names))
    caseprof("convert", "long.folded", "-o", "long.svg")
    assert "std::string" not in (caseprof.folder / "long.svg").read_text()
    page.open(caseprof.folder / "long.svg")
    page.on("#search", "fill", "sort49")
    assert page.on("#boxes .match title", "textContent").startswith(names[49])
