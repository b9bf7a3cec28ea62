"""A reader of result folders."""

import json
import re
from pathlib import Path

from support.pprof import Profile


class Case:
    """One case folder. `case["status"]` reads case.json."""

    def __init__(self, path):
        self.path = path
        self.record = json.loads((path / "case.json").read_text())

    def __getitem__(self, key):
        return self.record[key]

    def __repr__(self):
        return f"Case({self.record})"

    @property
    def output(self):
        return (self.path / "output.log").read_text(errors="replace")

    @property
    def cpu_ns(self):
        return self["user_ns"] + self["system_ns"]

    def profile(self, profiler="cpu", metric=None):
        return Profile(self.path / f"{profiler}.pb.gz", metric)

    def summary(self, profiler="cpu"):
        """What case.json says about one profile."""
        [found] = [entry for entry in self["profiles"] if entry["profiler"] == profiler]
        return found

    def notices(self, profiler=None, code=None):
        """Those of the case itself, or of one profile."""
        part = self.summary(profiler) if profiler else self
        return [notice for notice in part["notices"] if code in (None, notice["code"])]


class Results:
    """A result folder, read afresh on every access."""

    def __init__(self, path):
        self.path = Path(path)
        self.index = self.path / "index.html"

    @property
    def run(self):
        return json.loads((self.path / "run.json").read_text())

    @property
    def listing(self):
        """What index.html has to show before a case is opened, without the viewer's own text."""
        return json.loads(re.search(r'id="report">([^<]*)</script>', self.index.read_text())[1])

    @property
    def listed(self):
        """The same, as one text."""
        return json.dumps(self.listing, ensure_ascii=False)

    @property
    def cases(self):
        return [Case(record.parent) for record in sorted(self.path.glob("cases/*/case.json"))]

    @property
    def latest(self):
        """The cases of the run that started last."""
        started = max(case["run"]["started"] for case in self.cases)
        return [case for case in self.cases if case["run"]["started"] == started]

    @property
    def statuses(self):
        return {case["name"]: case["status"] for case in self.cases}

    def case(self, name=None, among=None):
        """The one case of that name, or the only case of all."""
        found = [case for case in among or self.cases if name in (None, case["name"])]
        assert len(found) == 1, f"wanted one case {name or ''}, found {self.statuses}"
        return found[0]
