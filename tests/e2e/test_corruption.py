"""Damaged executables and debug files cost names, and a program's stray writes cost only its own profile."""

import os
import random
import re
import struct
import subprocess

import pytest

from support.stress import RUNS, seeds

# The loader and the program need none of these to run.
EXPENDABLE = re.compile(r"\.(debug_.*|symtab|strtab|shstrtab|gnu_debuglink|eh_frame.*|note\.gnu\.build-id)")


def expendable_parts(image):
    """Offset and size of the section table, of its description in the ELF header, and of those sections."""
    table, = struct.unpack_from("Q", image, 0x28)
    entry_size, count, names_index = struct.unpack_from("HHH", image, 0x3a)
    headers = [struct.unpack_from("IIQQQQ", image, table + index * entry_size) for index in range(count)]
    names = image[headers[names_index][4]:]
    parts = [(0x28, 8), (0x3a, 6), *[(table, count * entry_size)] * 3]
    for name, kind, _, _, offset, size in headers:
        is_in_file = kind != 8 and size > 0
        if is_in_file and EXPENDABLE.fullmatch(names[name:].partition(b"\0")[0].decode()):
            parts.append((offset, size))
    return parts


def loaded_size(image):
    table, = struct.unpack_from("Q", image, 0x20)
    entry_size, count = struct.unpack_from("HH", image, 0x36)
    segments = (struct.unpack_from("IIQQQQ", image, table + index * entry_size) for index in range(count))
    return max(segment[2] + segment[5] for segment in segments)


def damaged(image, seed, must_run):
    chance = random.Random(seed)
    if seed % 6 == 0:
        return image[:chance.randrange(loaded_size(image) if must_run else 0, len(image))]
    result = bytearray(image)
    for offset, size in chance.sample(expendable_parts(image), chance.randint(1, 3)):
        for _ in range(chance.choice([1, 4, 32])):
            at = offset + chance.randrange(size)
            length = min(chance.choice([1, 1, 4, 8]), offset + size - at)
            fillings = [bytes(length), b"\xff" * length, chance.randbytes(length)]
            result[at:at + length] = chance.choice(fillings)
    return result


def objcopy(caseprof, *arguments):
    subprocess.run(["objcopy", *arguments], cwd=caseprof.folder, check=True)


def run_all(caseprof, names):
    """One case runs them all, and the profile still has the allocations of each."""
    script = 'for name; do "./$name"; done'
    case = caseprof.run_case("-p", "cpu,heap", "--frequency=10000", "sh", "-ec", script, "sh", *names)
    blocks = case.profile("heap", "alloc_space").where(lambda sample: sample.value == 12345)
    assert len(blocks.label("pid")) == len(names)
    return blocks


def put_program(path, image):
    path.write_bytes(image)
    path.chmod(0o755)


def with_own_build_id(image, seed):
    """Or else only the first of the files would be read."""
    note = image.index(struct.pack("III4s", 4, 20, 3, b"GNU")) + 16
    return image[:note] + random.Random(seed).randbytes(20) + image[note + 20:]


def batches(usual):
    """In a long run each batch is one run of caseprof."""
    return [range(start * usual, (start + 1) * usual) for start in range(max(1, RUNS // 10))]


@pytest.mark.parametrize("program", ["brief", "brief-clang", "brief-compressed"])
def test_a_damaged_executable(caseprof, program):
    image = caseprof.program(f"stress/{program}").read_bytes()
    for batch in batches(30):
        for seed in batch:
            program_image = damaged(with_own_build_id(image, seed), seed, must_run=True)
            put_program(caseprof.folder / f"app{seed}", program_image)
        names = run_all(caseprof, [f"app{seed}" for seed in batch]).names
        assert "main" in names and any(name.startswith("app") for name in names)


def test_a_damaged_debug_file(caseprof):
    objcopy(caseprof, "--only-keep-debug", caseprof.program("stress/brief"), "app.debug")
    objcopy(caseprof, "--strip-all", "--add-gnu-debuglink=app.debug", caseprof.program("stress/brief"), "app")
    image, debug_image = ((caseprof.folder / name).read_bytes() for name in ("app", "app.debug"))
    for batch in batches(30):
        for seed in batch:
            os.mkdir(caseprof.folder / str(seed))
            put_program(caseprof.folder / f"{seed}/app", with_own_build_id(image, seed))
            debug_file = caseprof.folder / f"{seed}/app.debug"
            debug_file.write_bytes(damaged(with_own_build_id(debug_image, seed), seed, must_run=False))
        names = run_all(caseprof, [f"{seed}/app" for seed in batch]).names
        assert "main" in names and any(name.startswith("app+0x") for name in names)


def scribble(caseprof, first_seed, count, *flags):
    case = caseprof.run_case("-p", "cpu,heap,calls,latency", "--engine=timer", "--timeout=50s", *flags,
                             caseprof.program("stress/scribbler"), first_seed, count)
    assert "ended with status" not in case.output
    return case


def test_a_program_that_wipes_parts_of_the_shared_memory_is_named(caseprof):
    case = scribble(caseprof, 0, 2)
    for profiler in ("heap", "calls", "latency"):
        named = set(re.findall(r"(\w+:\d) wrote over", " ".join(case.summary(profiler)["warnings"])))
        assert named >= {"states:1", "ring:1", "spanmode:0", "spanmode:1", "callmode:0", "callmode:1",
                         "code:0", "code:1", "trees:1", "owners:0", "lane:1"}


def test_a_program_that_scribbles_on_the_shared_memory(caseprof):
    for seed in seeds(3):
        case = scribble(caseprof, 2 + seed, 1, f"--heap-exact={['false', 'true'][seed % 2]}")
        assert case.profile("calls", "calls").self_value("descend") > 0
