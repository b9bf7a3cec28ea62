"""tidy.py BUILD FILE... runs clang-tidy on the translation units that hold these files.

Parsing library headers is most of the cost, so it checks the build's unity units, several at a time.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CLANG_TIDY = "clang-tidy-22"  # the first that does not match its checks against system headers
HEADER_SUFFIXES = (".h", ".hpp")
FAMILIES = {"src": 2, "tests/unit": 1}  # with how many units each becomes


@dataclass(frozen=True)
class Unit:
    file: Path
    target: str
    sources: frozenset[Path]
    entry: dict[str, str]  # of compile_commands.json


def read_units(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        is_unity = file.parent.name == "Unity"
        sources = re.findall(r'#include "(.*)"', file.read_text()) if is_unity else [file]
        target = re.findall(r"CMakeFiles/([^/]+)\.dir/", entry["command"])[0]
        units.append(Unit(file, target, frozenset(Path(source).resolve() for source in sources), entry))
    return units


def choose(units: list[Unit], files: set[Path]) -> list[Unit]:
    """Each source once, however many targets build it. A header stands for the sources beside it."""
    header_folders = {file.parent for file in files if file.suffix in HEADER_SUFFIXES}
    unchecked = files | {source for unit in units for source in unit.sources
                         if source.parent in header_folders}
    chosen = []
    for unit in sorted(units, key=lambda unit: -len(unit.sources)):
        if unit.sources & unchecked:
            chosen.append(unit)
            unchecked -= unit.sources
    return chosen


def family_of(unit: Unit) -> str | None:
    """Units of one family can be parsed as one: they differ only in include folders and macros."""
    if unit.file.parent.name != "Unity" or re.search("-fno-exceptions|UNWIND_AARCH64", unit.entry["command"]):
        return None
    source = next(iter(unit.sources))
    return next((name for name in FAMILIES if source.is_relative_to(Path(name).resolve())), None)


def merged(units: list[Unit], file: Path) -> Unit:
    file.write_text("".join(f'#include "{unit.file}"\n' for unit in units))
    flags = [flag for unit in units
             for flag in re.findall(r" (-D\S+|-I\S+|-isystem \S+|-std=\S+)", unit.entry["command"])]
    command = " ".join(["c++", *dict.fromkeys(flags), "-c", shlex.quote(str(file))])
    return Unit(file, "", frozenset().union(*(unit.sources for unit in units)),
                {"directory": str(file.parent), "file": str(file), "command": command})


def merge_families(units: list[Unit], folder: Path) -> list[Unit]:
    """The largest come first."""
    result = []
    for name, count in FAMILIES.items():
        members = [unit for unit in units if family_of(unit) == name]
        result += [merged(members[part::count], folder / f"{Path(name).name}_{part}.cpp")
                   for part in range(min(count, len(members)))]
    return result + [unit for unit in units if not family_of(unit)]


def check(unit: Unit, database: Path) -> bool:
    result = subprocess.run(
        [CLANG_TIDY, "--quiet", "--config-file=.clang-tidy", f"-p={database}",
         # The compiler reports warnings; GCC's flags and clang's opinions of them differ.
         "--extra-arg=-w", str(unit.file)],
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        print(result.stdout, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    units = choose(read_units(build), {Path(file).resolve() for file in sys.argv[2:]})
    if not units:
        return 0
    # Generates the headers that the units include, and compiles nothing.
    subprocess.run(["ninja", "--quiet", "-C", build,
                    *{f"cmake_object_order_depends_target_{unit.target}" for unit in units}], check=True)
    database = build / "tidy"
    database.mkdir(exist_ok=True)
    units = merge_families(units, database)
    (database / "compile_commands.json").write_text(json.dumps([unit.entry for unit in units]))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda unit: check(unit, database), units))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
