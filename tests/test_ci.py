"""The action and the CI guide's jobs. Installing needs a network, so those steps are only linted."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support import ROOT, needs_posix, write_tree
from tests.support.repos import java

pytestmark = needs_posix

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
WORKFLOW, GITLAB = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/guide/ci.md").read_text(), re.DOTALL)
PROGRAMS = Path(sys.executable).parent
# As `gh api` does, for the comments in one file.
GH = f"""#!{sys.executable}
import json, os, pathlib, subprocess, sys
words, store = sys.argv[2:], pathlib.Path(os.environ["COMMENTS"])
if "--jq" in words:
    sys.exit(subprocess.run(["jq", words[words.index("--jq") + 1], store]).returncode)
if os.environ["GH_TOKEN"] == "read-only":
    sys.exit("HTTP 403")
_, method, address, _, field, _ = words
comments, body = json.loads(store.read_text()), pathlib.Path(field.removeprefix("body=@")).read_text()
if (method, address) == ("POST", "repos/o/r/issues/7/comments"):
    comments.append({{"id": len(comments), "user": {{"login": "github-actions[bot]"}}, "body": body}})
else:
    assert method == "PATCH"
    comments[int(address.removeprefix("repos/o/r/issues/comments/"))]["body"] = body
store.write_text(json.dumps(comments))
"""
TREE = "my $(tree)"


@pytest.fixture
def pull_request(repo):
    repo.git("update-ref", "refs/remotes/origin/main", repo.commit("Start", {f"{TREE}/A.java": java("A", [1, 2])}))
    repo.commit("Wait", {f"{TREE}/A.java": java("A", [1, 2]).replace("return 1", "notify(); return 1")})
    return repo


@pytest.fixture
def step(pull_request, tmp_path):
    """Runs a step of the action as GitHub does."""
    (tmp_path / "faultrank").mkdir()
    (tmp_path / "faultrank/bin").symlink_to(PROGRAMS)
    (write_tree(tmp_path / "bin", {"gh": GH}) / "gh").chmod(0o755)
    runner = {
        "PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_REPOSITORY": "o/r",
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
        "COMMENTS": str(tmp_path / "comments"),
    }

    def run(name, base="main", token="any", **inputs):
        found = next(each for each in ACTION["runs"]["steps"] if each.get("name") == name)
        inputs = {key: each["default"] for key, each in ACTION["inputs"].items()} | {"path": TREE} | inputs
        known = {f"inputs.{key}": value for key, value in inputs.items()}
        known |= {"github.token": token, "github.event.pull_request.number": "7"}
        own = {key: re.sub(r"\$\{\{ (\S+) }}", lambda at: known[at[1]], value) for key, value in found["env"].items()}
        return shell(found["run"], pull_request.path, runner | own | {"GITHUB_BASE_REF": base})

    return run


def shell(script, folder, variables):
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_action_reviews_a_pull_request_and_gives_a_push_no_findings(step, tmp_path):
    def results():
        return json.loads((tmp_path / "faultrank.sarif").read_text())["runs"][0]["results"]

    step("Review", base="", sarif="true")
    assert results() == []
    assert (tmp_path / "faultrank-cache/cache.sqlite").exists()
    (tmp_path / "a b.info").write_text("SF:A.java\nDA:2,1\nend_of_record\n")
    step("Review", sarif="true", coverage=f"{tmp_path / 'a b.info'}\n")
    assert [each["ruleId"] for each in results()] == ["construct-added"]
    assert re.search("A.a0.*100% covered", (tmp_path / "summary").read_text())


@pytest.mark.skipif(not shutil.which("jq"), reason="the stand-in for gh needs jq")
def test_the_action_keeps_one_comment_and_edits_no_other(step, tmp_path):
    marker = f"<!-- faultrank {TREE} -->"
    others = [
        {"id": 0, "user": {"login": "someone"}, "body": f"{marker} copied"},
        {"id": 1, "user": {"login": "github-actions[bot]"}, "body": "Another workflow's"},
    ]
    (tmp_path / "comments").write_text(json.dumps(others))
    for review in ("first", "second"):
        (tmp_path / "faultrank.md").write_text(review)
        assert step("Comment") == ""
    *kept, ours = json.loads((tmp_path / "comments").read_text())
    assert (kept, ours["body"]) == (others, f"{marker}\n\nsecond")
    assert step("Comment", token="read-only").startswith("::warning::")


def test_the_gitlab_job(pull_request):
    job = yaml.safe_load(GITLAB)["faultrank"]
    variables = {
        "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}",
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": "",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": pull_request.git("rev-parse", "HEAD~"),
    }
    assert "A.a0" in shell("\n".join(job["script"]), pull_request.path, variables)
    assert "a wait or signal was added" in (pull_request.path / job["artifacts"]["paths"][0]).read_text()


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_accepts_the_workflow_and_the_action(repo):
    """It reads only a local action's inputs, so the steps are given to it as a job too."""
    steps = {
        "on": {"workflow_call": {"inputs": {name: {"type": "string"} for name in ACTION["inputs"]}}},
        "jobs": {"steps": {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}},
    }
    files = {
        "action.yml": (ROOT / "action.yml").read_text(),
        ".github/workflows/guide.yml": WORKFLOW.replace("OWNER/faultrank@REF", "./"),
        ".github/workflows/steps.yml": yaml.safe_dump(steps),
    }
    done = subprocess.run(["actionlint"], cwd=write_tree(repo.path, files), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
