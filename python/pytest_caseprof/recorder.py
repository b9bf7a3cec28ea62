"""One caseprof process, and the case that it stores."""

import os
import select
import subprocess
import tempfile
import time
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .spawning import Word, spawn
from .stored_cases import stored_cases, utc_now

START_PATIENCE_S = 60
STORE_PATIENCE_S = 600  # naming the stacks of a very large program takes a while
COULD_NOT_DO = 2
RECORDER_VARIABLE = "CASEPROF_INTERNAL_RECORDER"


class CaseprofWarning(UserWarning):
    """A recording leaves out some of the processes that it was given, or lacks its test's final status."""


@dataclass(frozen=True)
class Settings:
    program: str
    folder: Path
    suite: str
    profile: str | None
    wrap: str | None


@dataclass(frozen=True)
class Verdict:
    status: str
    reason: str = ""


def _replace_text(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_text(text, encoding="utf-8", errors="replace")
    draft.replace(path)


def _apart_from_session(env: Mapping[str, str] | None) -> dict[str, str]:
    """Without the variables by which a process joins the recorder of pytest's own session."""
    variables = dict(os.environ if env is None else env)
    if variables.pop(RECORDER_VARIABLE, None):
        libraries = [path for path in variables.pop("LD_PRELOAD", "").split(":")
                     if "/libcaseprof." not in path]
        if any(libraries):
            variables["LD_PRELOAD"] = ":".join(libraries)
    return variables


class Recorder:
    """A failure is kept in `failure`, not raised, so that the test still comes to its own result."""

    def __init__(self, settings: Settings, name: str) -> None:
        self.name = name
        self.failure: str | None = None
        self.returncode: int | None = None  # of a launched server, once it is stored
        self._settings = settings
        self._scratch = tempfile.TemporaryDirectory(prefix="pytest-caseprof-")
        self._verdict_file, self._pid_file, self._errors_file = (
            Path(self._scratch.name, file) for file in ("verdict", "pid", "errors"))
        self._process: subprocess.Popen[bytes] | None = None
        self._case_folder: Path | None = None
        self._stored_verdict: Verdict | None = None
        self._started = utc_now()
        self._is_interrupted = False

    @property
    def messages(self) -> str:
        return self._errors_file.read_text(errors="replace").strip()

    def attach(self, pids: Sequence[int], children: bool) -> bool:
        """Returns once the processes are being sampled, or cannot be."""
        process = self._start("attach", ["--duration=0", f"--no-children={str(not children).lower()}",
                                         *map(str, pids)], stdout=subprocess.PIPE)
        assert process.stdout
        output = select.poll()
        output.register(process.stdout, select.POLLIN)
        if output.poll(START_PATIENCE_S * 1000) and process.stdout.readline().startswith(b"ready"):
            return True
        self._abandon_start(process)
        return False

    def launch(self, command: Sequence[Word], cwd: Word | None, env: Mapping[str, str] | None) -> int | None:
        """Returns the server's own process id, or None if caseprof did not start it."""
        # Whatever caseprof.toml says about test programs, a server runs once and for as long as its test.
        options = ["--framework=command", "--min-time=0", "--timeout=0", "--filter=", "--shard=1/1",
                   "--no-budgets", f"--pid-file={self._pid_file}"]
        if self._settings.wrap is not None:
            options.append(f"--wrap={self._settings.wrap}")
        process = self._start("run", [*options, "--", *command], stdout=subprocess.DEVNULL, cwd=cwd, env=env)
        deadline = time.monotonic() + START_PATIENCE_S
        while True:
            is_last_look = process.poll() is not None or time.monotonic() > deadline
            with suppress(FileNotFoundError, ValueError):
                return int(self._pid_file.read_text())
            if is_last_look:
                self._abandon_start(process)
                return None
            time.sleep(0.002)

    def announce(self, verdict: Verdict) -> None:
        """Sets the status that the case gets when it is stored. Without one, a signal means `interrupted`."""
        self._is_interrupted = verdict.status == "interrupted"
        _replace_text(self._verdict_file, f"{verdict.status}\n{verdict.reason}")

    def interrupt(self) -> None:
        if self._process:
            self._process.terminate()

    def wait(self) -> None:
        """Waits until the case is stored."""
        if not (process := self._process):
            return
        try:
            process.communicate(timeout=STORE_PATIENCE_S)
        except subprocess.TimeoutExpired:
            process.kill()
            process.communicate()
        self._process = None
        # An interrupted case does not replace a finished one.
        is_missing = not self._find_case() and not self._is_interrupted
        if process.returncode < 0 or process.returncode == COULD_NOT_DO or is_missing:
            self.failure = f"caseprof ended with status {process.returncode}. {self.messages}".strip()

    def amend(self, verdict: Verdict) -> None:
        """Has caseprof give another status to the case, once that is stored."""
        # The test may have removed it.
        if not self._case_folder or not self._case_folder.exists() or verdict == self._stored_verdict:
            return
        self.announce(verdict)
        command = subprocess.run([self._settings.program, "verdict", self._case_folder, self._verdict_file],
                                 stdin=subprocess.DEVNULL, capture_output=True, errors="replace",
                                 start_new_session=True)
        if command.returncode == 0:
            self._stored_verdict = verdict
        else:
            warnings.warn(CaseprofWarning(f"{self.name} is not stored as {verdict.status}: {command.stderr}"))

    def close(self, verdict: Verdict) -> None:
        """Gives the test's final status to a case that was stored before that was known."""
        self.interrupt()
        self.wait()
        self.amend(verdict)
        self._scratch.cleanup()

    def _start(self, mode: str, arguments: Sequence[Word], *, stdout: int, cwd: Word | None = None,
               env: Mapping[str, str] | None = None) -> subprocess.Popen[bytes]:
        settings = self._settings
        command = [settings.program, mode, f"--output={settings.folder}", f"--suite={settings.suite}",
                   f"--name={self.name}", f"--verdict-file={self._verdict_file}", "--no-index"]
        if settings.profile is not None:
            command.append(f"--profile={settings.profile}")
        with self._errors_file.open("wb") as errors:
            self._process = spawn([*command, *arguments], cwd=cwd, env=_apart_from_session(env),
                                  stdout=stdout,
                                  stderr=errors)
        return self._process

    def _abandon_start(self, process: subprocess.Popen[bytes]) -> None:
        process.kill()
        process.communicate()
        self._process = None
        self.failure = self.messages or "caseprof did not start to record, and gave no reason."

    def _find_case(self) -> bool:
        for file, case in stored_cases(self._settings.folder, self._settings.suite, self.name):
            if case.get("finished", "") >= self._started:
                self._case_folder = file.parent
                self._stored_verdict = Verdict(case["status"], case.get("reason", ""))
                self.returncode = -case["signal"] if case.get("signal") else case.get("exit_code")
                return True
        return False
