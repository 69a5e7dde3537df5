"""Which reports of an export count as bugs, and under which id."""

import json

import pytest

from predictor.errors import DataError
from tests.predictor.trackers.test_trackers import bugs

JIRA = "Key,Summary,Issue Type,Status,Resolution"


@pytest.mark.parametrize("status", ["Cancelled", "Canceled", "Withdrawn", "Annulé", "Storniert", "Отменено"])
def test_a_cancelled_report_is_no_bug_although_it_is_done(read, status):
    assert bugs(read(f"{JIRA}\nAB-1,x,Bug,Done,Done\nAB-2,y,Bug,{status},Done\n")) == ["AB-1"]


def test_an_unknown_status_beside_done_is_named(read):
    assert "Status is Binned (1)" in read(f"{JIRA}\nAB-1,x,Bug,Binned,Done\n").notes[0]


@pytest.mark.parametrize("label", ["type: task", "type::maintenance", "kind/cleanup", "refactoring", "Type: Test"])
def test_a_label_of_other_work_is_no_bug_unless_a_bug_label_is_beside_it(read, label):
    export = read(f'Number,Title,Labels,State Reason\n1,x,"bug,{label}",Completed\n2,y,{label},Completed\n')
    assert (bugs(export), export.notes) == (["1"], [])


def test_an_unknown_type_label_is_treated_as_an_unknown_type(read):
    export = read("Number,Title,Labels,State Reason\n1,x,kind/bug,\n2,y,kind/design,\n3,z,area/net,\n")
    assert bugs(export) == ["1", "3"]
    assert "do not count as bugs: Label is kind/design (1)" in export.notes[0]


def test_an_issue_of_azure_devops_counts_only_where_there_are_no_bugs(read):
    issue = "ID,Work Item Type,Title,State\n1,Issue,x,Closed\n"
    assert (bugs(read(issue)), bugs(read(f"{issue}2,Bug,y,Closed\n"))) == (["1"], ["2"])


def test_a_teams_own_categories_may_include_a_fault_type(read):
    rows = "AB-1,x,Bug,Closed,Fixed,Coding\nAB-2,y,Bug,Closed,Done,Not a bug\nAB-3,z,Bug,Closed,Invalid,Unknown\n"
    assert bugs(read(f"{JIRA},Root cause type\n{rows}")) == ["AB-1"]
    with pytest.raises(DataError, match="'Coding' under Root cause type is not a fault type"):
        read(f"{JIRA},Root cause type\n{rows.replace('Not a bug', 'BOH')}")


@pytest.mark.parametrize(
    ("fields", "original"),
    [
        ({"project_id": 5, "_links": {"closed_as_duplicate_of": "https://x.example/api/v4/projects/5/issues/1"}}, "1"),
        ({"project_id": 5, "_links": {"closed_as_duplicate_of": "https://x.example/api/v4/projects/6/issues/1"}}, ""),
        ({"relations": [{"issue_id": 2, "issue_to_id": 1, "relation_type": "duplicates"}]}, "1"),
        ({"relations": [{"rel": "System.LinkTypes.Duplicate-Reverse", "url": "https://x.example/workItems/1"}]}, "1"),
        ({"relationships": [{"type": {"name": "duplicate-of"}, "issue": {"id": 1}}]}, "1"),
        ({"custom_fields": [{"name": "Resolution", "value": "Invalid"}, {"name": "Number", "value": "7"}]}, ""),
        ({"custom_fields": [{"field": {"name": "Resolution"}, "value": "Invalid"}]}, ""),
    ],
)
def test_json_has_duplicates_and_resolutions_in_nested_fields(read, fields, original):
    duplicated = [{"issue_id": 2, "issue_to_id": 1, "relation_type": "duplicates"}]
    export = read(json.dumps([{"id": 1, "title": "x", "relations": duplicated}, {"id": 2, "title": "y", **fields}]))
    assert (bugs(export), export.reports[1].id, export.reports[1].duplicate_of) == (["1"], "2", original)


@pytest.mark.parametrize(
    ("link", "first", "expected"),
    [
        ("Outward issue link", "Bug,Done,Done,", ["AB-1"]),
        ("Lien de ticket sortant", "Bug,Done,Done,AB-2", ["AB-1"]),
        ("Inward issue link", "Bug,Done,Done,", ["AB-1", "AB-2"]),
        ("Outward issue link", "Bug,Done,Done,AB-2", ["AB-2"]),  # each names the other, and one must remain
        ("Outward issue link", "Bug,Done,Duplicate,", ["AB-2"]),
        ("Outward issue link", "Task,Done,Done,", ["AB-2"]),
    ],
)
def test_two_bugs_that_are_linked_as_duplicates_count_once(read, link, first, expected):
    assert bugs(read(f"{JIRA},{link} (Duplicate)\nAB-1,x,{first}\nAB-2,y,Bug,Done,Done,AB-1\n")) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Summary,Issuecode,Issue-ID\nx,AB-1,10231", "AB-1"),
        ("Summary,Sleutel,ID\nx,AB-1,10231", "AB-1"),
        ("ID,Title,Old ticket\n7,x,AB-1", "7"),
    ],
)
def test_the_key_is_preferred_to_an_internal_id(read, text, expected):
    assert bugs(read(text)) == [expected]


@pytest.mark.parametrize("name", ["n/a", "N.A.", "-", "???", "TBD", "#N/A"])
def test_a_placeholder_is_no_id(read, name):
    export = read(f"Key,Summary\nAB-1,x\n{name},y\n{name},z\n")
    assert bugs(export) == ["AB-1"]
    assert "have no id: 2" in export.notes[0]


def test_a_description_may_quote_a_merge_conflict(read):
    assert bugs(read('Key,Summary,Description\nAB-1,x,"See\n<<<<<<< HEAD\na\n=======\n>>>>>>> b"\n')) == ["AB-1"]
