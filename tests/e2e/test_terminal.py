import contextlib
import os
import pty
import re
import subprocess
import termios

import pytest

COLOUR = re.compile(r"\x1b\[[\d;]*m")
PROGRESS = "[0/1]"


def run_on_terminal(caseprof, *arguments, env):
    controller, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    process = caseprof.start("run", *arguments, env=env, stdout=terminal, stderr=terminal)
    os.close(terminal)
    shown = b""
    with open(controller, "rb", buffering=0) as screen, contextlib.suppress(OSError):  # EIO is the end
        while chunk := screen.read(4096):
            shown += chunk
    caseprof.finish(process)
    return shown.decode()


def test_a_pipe_gets_plain_lines_that_end_with_the_page(caseprof):
    finished = caseprof.run(caseprof.program("sampler/split"), 300, env={"TERM": "xterm"})
    assert not re.search("[\x1b\r]", finished.stdout + finished.stderr)
    lines = finished.stdout.splitlines()
    assert re.fullmatch(r"passed +[\d.]+ m?s +.*split.* \d\d(\.\d)?% sixty", lines[0])
    assert (caseprof.folder / lines[-1].removeprefix("Open ")).samefile(caseprof.results.index)


@pytest.mark.parametrize("env", [{}, {"NO_COLOR": ""}], ids=["unset", "empty"])
def test_a_terminal_gets_colour_and_progress(caseprof, env):
    shown = run_on_terminal(caseprof, "true", env={"TERM": "xterm", **env})
    assert COLOUR.search(shown)
    assert shown.index(PROGRESS) < shown.index("passed")


@pytest.mark.parametrize("env", [{"TERM": "xterm", "NO_COLOR": "1"}, {"TERM": "dumb"}], ids=str)
def test_colour_can_be_turned_off(caseprof, env):
    shown = run_on_terminal(caseprof, "true", env=env)
    assert "passed" in shown
    assert not COLOUR.search(shown)


def test_a_failure_shows_the_end_of_its_output_and_a_command_that_repeats_it(caseprof):
    finished = caseprof.run("sh", "-c", "seq 1001 1500; echo \"it's over\" >&2; exit 3", status=1)
    assert "1500" in finished.stdout and "| 1002" not in finished.stdout
    rerun = subprocess.run(re.search("Rerun: (.*)", finished.stdout)[1], shell=True, capture_output=True,
                           text=True, cwd=caseprof.folder)
    assert (rerun.returncode, rerun.stderr) == (3, "it's over\n")
    assert caseprof.results.case().output == rerun.stdout + rerun.stderr


def test_a_closed_pipe_does_not_lose_the_result(caseprof):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        caseprof.run(caseprof.program("sampler/split"), 30, stdout=pipe)
    assert caseprof.results.case()["status"] == "passed"
    assert caseprof.results.index.exists()


@pytest.mark.perf_engine
def test_rows_line_up_in_a_pipe(caseprof):
    names = ["a", "b" * 20, "c" * 60]
    finished = caseprof.run("--frequency", 10000, "-k", "Named", caseprof.program("frameworks/tests"),
                            env={"CASE_NAMES": "\n".join(names)})
    rows = [line for line in finished.stdout.splitlines() if line.startswith("passed")]
    columns = [row.index("%") for row in rows if "%" in row]
    assert len(columns) > 1 and len(set(columns)) == 1
