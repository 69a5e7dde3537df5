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
from tools.action_review import coverage_reports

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


BEFORE = """class A {
    final java.util.concurrent.locks.Lock lock = new java.util.concurrent.locks.ReentrantLock();
    int size;

    void take(int n) {
        size -= n;
    }
}
"""
# Line 6 takes a lock that the early return never releases.
AFTER = BEFORE.replace("size -= n;", "lock.lock(); if (n > size) return; size -= n; lock.unlock();")


@pytest.fixture
def pull_request(repo):
    repo.git("update-ref", "refs/remotes/origin/main", repo.commit("Start", {f"{TREE}/A.java": BEFORE}))
    repo.commit("Lock", {f"{TREE}/A.java": AFTER})
    return repo


def merge_into_newer_base(repo):
    """Checks out the merge with a base that has put ten lines above the change. Returns the request's own head."""
    head = repo.git("rev-parse", "HEAD")
    repo.git("checkout", "--detach", "origin/main")
    newer = repo.commit("Add a licence", {f"{TREE}/A.java": "// licence\n" * 10 + BEFORE})
    repo.git("update-ref", "refs/remotes/origin/main", newer)
    repo.git("merge", "--no-edit", head)
    return head


@pytest.fixture
def step(pull_request, tmp_path):
    """Runs a step of the action as GitHub does."""
    (write_tree(tmp_path / "bin", {"gh": GH}) / "gh").chmod(0o755)
    runner = {
        "PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_REPOSITORY": "o/r",
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
        "GITHUB_OUTPUT": str(tmp_path / "output"),
        "COMMENTS": str(tmp_path / "comments"),
    }

    def run(name, base="main", token="any", head="", queue="", code=0, **inputs):
        found = next(each for each in ACTION["runs"]["steps"] if each.get("name") == name)
        inputs = {key: each["default"] for key, each in ACTION["inputs"].items()} | {"path": TREE} | inputs
        known = {f"inputs.{key.replace('_', '-')}": value for key, value in inputs.items()} | {
            "github.token": token,
            "github.event.pull_request.number": "7",
            "github.event.pull_request.head.sha": head,
            "github.event.merge_group.base_sha": queue,
            "runner.temp": str(tmp_path),
            "steps.install.outputs.python": sys.executable,
        }
        given = found.get("env", {}).items()
        own = {key: re.sub(r"\$\{\{ (\S+) }}", lambda at: known[at[1]], value) for key, value in given}
        return shell(found["run"], pull_request.path, runner | own | {"GITHUB_BASE_REF": base}, code)

    return run


def shell(script, folder, variables, code=0):
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return done.stdout


def sarif_lines(folder):
    results = json.loads((folder / "faultrank.sarif").read_text())["runs"][0]["results"]
    return {each["locations"][0]["physicalLocation"]["region"]["startLine"] for each in results}


def test_a_push_fills_the_cache_and_has_no_findings(step, tmp_path):
    step("Review", base="", sarif="true")
    assert sarif_lines(tmp_path) == set()
    assert (tmp_path / "faultrank-cache/cache.sqlite").exists()


def test_a_pull_request_is_reviewed_with_the_coverage_that_a_glob_finds(step, pull_request, tmp_path):
    write_tree(tmp_path, {"build/deep/a b.info": "SF:A.java\nDA:6,1\nend_of_record\n"})
    step("Review", head=pull_request.git("rev-parse", "HEAD"), coverage=f"{tmp_path}/build/**/*.info\r\n\n")
    assert re.search("A.take.*100% covered", (tmp_path / "summary").read_text())


def test_a_coverage_line_that_is_a_file_or_matches_none_is_passed_as_it_is(tmp_path):
    write_tree(tmp_path, {"[a].info": "", "a.info": ""})
    lines = [str(tmp_path / "[a].info"), str(tmp_path / "*.xml")]
    assert coverage_reports("\n".join(lines)) == lines


def test_the_comment_has_the_lines_of_the_pull_request_and_sarif_those_of_the_merge(step, pull_request, tmp_path):
    head = merge_into_newer_base(pull_request)
    (tmp_path / "a.info").write_text("SF:A.java\nDA:16,1\nend_of_record\n")
    step("Review", head=head, sarif="true", coverage=str(tmp_path / "a.info"))
    comment = (tmp_path / "faultrank.md").read_text()
    assert set(re.findall(r"A\.java:(\d+)", comment)) == {"6"}
    assert "Coverage is left out" in comment
    assert sarif_lines(tmp_path) == {16}


def test_a_merge_queue_is_reviewed_from_its_base(step, pull_request, tmp_path):
    step("Review", base="", queue=pull_request.git("rev-parse", "HEAD~"))
    assert "A.take" in (tmp_path / "summary").read_text()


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


def test_the_gitlab_job_writes_code_quality_with_the_lines_of_the_merge_request(pull_request):
    job = yaml.safe_load(GITLAB)["faultrank"]
    variables = {
        "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": pull_request.git("rev-parse", "HEAD~"),
        "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": merge_into_newer_base(pull_request),
    }
    assert "A.take" in shell("\n".join(job["script"]), pull_request.path, variables)
    assert "A.take" in (pull_request.path / job["artifacts"]["paths"][0]).read_text()
    issues = json.loads((pull_request.path / job["artifacts"]["reports"]["codequality"]).read_text())
    assert len({each["fingerprint"] for each in issues}) == len(issues) > 0
    for each in issues:  # the properties that GitLab's manual requires
        assert each.keys() == {"description", "check_name", "fingerprint", "severity", "location"}
        assert each["severity"] in ("info", "minor", "major", "critical", "blocker")
        assert each["location"] == {"path": f"{TREE}/A.java", "lines": {"begin": 6}}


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
        ".github/workflows/test.yml": (ROOT / ".github/workflows/test.yml").read_text(),
        ".github/workflows/steps.yml": yaml.safe_dump(steps),
    }
    done = subprocess.run(["actionlint"], cwd=write_tree(repo.path, files), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
