import pytest

from support.results import Results


@pytest.mark.parametrize("sources, expected", [
    ((), 999),
    (("file",), 300),
    (("variable",), 400),
    (("file", "variable"), 400),
    (("file", "variable", "flag"), 500),
])
@pytest.mark.perf_engine
def test_a_flag_beats_a_variable_which_beats_the_file(caseprof, sources, expected):
    if "file" in sources:
        (caseprof.folder / "caseprof.toml").write_text("frequency = 300\n")
    env = {"CASEPROF_FREQUENCY": "400"} if "variable" in sources else {}
    flag = ["--frequency", 500] if "flag" in sources else []
    case = caseprof.run_case(*flag, caseprof.program("sampler/split"), 20, env=env)
    assert case.summary()["sampling"]["frequency_hz"] == pytest.approx(expected, abs=1)


def test_each_option_is_resolved_on_its_own(caseprof):
    (caseprof.folder / "caseprof.toml").write_text('output = "from file"\nfrequency = 300\n')
    caseprof.run("sleep", 60, env={"CASEPROF_TIMEOUT": "50ms"}, status=1)
    assert Results(caseprof.folder / "from file").case()["status"] == "timeout"


@pytest.mark.parametrize("source", ["file", "variable"])
def test_names_with_a_dash(caseprof, source):
    if source == "file":
        (caseprof.folder / "caseprof.toml").write_text('min-time = "200ms"\n')
    caseprof.run("true", env={"CASEPROF_MIN_TIME": "200ms"} if source == "variable" else {})
    assert caseprof.results.run["options"]["min-time"] == "200ms"


@pytest.mark.perf_engine
def test_a_file_saved_on_windows_reads_like_any_other(caseprof):
    (caseprof.folder / "caseprof.toml").write_bytes(b"\xef\xbb\xbf# rate\r\nfrequency = 300\r\n")
    case = caseprof.run_case(caseprof.program("sampler/split"), 20)
    assert case.summary()["sampling"]["frequency_hz"] == pytest.approx(300, abs=1)


@pytest.mark.parametrize("content, cause", [
    ("frequncy = 300\n", "frequncy"),
    ('timeout = "soon"\n', "soon"),
    ("timeout = 5s\n", "caseprof.toml"),
])
def test_a_bad_file_is_refused_with_the_cause(caseprof, content, cause):
    (caseprof.folder / "caseprof.toml").write_text(content)
    finished = caseprof.run("touch", "ran", status=2)
    assert cause in finished.stderr and "caseprof.toml" in finished.stderr
    assert not (caseprof.folder / "ran").exists()


def test_a_bad_variable_is_refused_by_name(caseprof):
    assert "CASEPROF_TIMEOUT" in caseprof.run("true", env={"CASEPROF_TIMEOUT": "soon"}, status=2).stderr


@pytest.mark.parametrize("flag, value", [("--timeout", "5"), ("--timeout", "-1s"), ("--frequency", "0"),
                                         ("--jobs", "many"), ("--profile", "gpu"), ("--filter", "(")])
def test_a_bad_flag_is_refused_by_name(caseprof, flag, value):
    assert flag.removeprefix("--") in caseprof.run(f"{flag}={value}", "true", status=2).stderr


def test_options_after_the_command_belong_to_the_command(caseprof):
    assert caseprof.run_case("echo", "--timeout", "soon", "-o", "x").output == "--timeout soon -o x\n"
