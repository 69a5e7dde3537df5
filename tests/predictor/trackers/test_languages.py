"""Exports in other languages, their duplicates, and values that are not known."""

import json
from datetime import date

import pytest

from grammars import load
from predictor.tables.sheets import fold
from predictor.trackers.suggest import classify_report
from tests.predictor.trackers.test_trackers import bugs

LANGUAGES = load("tracker_languages")


def words(language, source):
    """Returns a function that gives a word of one source, or the English word where that is the same."""
    tables = LANGUAGES[language][source]
    return lambda table, key, english: tables.get(table, {}).get(key, [english])[0]


@pytest.mark.parametrize(
    ("header", "bug", "other"),
    [
        ("#,Tracker,Statut,Sujet,Créé", "Anomalie,Fermé", "Evolution,Fermé"),
        ("#,유형,상태,제목,등록", "결함,완료", "새기능,완료"),
        ("#,追蹤標籤,狀態,主旨,建立日期", "臭蟲,已結束", "功能,已結束"),
        ("#,Tracker,Status,Subject,Created", "Fehler,Erledigt", "Fehler,Abgewiesen"),
        ("キー,種別,完了理由,件名,登録日", "バグ,対応済み", "タスク,対応済み"),
    ],
)
def test_types_and_days_in_other_languages(read, header, bug, other):
    export = read(f"{header}\n1,{bug},x,2024/03/14 14:05\n2,{other},y,2024/03/15 09:30\n")
    assert (bugs(export), export.covers[0], export.notes) == (["1"], date(2024, 3, 14), [])


@pytest.mark.parametrize("language", LANGUAGES)
def test_redmine_in_each_language(read, language):
    word = words(language, "redmine")
    parts = {"kind": "Tracker", "resolution": "Status", "summary": "Subject", "relations": "Related issues"}
    header = ",".join(word("columns", part, english) for part, english in parts.items())
    bug, link = word("values", "bug", "Bug"), word("links", "duplicate_of", "Is duplicate of")
    export = read(
        f"#,{header}\n1,{bug},New,x,\n2,{word('values', 'not_a_bug', 'Feature')},New,y,\n"
        f'3,{bug},{word("values", "rejected", "Rejected")},z,\n4,{bug},New,w,"Blocks #2, {link} #1"\n'
    )
    assert (bugs(export), export.notes) == (["1"], [])
    assert (export.reports[3].summary, export.reports[3].duplicate_of) == ("w", "1")


@pytest.mark.parametrize("language", [name for name in LANGUAGES if "mantis" in LANGUAGES[name]])
def test_mantis_in_each_language(read, language):
    word = words(language, "mantis")
    parts = {name: name for name in ("id", "summary", "severity", "resolution", "duplicate_of", "reproducibility")}
    header = ",".join(word("columns", part, english) for part, english in parts.items())
    minor, fixed = word("values", "severity", "minor"), word("values", "fixed", "fixed")
    export = read(
        f"{header}\n1,x,{minor},{fixed},0000000,{word('reproducibility', 'sometimes', 'random')}\n"
        f"2,y,{word('values', 'not_a_bug', 'feature')},{fixed},0000000,\n"
        f"3,z,{minor},{word('values', 'duplicate', 'duplicate')},0000001,\n"
    )
    assert (bugs(export), export.notes) == (["1"], [])
    assert (classify_report(export.reports[0]).type, export.reports[2].duplicate_of) == ("NAM", "0000001")


def test_no_word_has_two_meanings():
    meanings = {}
    for tables in [load("trackers"), *(tables for sources in LANGUAGES.values() for tables in sources.values())]:
        for meaning, values in tables.get("values", {}).items():
            for value in values:
                meanings.setdefault(fold(value), set()).add("neutral" if meaning == "fixed" else meaning)
    assert {word for word, found in meanings.items() if len(found) > 1} == set()


def test_an_english_export_is_not_read_in_another_language(read):
    assert bugs(read("Number,Title,Labels,State,Tipo\n1,x,doublon,open,Task\n")) == ["1"]


@pytest.mark.parametrize("link", ["Lien de ticket sortant (Duplicate)", "Any direction (Duplikat)", "リンク (重複)"])
def test_jira_s_links_in_any_language(read, link):
    export = read(
        f"Key,Summary,Resolution,{link},{link},Outward issue link (Blocks)\n"
        "AB-1,x,Fixed,AB-2,,\nAB-2,y,Duplicate,AB-3,AB-1,AB-9\nAB-3,z,Duplicate,,AB-2,\n"
    )
    assert [report.duplicate_of for report in export.reports] == ["", "AB-1", "AB-2"]


def test_jira_s_links_in_json(read):
    links = [{"type": {"name": "Duplicate"}, "outwardIssue": {"key": "AB-1"}}]
    issue = {"key": "AB-2", "fields": {"summary": "y", "resolution": {"name": "Duplicate"}, "issuelinks": links}}
    assert read(json.dumps([issue])).reports[0].duplicate_of == "AB-1"


@pytest.mark.parametrize(
    ("description", "original"),
    [
        ("Doublon de AB-1", "AB-1"),
        ("Duplikat von #7", "7"),
        ("Дубликат AB-1", "AB-1"),
        ("AB-1 と重複", "AB-1"),
        ("Doublon dans 3 factures", ""),
    ],
)
def test_a_description_names_the_original(read, description, original):
    assert read(f"Key,Summary,Resolution,Description\nAB-2,y,Duplicate,{description}\n").reports[0].duplicate_of == (
        original
    )


def test_an_unknown_type_beside_a_type_for_bugs_does_not_count(read):
    export = read("Key,Summary,Type,Status\nAB-1,x,Bug,Done\nAB-2,y,Tech Debt,Done\nAB-3,z,Production Bug,Done\n")
    assert bugs(export) == ["AB-1", "AB-3"]
    assert "Type is Tech Debt, which is not known" in classify_report(export.reports[1]).evidence
    assert "do not count as bugs: Type is Tech Debt (1). If they are bugs, change" in export.notes[0]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Type,Status\nAB-1,x,Glitch,Done", "may count as bugs: Type is Glitch (1). If"),
        ("Type,Resolution,Status\nAB-1,x,Bug,Shelved,Done", "may count as bugs: Resolution is Shelved (1). If"),
        ("Type,Status\nAB-1,x,Bug,Binned", "may count as bugs: Status is Binned (1). If"),
        ("Severity,Status\nAB-1,x,Nice to have,New", "may count as bugs: Severity is Nice to have (1). If"),
        ("Sort of work,Status\nAB-1,x,Task,Done", "no type and no bug label, which may count as bugs: 1."),
        ("Type,Outcome\nAB-1,x,Bug,Invalid", "rejected ones may count as bugs"),
    ],
)
def test_a_report_in_doubt_never_counts_in_silence(read, text, said):
    export = read(f"Key,Summary,{text}\n")
    assert bugs(export) == ["AB-1"]
    assert [said in note for note in export.notes] == [True]


def test_github_without_the_reason_for_closing_says_so(read):
    assert "stateReason" in read('[{"number": 1, "title": "x", "labels": ["bug"], "state": "CLOSED"}]').notes[0]


def test_an_unknown_value_that_decides_nothing_is_not_named(read):
    export = read(
        "Key,Summary,Type,Resolution,Status,Fault type\n"
        "AB-1,x,Bug,Fixed,In QA,\nAB-2,y,Task,Shelved,Done,\nAB-3,z,Glitch,Fixed,Done,BOH\n"
    )
    assert (bugs(export), export.notes) == (["AB-1", "AB-3"], [])
