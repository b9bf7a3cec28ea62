"""bundle.py WORK OUTPUT packs what scripts/package-portable installed, with the libraries that it needs."""

import json
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path
from typing import Any

GLIBC = (2, 28)
OF_GLIBC = re.compile(r"lib(c|m|dl|rt|pthread)\.so|ld-linux")
COMPILED_IN = {"llvmdev", "nlohmann_json", "tsl_robin_map", "utfcpp"}
FROM_DEBIAN = ["libprotozero-dev", "libtraceevent-dev", "libtracefs-dev", "valgrind"]
TERMS = """caseprof comes with these libraries. Each one's licence is in the folder of its name.

The shared ones are in lib/caseprof, and you may replace any of them there with a build of your own. Only
their search paths and symbol tables were changed. conda-forge's were built from the sources that the recipe
beside the licence names. Debian's come from the source packages of Debian 12: `apt-get source NAME`.

"""


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def require_old_glibc(file: Path) -> None:
    versions = re.findall(r"Name: GLIBC_(\d+)\.(\d+)", output_of("readelf", "--version-info", "-W", file))
    if too_new := {f"{major}.{minor}" for major, minor in versions if (int(major), int(minor)) > GLIBC}:
        sys.exit(f"{file} needs glibc {max(too_new)}. Pin its package to an older build.")


def bundle_libraries(work: Path) -> set[str]:
    """Returns the names of their files."""
    patchelf, prefix = work / "toolchain/bin/patchelf", work / "prefix"

    def needs_of(file: Path) -> set[str]:
        require_old_glibc(file)
        return {name for name in output_of(patchelf, "--print-needed", file).split()
                if not OF_GLIBC.match(name)}

    for library in prefix.glob("lib/**/*.so*"):
        if library.is_file() and not library.is_symlink():
            if needs := needs_of(library):
                sys.exit(f"{library} would bring {needs} into the tested program. Link it with libc alone.")
            output_of(patchelf, "--remove-rpath", library)
    # Unlike a RUNPATH, this precedes the LD_LIBRARY_PATH that is meant for the tests.
    output_of(patchelf, "--force-rpath", "--set-rpath", "$ORIGIN/../lib/caseprof", prefix / "bin/caseprof")
    wanted, files = needs_of(prefix / "bin/caseprof"), set[str]()
    while wanted:
        copy = prefix / "lib/caseprof" / wanted.pop()
        if copy.exists():
            continue
        [source] = [path for part in ("extra", "toolchain")
                    if (path := work / part / "lib" / copy.name).exists()]
        shutil.copy(source, copy)
        output_of("strip", "--strip-unneeded", copy)
        output_of(patchelf, "--force-rpath", "--set-rpath", "$ORIGIN", copy)
        files.add(f"lib/{source.resolve().name}")
        wanted |= needs_of(copy)
    return files


def bundle_licences(work: Path, files: set[str]) -> None:
    folder = work / "prefix/share/doc/caseprof/licences"
    lines = []
    for record in sorted(work.glob("toolchain/conda-meta/*.json")):
        package = json.loads(record.read_text())
        if package["name"] in COMPILED_IN or files & set(package["files"]):
            about = Path(package["extracted_package_dir"], "info")
            own = folder / package["name"]
            shutil.copytree(about / "licenses" if (about / "licenses").is_dir() else
                            work / "toolchain/share/licenses/gcc-libs", own)
            shutil.copy(next(about.glob("recipe/[mr]e[tc]*.yaml")), own / "recipe.yaml")
            lines.append(f"{package['name']} {package['version']}, from conda-forge: {package['license']}\n")
    for name in FROM_DEBIAN:
        (folder / name).mkdir()
        shutil.copy(work / "debian/usr/share/doc" / name / "copyright", folder / name)
        lines.append(f"{name}, from Debian\n")
    for name in "GPL-2", "GPL-3", "LGPL-2.1", "LGPL-3":  # to which the others only refer
        shutil.copy(Path("/usr/share/common-licenses", name), folder)
    (folder / "README").write_text(TERMS + "".join(lines))


def copy_python_packages(folder: Path) -> None:
    for name in "caseprof", "pytest_caseprof":
        shutil.copytree(Path("python", name), folder / name, ignore=shutil.ignore_patterns("__pycache__"))


def write_wheel(work: Path, project: dict[str, Any], output: Path) -> None:
    name, tree = f"caseprof-{project['version']}", work / "wheel"
    shutil.rmtree(tree, ignore_errors=True)
    data = shutil.copytree(work / "prefix", tree / f"{name}.data/data")
    (data / "lib/libcaseprof.so").write_text("INPUT(libcaseprof.so.1)\n")  # a wheel holds no links
    copy_python_packages(tree)
    about = tree / f"{name}.dist-info"
    about.mkdir()
    shutil.copy("LICENSE", about)
    (about / "METADATA").write_text(
        f"Metadata-Version: 2.1\nName: caseprof\nVersion: {project['version']}\n"
        "Summary: A profiler for tests and benchmarks\n"
        "License: MIT, and for the bundled libraries share/doc/caseprof/licences\n"
        f"Requires-Python: {project['requires-python']}\n")
    (about / "WHEEL").write_text("Wheel-Version: 1.0\nGenerator: caseprof\nRoot-Is-Purelib: false\n"
                                 f"Tag: py3-none-manylinux_{GLIBC[0]}_{GLIBC[1]}_{platform.machine()}\n")
    (about / "entry_points.txt").write_text(
        f"[pytest11]\ncaseprof = {project['entry-points']['pytest11']['caseprof']}\n")
    output_of(sys.executable, "-m", "wheel", "pack", "--dest-dir", output, tree)


def write_archive(work: Path, version: str, output: Path) -> None:
    copy_python_packages(work / "prefix/lib/caseprof/python")
    name = f"caseprof-{version}-linux-{platform.machine()}"
    with tarfile.open(output / f"{name}.tar.gz", "w:gz", compresslevel=6) as archive:
        archive.add(work / "prefix", name, filter=owned_by_root)


def owned_by_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = "root"
    return entry


def main() -> None:
    work, output = map(Path, sys.argv[1:])
    output.mkdir(exist_ok=True)
    project = tomllib.loads(Path("python/pyproject.toml").read_text())["project"]
    bundle_licences(work, bundle_libraries(work))
    write_wheel(work, project, output)
    write_archive(work, project["version"], output)


if __name__ == "__main__":
    main()
