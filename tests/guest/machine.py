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

# For each CPU: QEMU's options, with the first serial port as the console, and the kernel's.
X86_64 = (["qemu-system-x86_64", "-serial", "chardev:console", "-serial", "chardev:jobs"],
          "console=ttyS0 port=ttyS1")
AARCH64 = (["qemu-system-aarch64", "-M", "virt", "-cpu", "max,pauth-impdef=on,sve=off,sme=off", "-serial",
            "chardev:console", "-device", "pci-serial,chardev=jobs"], "console=ttyAMA0 port=ttyS0")


def readelf(*arguments):
    return subprocess.run(["readelf", "--wide", *arguments], check=True, capture_output=True,
                          text=True).stdout


def cpu_of(build):
    return AARCH64 if "AArch64" in readelf("--file-header", build.caseprof) else X86_64


def libraries_of(programs, roots):
    """By the paths that they have in the guest."""
    found, unread = {}, list(programs)
    while unread:
        text = readelf("--dynamic", "--segments", unread.pop())
        for name in re.findall(r"(?:Shared library: \[|interpreter: )(\S+)\]", text):
            place = name.lstrip("/") if "/" in name else f"lib/{name}"
            if place not in found and not name.startswith("libcaseprof"):
                found[place] = next(path for root in roots for folder in ("lib", "usr/lib")
                                    for path in root.glob(f"{folder}/*-linux-gnu/{Path(name).name}"))
                unread.append(found[place])
    return found


def make_initramfs(build, programs, packages, folder):
    """`packages` holds busybox and Python for the guest's CPU, and for another CPU the libraries too."""
    root = folder / "root"
    shutil.copytree(packages / "usr/lib/python3.11", root / "usr/lib/python3.11",
                    ignore_dangling_symlinks=True)
    files = {"bin/busybox": packages / "bin/busybox", "usr/bin/python3": packages / "usr/bin/python3"}
    built = [build.caseprof, *filter(Path.is_file, build.path.glob("lib/**/*.so*")),
             *map(build.program, programs)]
    files.update({Path("build") / path.relative_to(build.path): path for path in built})
    files.update(libraries_of(files.values(), [packages, Path("/")]))
    files["init"] = Path(__file__).with_name("init")
    for name, source in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, root / name)
    for name in "build/lib/caseprof/before-libasan.so", "dev", "etc", "proc", "sys", "tmp":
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
    def __init__(self, cpu, kernel, initramfs, folder):
        command, kernel_options = cpu
        self._folder = folder
        self._console = folder / "console.log"
        # Emulated, with a clock that counts instructions, so that a busy host moves no answer.
        # With that clock, QEMU 7.2 hangs while starting a second CPU.
        self._qemu = subprocess.Popen(
            [*command, "-accel", "tcg", "-icount", "shift=2,sleep=off", "-m", "1G",
             "-nodefaults", "-nic", "none", "-display", "none", "-no-reboot",
             "-chardev", f"file,id=console,path={self._console}", "-chardev", "stdio,id=jobs",
             "-kernel", kernel, "-initrd", initramfs, "-append", f"{kernel_options} quiet panic=-1"],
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
