import pytest

from support.checks import MS, UNSAMPLED, about_ms, assert_whole


def assert_split(profile):
    measured = {name: profile.inclusive("main", name) for name in ("sixty", "thirty", "ten")}
    points = {name: 100 * value / sum(measured.values()) for name, value in measured.items()}
    assert points == pytest.approx({"sixty": 60, "thirty": 30, "ten": 10}, abs=3)


def kernel_samples(samples):
    return samples.where(lambda sample: sample.frames[-1].module == "[kernel]")


@pytest.mark.perf_engine
def test_a_known_split_is_measured_within_three_points(each_user):
    profile = each_user.run_case(each_user.program("sampler/split"), 600).profile()
    assert_split(profile)
    assert profile.inclusive("main") == about_ms(600)
    assert ("cpu", "nanoseconds") in profile.metrics


@pytest.mark.parametrize("frequency", [250, 2000])
@pytest.mark.perf_engine
def test_frequency_changes_the_samples_and_not_the_time(caseprof, frequency):
    case = caseprof.run_case("--frequency", frequency, caseprof.program("sampler/split"), 200)
    sampling = case.summary()["sampling"]
    assert sampling["samples"] + sampling["lost_samples"] == pytest.approx(frequency * 0.2, rel=0.3)
    assert case.profile().total == about_ms(200)


@pytest.mark.perf_engine
def test_threads_forks_and_execs_are_followed(each_user):
    case = each_user.run_case(each_user.program("sampler/family"), each_user.program("sampler/split"), 100)
    ids = {name: int(number) for name, number in map(str.split, case.output.splitlines())}
    profile = case.profile()

    for name in "left", "right":
        thread = profile.through("in_thread").where(lambda sample: sample.labels["thread"] == name)
        assert thread.total == about_ms(100)
        assert (thread.label("pid"), thread.label("tid")) == ({ids["parent"]}, {ids[name]})

    for function, ms, pid, process in [("in_child", 100, ids["child"], "family"),
                                       ("before_exec", 100, ids["parent"], "family"),
                                       ("sixty", 60, ids["parent"], "split")]:
        samples = profile.through(function)
        assert_whole(samples, "main", function)
        assert samples.total == about_ms(ms)
        assert (samples.label("pid"), samples.label("process")) == ({pid}, {process})


def test_a_library_loaded_where_another_was_gets_its_own_names(each_user):
    alpha, bravo = (each_user.program(f"symbols/{twin}_plugin.so") for twin in ("alpha", "bravo"))
    case = each_user.run_case(each_user.program("symbols/host"), "load", alpha, "first", 60, "unload", "-",
                              "load", bravo, "second", 60)
    first_address, second_address = case.output.split()
    assert first_address == second_address, "the loader did not reuse the address"
    profile = case.profile()
    for caller, work in ("first", "alpha_work"), ("second", "bravo_work"):
        assert_whole(profile.through(work), "main", caller, "plugin_run", work)
        assert profile.inclusive(work) == about_ms(60)


def test_root_sees_kernel_frames_under_the_calling_function(privileged):
    profile = privileged.run_case(privileged.program("sampler/system_calls")).profile()
    in_kernel = kernel_samples(profile.through("in_kernel"))
    assert_whole(in_kernel, "main", "in_kernel")
    assert in_kernel.total == about_ms(150)
    assert any("sys_getrandom" in name for name in in_kernel.names)


@pytest.mark.perf_engine
def test_kernel_time_that_an_ordinary_user_cannot_sample_is_unsampled(unprivileged):
    if not unprivileged.user.perf_refusal(kernel=True):
        pytest.skip("this machine lets an ordinary user sample the kernel")
    case = unprivileged.run_case(unprivileged.program("sampler/system_calls"))
    profile = case.profile()
    assert not kernel_samples(profile)
    assert profile.inclusive("main", "in_user_code") == about_ms(150)
    assert profile.inclusive(UNSAMPLED) > 100 * MS
    assert profile.total == pytest.approx(int(case.output), rel=0.05)


@pytest.mark.parametrize("limit_kib", [64, 0])
def test_rings_fit_the_lock_limit(lone_user, limit_kib):
    case = lone_user.run_case(lone_user.program("sampler/split"), 200,
                              wrapper=["prlimit", f"--memlock={limit_kib * 1024}"])
    assert_whole(case.profile().through("sixty"), "main", "sixty")
    # Small rings overflow on a busy machine, but every sample is then accounted for.
    sampling = case.summary()["sampling"]
    assert sampling["samples"] + sampling["lost_samples"] == pytest.approx(200, rel=0.3)
    assert case.profile().total == about_ms(200)


def test_stacks_get_past_pages_that_were_never_touched(each_user):
    profile = each_user.run_case(each_user.program("sampler/hollow")).profile()
    assert profile.inclusive("main", "with_array", "work") > profile.inclusive("work") / 2


def test_the_kernels_copying_of_our_events_is_not_the_programs_cost(privileged):
    profile = privileged.run_case("--frequency=10000", privileged.program("sampler/short_threads")).profile()
    # It is told apart once 50 of the 2,000 threads have ended.
    assert profile.inclusive("[caseprof]") > 3 * profile.inclusive("perf_event_init_task")
