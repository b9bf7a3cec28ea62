"""What caseprof does on another user's word: only what that user could."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.driver import Caseprof
from support.results import Results
from support.users import User

OTHER = User.ordinary()
AS_OTHER = ["setpriv", "--reuid", OTHER.uid, "--regid", OTHER.gid, "--clear-groups"]
WRAP = 'wrap = "touch obeyed"\n'


@pytest.fixture
def root(unprivileged):
    """caseprof, run by root in a folder like /tmp, with programs that the other user can run too."""
    if os.geteuid() != 0:
        pytest.skip("needs root, to set up another user's files")
    folder = unprivileged.folder
    os.chown(folder, 0, 0)
    folder.chmod(0o1777)
    (folder / "private").mkdir(mode=0o700)
    driver = Caseprof(unprivileged.build, User.current(), folder)
    yield driver
    driver.close()


def give_away(path):
    os.chown(path, OTHER.uid, OTHER.gid, follow_symlinks=False)
    return path


def write(path, text):
    path.write_text(text)
    return path


def plant_link(path, target):
    path.symlink_to(target)
    return give_away(path)


def their_file(path):
    give_away(write(path, WRAP))


def their_link(path):
    plant_link(path, write(path.with_name("example.toml"), WRAP))


def my_link_to_theirs(path):
    path.symlink_to(give_away(write(path.with_name("example.toml"), WRAP)))


def hard_link(path):
    os.link(write(path.with_name("example.toml"), WRAP), path)


def writable_by_all(path):
    write(path, WRAP).chmod(0o666)


def writable_by_their_group(path):
    write(path, WRAP).chmod(0o664)
    os.chown(path, 0, OTHER.gid)


@pytest.mark.parametrize("plant", [their_file, their_link, my_link_to_theirs, hard_link, writable_by_all,
                                   writable_by_their_group])
def test_settings_that_another_user_could_choose_are_refused_until_named(root, plant):
    plant(settings := root.folder / "caseprof.toml")
    assert f"CASEPROF_CONFIG={settings}" in root.run("-p", "none", "true", status=2).stderr
    root.run("-p", "none", "true", env={"CASEPROF_CONFIG": "/dev/null"})
    assert not (root.folder / "obeyed").exists()
    root.run("-p", "none", "true", env={"CASEPROF_CONFIG": str(settings)})
    assert (root.folder / "obeyed").exists()


def test_the_budgets_of_another_users_checkout_are_never_dropped(root):
    (checkout := root.folder / "checkout").mkdir()
    (checkout / "build").mkdir()
    give_away(write(give_away(checkout) / "caseprof.toml", WRAP))
    assert "belongs to" in root.run("true", cwd=checkout / "build", status=2).stderr
    root.run("true", cwd=checkout / "build", env={"SUDO_UID": str(OTHER.uid)})
    assert (checkout / "build/obeyed").exists()


def test_a_stray_file_in_a_shared_folder_above_stops_nobody(root):
    their_file(root.folder / "caseprof.toml")
    root.run("-p", "none", "true", cwd=root.folder / "private")
    assert not (root.folder / "private/obeyed").exists()


def test_settings_saved_under_a_umask_of_002_are_mine(caseprof):
    write(caseprof.folder / "caseprof.toml", WRAP).chmod(0o664)
    caseprof.run("-p", "none", "true")
    assert (caseprof.folder / "obeyed").exists()


def test_settings_that_are_a_pipe_hang_nothing(caseprof):
    os.mkfifo(caseprof.folder / "caseprof.toml", 0o600)
    assert "not a regular file" in caseprof.run("true", status=2).stderr


def run_section_as_other(root, *options, flags=()):
    return root.run_case(*flags, *AS_OTHER, root.program("sections/plain_c"), *options)


@pytest.mark.parametrize("through_link", [False, True])
def test_a_case_cannot_have_root_write_where_it_may_not(root, through_link):
    (root.folder / "link").symlink_to("private")
    case = run_section_as_other(root, f"output={'link' if through_link else 'private'}/new")
    assert "Permission denied" in case.output
    assert not list((root.folder / "private").iterdir())


def test_a_cases_own_output_is_its_own(root):
    case = run_section_as_other(root, "output=theirs")
    assert Results(root.folder / "theirs").statuses == {"load": "passed"}
    assert (root.folder / "theirs/index.html").exists()
    assert {path.stat().st_uid for path in (root.folder / "theirs").rglob("*")} == {OTHER.uid}
    assert {path.stat().st_uid for path in case.path.rglob("*")} == {0}


@pytest.mark.parametrize("option", ["profile=ftrace", "tracepoint=sched"])
def test_a_case_cannot_have_root_trace(root, option):
    case = run_section_as_other(root, option)
    assert "cannot trace on the word of" in case.output
    assert not list(case.path.rglob("trace.dat"))


@pytest.mark.parametrize("is_theirs", [False, True])
def test_source_is_read_with_the_rights_of_the_programs_author(root, is_theirs):
    write(root.folder / "private/notes.c", "the secret\n" * 5).chmod(0o644)
    program = Path(shutil.copy(root.program("sections/named_source"), root.folder))
    if is_theirs:
        give_away(program)
    case = root.run_case(program)
    assert "main" in case.profile().names
    assert any("the secret" in file.read_text() for file in case.path.glob("*.source.json")) != is_theirs


@pytest.mark.parametrize("tampering", [None, "their link", "their file"])
def test_a_debug_file_is_one_that_the_programs_author_could_use(root, tampering):
    program = Path(shutil.copy(root.program("sections/named_source"), root.folder / "program"))
    debug = root.folder / "program.debug"
    subprocess.run(["objcopy", "--only-keep-debug", program, debug], check=True)
    subprocess.run(["objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", program], check=True)
    if tampering == "their link":
        plant_link(debug, debug.rename(root.folder / "private/program.debug"))
        give_away(program)
    elif tampering == "their file":
        give_away(debug)
    assert ("main" in root.run_case(program).profile().names) == (tampering is None)


@pytest.mark.perf_engine
@pytest.mark.parametrize("process_is_theirs, kind, is_read", [
    (True, "file", True), (False, "file", False), (True, "link", False)])
def test_a_perf_map_is_that_of_the_processs_user(root, process_is_theirs, kind, is_read):
    process = root.start_program(root.program("sections/generated_code"), stdin=subprocess.PIPE,
                                 **(OTHER.popen_options if process_is_theirs else {}))
    names = f"{process.stdout.readline().strip()} 10 named_by_the_map\n"
    perf_map = Path(f"/tmp/perf-{process.pid}.map")
    try:
        if kind == "link":
            plant_link(perf_map, write(root.folder / "private/map", names))
        else:
            give_away(write(perf_map, names))
        recorder = root.start("attach", process.pid)
        assert recorder.stdout.readline().startswith("ready")
        root.finish(process)
        root.finish(recorder)
    finally:
        perf_map.unlink()
    assert ("named_by_the_map" if is_read else "[generated code]") in root.results.case().profile().names


def test_a_planted_result_folder_is_refused(root):
    (folder := root.folder / "caseprof-out").mkdir()
    give_away(folder)
    assert "belongs to" in root.run("true", status=2).stderr
    assert not list(folder.iterdir())


@pytest.mark.parametrize("flags", [["-o", "link"], ["-o", "link/new"], ["--pid-file", "link/pid"]])
def test_a_planted_link_leads_only_where_its_owner_may_write(root, flags):
    plant_link(root.folder / "link", "private")
    assert "a link that belongs to" in root.run(*flags, "true", status=2).stderr
    assert not list((root.folder / "private").iterdir())
    give_away(root.folder / "private")
    root.folder.chmod(0o755)
    root.run(*flags, "true")
    assert list((root.folder / "private").iterdir())


@pytest.mark.parametrize("swap", [
    "mv cases aside && ln -s $1/private cases",
    "for draft in .caseprof-drafts/*/*; do ln -s $1/private/precious $draft/cpu.svg; done"])
def test_the_owner_of_a_result_folder_cannot_redirect_root_during_a_run(root, swap):
    (checkout := root.folder / "checkout").mkdir()
    give_away(checkout)
    (checkout / "out").mkdir()
    give_away(checkout / "out")
    precious = write(root.folder / "private/precious", "precious")
    # The drafts are root's, so the case makes the swap as root and then gives its links away.
    script = f"cd checkout/out && {swap} && find . -type l -exec chown -h {OTHER.uid} {{}} +"
    finished = root.run("-o", "checkout/out", "sh", "-c", script, "sh", root.folder, status=2)
    assert "a link that belongs to" in finished.stderr
    assert (list(precious.parent.iterdir()), precious.read_text()) == ([precious], "precious")


@pytest.mark.parametrize("kind", ["file", "link"])
def test_a_planted_verdict_is_not_taken(root, kind):
    if kind == "file":
        give_away(write(root.folder / "verdict", "passed\n"))
    else:
        plant_link(root.folder / "verdict", write(root.folder / "private/key", "the secret\n"))
    case = root.run_case("--verdict-file", "verdict", "false", status=1)
    assert "belongs to" in case["reason"] and "the secret" not in case["reason"]
