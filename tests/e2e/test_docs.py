"""The manual against the product."""

import re

from support.build import SOURCE_ROOT

PAGES = [SOURCE_ROOT / "README.md", SOURCE_ROOT / "examples/README.md", *(SOURCE_ROOT / "docs").glob("*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    links = [(page, *link) for page in PAGES
             for link in re.findall(r"\]\((?!https?:)([\w./-]*)#?([\w-]*)\)", page.read_text())]
    targets = [(page.name, page.parent / path if path else page, anchor) for page, path, anchor in links]
    assert len(targets) > 50
    assert not [(name, target.name, anchor) for name, target, anchor in targets
                if not target.exists() or anchor and anchor not in anchors(target)]


def test_troubleshooting_is_headed_by_real_messages():
    source = "".join(file.read_text() for file in (SOURCE_ROOT / "src").rglob("*.?pp"))
    messages = re.sub(r'"\s+"', "", source)
    headings = re.findall(r"^### `(.*)`", (SOURCE_ROOT / "docs/troubleshooting.md").read_text(), re.MULTILINE)
    assert headings and not [heading for heading in headings if heading not in messages]


def test_every_option_is_documented(caseprof):
    commands = re.findall(r"^  (\w+) ", caseprof("--help").stdout, re.MULTILINE)
    options = {option for command in commands
               for option in re.findall(r"^ +(?:-\w, )?(--[\w-]+)", caseprof(command, "--help").stdout,
                                        re.MULTILINE)}
    assert len(options) > 30
    assert options <= set(re.findall(r"--[\w-]+", (SOURCE_ROOT / "docs/options.md").read_text()))
