"""A small git repository, whose program's costs each commit can set."""

import hashlib
import subprocess

# Linked statically, which Valgrind starts soonest.
BUILD = "cc -O1 -g -static -o app app.c"
SOURCE = """#include <stdio.h>
#include <stdlib.h>

#define EXECUTE(count) for (long turn = (count); turn != 0; --turn) __asm__ volatile("" : "+r"(turn))

__attribute__((noipa)) void parse(void) {{
  EXECUTE({turns});
}}

__attribute__((noipa)) void reply(void) {{
  for (int block = 0; block < {blocks}; ++block) {{
    void* volatile memory = malloc(8);
    free(memory);
  }}
}}

int main(void) {{
  parse();
  reply();
  return fopen("data/input", "r") == NULL;
}}
{tail}
"""


class Repository:
    def __init__(self, path):
        self.path = path
        self.state = {"turns": 1_000_000, "blocks": 10}
        (path / "data").mkdir(parents=True)
        (path / "data/input").touch()
        self.git("init", "--initial-branch=main")

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return subprocess.run(["git", *identity, *arguments], cwd=self.path, check=True, capture_output=True,
                              text=True, env={"PATH": "/usr/bin:/bin"}).stdout.strip()

    def edit(self, tail="", **costs):
        self.state.update(costs)
        (self.path / "app.c").write_text(SOURCE.format(tail=tail, **self.state))

    def commit(self, subject, **changes):
        self.edit(**changes)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", subject)
        return self.git("rev-parse", "HEAD")

    def snapshot(self):
        """Every file, those of git too."""
        return {path: hashlib.sha1(path.read_bytes()).digest() for path in self.path.rglob("*")
                if path.is_file()}
