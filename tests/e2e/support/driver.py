"""Runs caseprof as a user would."""

import os
import subprocess
import time
from dataclasses import dataclass

from support.results import Results

PATIENCE_S = 60  # only ever reached by a hang
# scripts/test-newest puts its own CMake first.
PATH = os.pathsep.join(filter(None, [os.environ.get("CASEPROF_TEST_PATH"), os.defpath]))


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.005)


@dataclass
class Finished:
    status: int
    stdout: str
    stderr: str


class Caseprof:
    """The built command, run by one user in an empty folder, untouched by the caller's settings."""

    def __init__(self, build, user, folder, denies_perf=False):
        self.build = build
        self.user = user
        self.folder = folder
        self.results = Results(folder / "caseprof-out")
        self._launcher = [build.program("behaviour/deny"), "perf_event_open"] if denies_perf else []
        self._started = []

    @property
    def engine(self):
        """The CPU engine that caseprof should choose."""
        return "timer" if self._launcher or self.user.perf_refusal() else "perf"

    def program(self, name):
        """A known-answer program, such as "sampler/split", at a path that this user can read."""
        return self.build.program(name)

    def start(self, *arguments, wrapper=(), **options):
        """Starts `WRAPPER caseprof ARGUMENTS` in a session of its own, and returns the Popen."""
        return self.start_program(*wrapper, self.build.caseprof, *arguments, **options)

    def start_program(self, *command, env=None, **popen_options):
        """Likewise, for any command."""
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE,
                   "cwd": self.folder, **self.user.popen_options, **popen_options}
        environment = {"PATH": PATH, "HOME": str(self.folder), "LANG": "C.UTF-8", **(env or {})}
        process = subprocess.Popen([str(word) for word in (*self._launcher, *command)],
                                   env=environment, start_new_session=True, encoding="utf-8",
                                   errors="replace", **options)
        self._started.append(process)
        return process

    def finish(self, process, status=0):
        """Waits for a started command, and checks its exit status unless `status` is None."""
        stdout, stderr = process.communicate(timeout=PATIENCE_S)
        assert status in (None, process.returncode), f"exit status {process.returncode}\n{stdout}\n{stderr}"
        return Finished(process.returncode, stdout, stderr)

    def __call__(self, *arguments, status=0, **options):
        return self.finish(self.start(*arguments, **options), status)

    def run(self, *arguments, **options):
        return self("run", *arguments, **options)

    def run_case(self, *arguments, **options):
        """Runs a command that is one case, and returns that case."""
        self.run(*arguments, **options)
        return self.results.case(among=self.results.latest)

    def close(self):
        """Ends what a failed test left running; gently first, so that caseprof ends its cases."""
        for process in self._started:
            process.terminate()
            try:
                process.wait(timeout=5)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
