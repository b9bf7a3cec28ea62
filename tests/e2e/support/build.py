"""The files of a build folder."""

import re
import shutil
from pathlib import Path

SOURCE_ROOT = Path(__file__).resolve().parents[3]


class Build:
    def __init__(self, path):
        self.path = path

    @property
    def caseprof(self):
        return self.file("bin/caseprof")

    @property
    def is_sanitized(self):
        return bool(re.search(r"^CASEPROF_SANITIZE:STRING=.", self.file("CMakeCache.txt").read_text(), re.M))

    def program(self, name):
        """A known-answer program, such as "sampler/split"."""
        return self.file(f"tests/programs/{name}")

    def file(self, relative):
        path = self.path / relative
        assert path.exists(), f"{path} is not built; run scripts/test, or pass --build=DIR"
        return path


class PublicBuild(Build):
    """Copies of a build's files that every user can read, since the checkout may be in a private folder."""

    def __init__(self, original, path):
        super().__init__(path)
        self._original = original
        if (original.path / "lib").is_dir():
            self._copy(Path("lib"))
            self.file("bin/caseprof")  # which the library starts as its recorder

    def file(self, relative):
        if not (self.path / relative).exists():
            self._original.file(relative)
            self._copy(Path(relative).parent)  # with the libraries and debug files beside it
        return self.path / relative

    def _copy(self, folder):
        shutil.copytree(self._original.path / folder, self.path / folder, dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns("CMakeFiles"))
        for path in self.path.rglob("*"):
            path.chmod(0o755)
