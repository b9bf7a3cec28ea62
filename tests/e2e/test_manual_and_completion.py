"""The installed manual page and completion scripts, in man and in the shells themselves."""

import pty
import re
import shlex

import pytest

from support.package import run

# What is typed before the tab key, and the words that it leads to.
COMPLETIONS = {
    "comp": "compare",
    "run --min": "run --min-time",
    "top --cal": "top --callers",
    "run --cal": "run --cal",
    "run --engine t": "run --engine timer",
    "run --engine=t": "run --engine=timer",
    "run --heap-exact -j 2 --framework doc": "run --heap-exact -j 2 --framework doctest",
    "run --engine=timer --tracepoint a:b --clock c": "run --engine=timer --tracepoint a:b --clock cpu",
    "run -p cpu,he": "run -p cpu,heap",
    "run --timeout only": "run --timeout only",
    "run -o only": "run -o only_file",
    "run --strict only": "run --strict only_file",
    "compare old new --thres": "compare old new --threshold",
}
# Those are the tested program's options.
AFTER_THE_PROGRAM = {"run program --min": "run program --min", "run -- --min": "run -- --min"}


@pytest.fixture
def options_by_command(caseprof):
    commands = re.findall(r"^  (\w+)  ", caseprof("--help").stdout, re.MULTILINE)
    assert "run" in commands
    option = re.compile(r"^  (?:-., |    )(--[a-z-]+)", re.MULTILINE)
    return {command: option.findall(caseprof(command, "--help").stdout) for command in commands}


def test_manual_page(prefix, options_by_command):
    shown = run("man", "--warnings=w", "caseprof", MANPATH=str(prefix / "share/man"),
                MANWIDTH="100", LANG="C.UTF-8")
    assert shown.stderr == ""
    paragraph = re.compile(r"^ {7}(?:-., )?(--[a-z-]+).*?^ +\(for (.*?)\)$", re.MULTILINE | re.DOTALL)
    owners = dict(paragraph.findall(shown.stdout.split("\nOPTIONS\n")[1]))
    assert "--min-time" in owners
    for command, options in options_by_command.items():
        assert f"\n       caseprof {command}" in shown.stdout
        assert options == [option for option in owners if command in owners[option].split(", ")]
    assert "a profiler for tests" in run("lexgrog", prefix / "share/man/man1/caseprof.1.gz").stdout


def complete_by_typing(caseprof, shell, set_up, lines):
    (caseprof.folder / "only_file").touch()
    (caseprof.folder / "set-up").write_text(f'{set_up}\ncaseprof() {{ echo "$*" >>typed; }}\n')
    keyboard, terminal = pty.openpty()
    with open(keyboard, "wb", buffering=0) as keys, open(terminal, "rb") as stdin:
        for line in "source ./set-up", *(f"caseprof {line}\t" for line in lines), "exit":
            keys.write(f"{line}\n".encode())
        process = caseprof.start_program(*shell, stdin=stdin, env={"TERM": "dumb"})
        caseprof.finish(process)
    typed = (caseprof.folder / "typed").read_text().splitlines()
    return dict(zip(lines, (line.rstrip("=,") for line in typed), strict=True))


def test_bash(prefix, caseprof):
    set_up = "source " + shlex.quote(str(prefix / "share/bash-completion/completions/caseprof"))
    expected = COMPLETIONS | AFTER_THE_PROGRAM
    assert complete_by_typing(caseprof, ["bash", "--norc", "-i"], set_up, expected) == expected


def test_zsh(prefix, caseprof):
    folder = shlex.quote(str(prefix / "share/zsh/site-functions"))
    set_up = f"fpath+=({folder}); autoload compinit; compinit -u -D"
    expected = COMPLETIONS | AFTER_THE_PROGRAM
    assert complete_by_typing(caseprof, ["zsh", "-f", "-i"], set_up, expected) == expected


def test_fish(prefix, caseprof):
    (caseprof.folder / "only_file").touch()
    script = 'source $argv[1]; for line in $argv[2..]; echo (complete -C "caseprof $line" | cut -f1); end'
    installed = prefix / "share/fish/vendor_completions.d/caseprof.fish"
    offers = caseprof.finish(
        caseprof.start_program("fish", "--no-config", "-c", script, installed, *COMPLETIONS))
    assert offers.stderr == ""
    for (line, completed), offered in zip(COMPLETIONS.items(), offers.stdout.splitlines(), strict=True):
        assert offered.split()[:1] == ([] if completed == line else completed.split()[-1:]), line


def test_unknown_shell(caseprof):
    assert "must be one of bash, zsh, fish" in caseprof("--completion", "csh", status=2).stderr
