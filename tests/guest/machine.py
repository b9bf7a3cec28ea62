"""A QEMU guest without disk or network, which runs shell scripts and hands back what they wrote."""

import base64
import os
import re
import select
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from support.driver import Finished
from support.results import Results

PATIENCE_S = 180  # only ever reached by a hang
PROGRAMS = "/build/tests/programs"


def make_initramfs(build, programs, folder):
    root = folder / "root"
    files = {"init": Path(__file__).with_name("init"), "bin/busybox": shutil.which("busybox")}
    built = [build.caseprof, *build.path.glob("lib/**/*.so*"), *map(build.program, programs)]
    files.update({Path("build") / path.relative_to(build.path): path for path in built})
    needed = subprocess.run(["ldd", *built], check=True, capture_output=True, text=True).stdout
    for library in set(re.findall(r"(/\S+) \(0x", needed)):
        if not Path(library).is_relative_to(build.path):
            files[library.lstrip("/")] = library
    for name, source in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, root / name)
    for name in "dev", "etc", "proc", "sys", "tmp":
        (root / name).mkdir()
    (root / "etc/passwd").write_text("root:x:0:0::/tmp:/bin/sh\nuser:x:1000:1000::/tmp:/bin/sh\n")
    (root / "etc/group").write_text("root:x:0:\nuser:x:1000:\n")
    paths = sorted(root.rglob("*"))
    for path in paths:
        path.chmod(0o1777 if path == root / "tmp" else 0o755)
    archive = folder / "initramfs.cpio"
    subprocess.run(["cpio", "--create", "--quiet", "--format=newc", "--owner=0:0", "-O", archive], check=True,
                   cwd=root, text=True, input="".join(f"{path.relative_to(root)}\n" for path in paths))
    return archive


@dataclass
class Job(Finished):
    folder: Path  # a copy of the one in which the script ran

    @property
    def results(self):
        return Results(self.folder / "caseprof-out")


class Machine:
    def __init__(self, kernel, initramfs, folder):
        self._folder = folder
        self._console = folder / "console.log"
        # Emulated, with a clock that counts instructions, so that a busy host moves no answer.
        # With that clock, QEMU 7.2 hangs while starting a second CPU.
        self._qemu = subprocess.Popen(
            ["qemu-system-x86_64", "-accel", "tcg", "-icount", "shift=2,sleep=off", "-m", "1G",
             "-nodefaults", "-nic", "none", "-display", "none", "-no-reboot",
             "-serial", f"file:{self._console}", "-serial", "stdio",
             "-kernel", kernel, "-initrd", initramfs, "-append", "console=ttyS0 quiet panic=-1"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)

    def wait_for_boot(self):
        assert self._read_line() == b"ready\n"

    def run(self, script, user="user", status=0):
        """Runs a script under `sh -e` in an empty folder, and checks its exit status."""
        self._qemu.stdin.write(b"%s %s\n" % (user.encode(), base64.b64encode(script.encode())))
        copy = Path(tempfile.mkdtemp(prefix="job-", dir=self._folder))
        subprocess.run(["tar", "-xzpm", "--no-same-owner", "-C", copy], check=True,
                       input=base64.b64decode(self._read_line()))
        job = Job(int((copy / "status").read_text()), (copy / "stdout").read_text(errors="replace"),
                  (copy / "stderr").read_text(errors="replace"), copy / "folder")
        assert job.status == status, f"exit status {job.status}\n{job.stdout}\n{job.stderr}"
        return job

    def restrict(self, paranoid, ptrace_scope):
        self.run(f"sysctl -w kernel.perf_event_paranoid={paranoid} kernel.yama.ptrace_scope={ptrace_scope}",
                 user="root")

    def close(self):
        self._qemu.kill()
        self._qemu.wait()

    def _read_line(self):
        line = bytearray()
        while not line.endswith(b"\n"):
            answers = select.select([self._qemu.stdout], [], [], PATIENCE_S)[0]
            part = os.read(self._qemu.stdout.fileno(), 1 << 16) if answers else b""
            if not part:
                self.close()  # a late answer would be taken for the next script's
                raise AssertionError("the guest is silent\n" + self._console.read_text(errors="replace"))
            line += part
        return line
