"""The steps of action.yml, run as GitHub would, against a stand-in for its command."""

import json
import os
import re
import subprocess

import pytest
import yaml

from support.build import SOURCE_ROOT
from support.driver import PATH
from support.repository import BUILD, Repository

ACTION = yaml.safe_load((SOURCE_ROOT / "action.yml").read_text())
GH = """#!/usr/bin/python3
import json, pathlib, subprocess, sys
store, words = pathlib.Path(sys.argv[0]).with_name("comments.json"), sys.argv[1:]
comments = json.loads(store.read_text())
if "--jq" in words:
    sys.exit(subprocess.run(["jq", words[-1], store]).returncode)
method, address, body = words[3], words[4], pathlib.Path(words[-1].removeprefix("body=@")).read_text()
if method == "POST":
    assert address == "repos/owner/project/issues/7/comments"
    comments.append({"id": len(comments), "body": body})
else:
    comments[int(address.removeprefix("repos/owner/project/issues/comments/"))]["body"] = body
store.write_text(json.dumps(comments))
"""


class Job:
    def __init__(self, caseprof):
        self.caseprof = caseprof
        self.origin = Repository(caseprof.folder / "origin")
        self.base = self.origin.commit("Start")
        self.tools = caseprof.folder / "tools"
        self.tools.mkdir()
        (self.tools / "gh").write_text(GH)
        (self.tools / "gh").chmod(0o755)
        (self.tools / "comments.json").write_text(json.dumps([{"id": 0, "body": "Looks good"}]))

    @property
    def comments(self):
        return [comment["body"] for comment in json.loads((self.tools / "comments.json").read_text())]

    def run(self, checks_out_merge=True, **change):
        """The exit status of the job for a pull request with that change."""
        self.origin.git("checkout", "-B", "topic", self.base)
        topic = self.origin.commit("Change", **change)
        self.origin.git("checkout", "-B", "merge", self.base)
        self.origin.git("merge", "--no-ff", "topic")
        checkout = self.caseprof.folder / topic
        self.origin.git("clone", "--depth=1", "--branch", "merge" if checks_out_merge else "topic",
                        self.origin.path.as_uri(), checkout)
        values = {f"inputs.{name}": spec.get("default") for name, spec in ACTION["inputs"].items()}
        values |= {"inputs.build": BUILD, "inputs.program": "app", "inputs.token": "token",
                   "inputs.options": "--max-time=0\n--threshold=5%\n--fail-on=regression\n",
                   "github.action_repository": "",
                   "github.action_ref": "",
                   "github.event.pull_request.number": "7",
                   "github.event.pull_request.base.sha": self.base,
                   "github.event.pull_request.head.sha": topic}
        output = self.caseprof.folder / "output"
        env = {"PATH": os.pathsep.join([str(self.tools), str(self.caseprof.build.caseprof.parent), PATH]),
               "GITHUB_ACTION_PATH": SOURCE_ROOT, "GITHUB_REPOSITORY": "owner/project",
               "GITHUB_OUTPUT": output,
               "GITHUB_STEP_SUMMARY": self.caseprof.folder / "summary", "RUNNER_TEMP": self.caseprof.folder}
        for step in (step for step in ACTION["runs"]["steps"] if "run" in step):
            output.write_text("")
            given = {name: values[re.fullmatch(r"\$\{\{ (.*) }}", text)[1]] for name,
                     text in step["env"].items()}
            status = subprocess.run([step["shell"], "-e", "-c", step["run"]], cwd=checkout, env=env | given,
                                    stdin=subprocess.DEVNULL).returncode
            if status != 0:
                return step["name"], status
            for line in output.read_text().splitlines():
                name, value = line.split("=", 1)
                values[f"steps.{step['id']}.outputs.{name}"] = value
        return None, 0


@pytest.fixture
def job(caseprof):
    return Job(caseprof)


def test_one_comment_follows_the_pull_request(job):
    assert job.run(turns=1_100_000) == ("Verdict", 1)
    other, own = job.comments
    assert "caseprof: regression" in own and "parse" in own
    assert "parse" in (job.caseprof.folder / "summary").read_text()

    assert job.run(tail="oops") == ("Verdict", 2)
    assert len(job.comments) == 2 and "could not compare" in job.comments[1]

    assert job.run(checks_out_merge=False, turns=1_040_000) == (None, 0)
    other_still, own = job.comments
    # In a single round, a busy machine may keep the new build waiting, which makes that wait a suspect.
    assert other_still == other and ("no regression found" in own or "it waits" in own)
    assert "caseprof: regression" not in own and "could not compare" not in own


def test_a_token_that_cannot_comment_changes_no_verdict(job):
    (job.tools / "gh").write_text("#!/bin/sh\nexit 1\n")
    assert job.run(turns=1_100_000) == ("Verdict", 1)
