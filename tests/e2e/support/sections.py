"""Runs programs that use the API, directly or under `caseprof run`."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.results import Case

SCENARIOS = "sections/scenarios"


@dataclass
class Outcome:
    stdout: str
    stderr: str
    folder: Path  # holds one folder for each section

    @property
    def said(self):
        """The lines "KEY VALUE" that the program printed."""
        pairs = (line.partition(" ") for line in self.stdout.splitlines())
        return {key: int(value) if value.lstrip("-").isdigit() else value for key, _, value in pairs}

    @property
    def warnings(self):
        return [line for line in self.stderr.splitlines() if line.startswith("caseprof")]

    @property
    def sections(self):
        cases = (Case(record.parent) for record in self.folder.glob("*/case.json"))
        return {case["name"]: case for case in cases}

    @property
    def statuses(self):
        return {name: case["status"] for name, case in self.sections.items()}

    def work(self, section="load"):
        """Which of the programs' working functions the section sampled."""
        return self.sections[section].profile().names & {"before", "inside", "after", "elsewhere"}


class Direct:
    """Runs a program by itself, as the user and in the folder of this driver."""

    def __init__(self, caseprof):
        self.caseprof = caseprof

    def start(self, *arguments, program=SCENARIOS, **options):
        return self.caseprof.start_program(self.caseprof.program(program), *arguments, **options)

    def finish(self, process, status=0):
        finished = self.caseprof.finish(process, status)
        return Outcome(finished.stdout, finished.stderr, self.caseprof.results.path / "cases")

    def __call__(self, *arguments, status=0, **options):
        return self.finish(self.start(*arguments, **options), status)

    def paused(self, *arguments, **options):
        """Starts a scenario, and returns once it waits for `finish` to close its input."""
        process = self.start(*arguments, stdin=subprocess.PIPE, **options)
        assert process.stdout.readline() == "waiting 1\n"
        return process

    def recorders(self):
        """The live recorder processes of this driver's programs, known by the HOME that only those have."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if ((process / "exe").readlink() == self.caseprof.build.caseprof.resolve()
                        and f"HOME={self.caseprof.folder}\0".encode() in (process / "environ").read_bytes()):
                    found.append(int(process.name))
            except OSError:
                continue  # gone, or another user's
        return found


class UnderRun:
    def __init__(self, caseprof):
        self.caseprof = caseprof

    def __call__(self, *arguments, program=SCENARIOS, status=0, flags=(), **options):
        case = self.caseprof.run_case("--framework=command", *flags, "--", self.caseprof.program(program),
                                      *arguments, status=int(status != 0), **options)
        return Outcome(case.output, case.output, case.path / "sections")


@pytest.fixture
def direct(caseprof):
    return Direct(caseprof)


@pytest.fixture
def under_run(caseprof):
    return UnderRun(caseprof)


@pytest.fixture(params=[Direct, UnderRun])
def each_way(request, caseprof):
    return request.param(caseprof)


@pytest.fixture(params=[Direct, UnderRun])
def each_way_and_user(request, each_user):
    return request.param(each_user)
