"""A decision about a row holds when the fixed method moves to another file."""

import pytest

from faultrank.labels.from_list import from_list
from faultrank.labels.sources import open_source
from tests.support.lists import Review


def source(name, **methods):
    lines = [f"long {name}{line} = {line};" for line in range(30)]
    for method, value in methods.items():
        lines += [
            f"int {method}() {{",
            *(f"total += {line} * {method}Count;" for line in range(4)),
            f"return {value};",
            "}",
        ]
    return "\n".join([f"class {name} {{", *lines, "}\n"])


@pytest.mark.parametrize(
    ("level", "decision"),
    [("file", "none"), ("file", "delete"), ("file", "retype"), ("class", "none"), ("class", "reject")],
)
@pytest.mark.parametrize("fixed", [["open"], ["open", "close"]])
def test_a_moved_method_brings_back_no_fault_and_doubles_none(repo, tmp_path, level, decision, fixed):
    review = Review(repo, tmp_path / "faults.csv")
    values = {"open": 1, "close": int("close" in fixed)}
    repo.commit("Add a pool", {"Pool.java": source("Pool", open=0, close=0), "Lease.java": source("Lease")})
    repo.commit("Fix crash 5", {"Pool.java": source("Pool", **values)})
    review.rerun("--level", level)
    rows = review.rows
    ours = rows["summary"] == "Fix crash 5"
    if decision == "delete":
        rows = rows[~ours]
    elif decision != "none":
        rows.loc[ours, "type"] = "NOC" if decision == "reject" else "NAM"
    review.save(rows)
    repo.commit(
        "Move a method", {"Pool.java": source("Pool", close=values["close"]), "Lease.java": source("Lease", open=1)}
    )
    review.rerun("--level", level)
    faults = from_list(repo.history(), open_source(None, review.path)).faults
    counted = [fault for fault in faults if fault.summary == "Fix crash 5" and fault.type != "NOC"]
    assert len(counted) == (decision in ("none", "retype"))
    if decision == "none":
        rows = review.rows[review.rows["summary"] == "Fix crash 5"]
        assert sorted(rows["file"]) == ["Lease.java", "Pool.java"][: len(fixed)]
