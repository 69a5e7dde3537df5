"""What is particular to each tracker's export, its languages and its pages."""

import gzip
import json
from datetime import date

import pandas as pd
import pytest

import faultrank
from faultrank import InputError
from predictor.trackers.citations import CitationFinder
from predictor.trackers.exports import read_exports
from predictor.trackers.suggest import may_be_a_bug
from tests.support import FIXTURES
from tests.support.repos import java

EXPORTS = FIXTURES / "exports"


def bugs(export):
    return [report.id for report in export.reports if may_be_a_bug(report)]


@pytest.mark.parametrize(
    ("name", "expected", "first_day"),
    [
        ("azure-devops.csv", ["12", "14"], "2024-03-01"),
        ("redmine.csv", ["15", "12"], "2024-03-12"),
        ("jira-spanish.csv", ["TIENDA-1", "TIENDA-3"], "2024-01-15"),
        ("gitlab.csv", ["51"], "2026-01-03"),
        ("gitlab.json", ["51"], "2026-01-03"),
    ],
)
def test_each_tracker_tells_its_bugs_and_days(name, expected, first_day):
    export = read_exports([EXPORTS / name])
    assert (bugs(export), str(export.covers[0]), export.notes) == (expected, first_day, [])


@pytest.mark.parametrize(
    ("header", "bug", "task", "day"),
    [
        ("Vorgangsschlüssel,Zusammenfassung,Vorgangstyp,Erstellt", "Bug", "Aufgabe", "15/Okt/24 9:10 AM"),
        ("Clé de ticket,Résumé,Type de ticket,Création", "Bogue", "Tâche", "15/oct./24 09:10"),
        ("Chave da item,Resumo,Tipo de item,Criado", "Erro", "Tarefa", "15/out/24 9:10 AM"),
        ("Chiave ticket,Riepilogo,Tipo ticket,Creato", "Bug", "Storia", "15/ott/24 9:10 AM"),
        ("Klucz zgłoszenia,Podsumowanie,Typ zgłoszenia,Utworzono", "Błąd", "Zadanie", "15/paź/24 9:10 AM"),
        ("Ключ проблемы,Тема,Тип задачи,Создано", "Ошибка", "Задача", "15/окт/24 9:10 AM"),
        ("问题关键字,概要,问题类型,创建日期", "故障", "任务", "15/十月/24 9:10 上午"),
        ("課題キー,要約,課題タイプ,作成日", "バグ", "タスク", "2024年10月15日 09:10"),
        ("이슈 키,요약,이슈 유형,만듦", "버그", "작업", "15/10월/24 9:10 오전"),
        ("A new name for keys,Summary,Issue Type,Created", "Bug", "Task", "15/Oct/24"),
    ],
)
def test_jira_in_other_languages(read, header, bug, task, day):
    export = read(f"{header}\nAB-1,x,{bug},{day}\nAB-2,y,{task},{day}\n")
    assert (bugs(export), export.covers[0]) == (["AB-1"], date(2024, 10, 15))


@pytest.mark.parametrize("joint", ["\n", "\r\n\ufeff", "\n\n", "", "\ufeff"])
def test_pages_of_jira_each_have_their_own_columns(read, joint):
    pages = [
        "Summary,Issue key,Component/s,Issue Type\nx,AB-1,pool,Bug",
        "Summary,Issue key,Component/s,Component/s,Issue Type\ny,AB-2,web,net,Task\nz,AB-3,web,,Bug",
        "Summary,Issue key,Issue Type\nw,AB-4,Story",
    ]
    export = read(joint.join(pages))
    assert [report.components for report in export.reports] == [("pool",), ("web", "net"), ("web",), ()]
    assert bugs(export) == ["AB-1", "AB-3"]


def test_a_report_in_a_header_s_words_is_no_header(read):
    assert bugs(read("Key,Summary,Type\nAB-1,Title,Bug\nAB-2,x,Bug\n")) == ["AB-1", "AB-2"]


def test_ids_as_a_spreadsheet_or_a_keyboard_spells_them(read):
    assert bugs(read("#,Subject\n1.2E+01,x\n\uff11\uff15,y\n")) == ["12", "15"]


def test_pages_of_jira_s_json(read):
    def page(key, kind):
        text = {"type": "doc", "content": [{"type": "paragraph", "content": [{"type": "text", "text": "It hangs"}]}]}
        fields = {"summary": "x", "issuetype": {"name": kind}, "description": text}
        return json.dumps({"startAt": 0, "issues": [{"id": "10001", "key": key, "fields": fields}]})

    export = read(page("AB-1", "Task") + page("AB-2", "Bug"))
    assert (bugs(export), export.reports[1].description) == (["AB-2"], "It hangs")


def test_a_tree_of_work_items(read):
    export = read(
        "ID,Work Item Type,Title 1,Title 2,Reason,Area Path,Repro Steps\n1,Feature,Carts,,New,Shop,\n"
        "2,Bug,,Wrong total,Fixed,Shop\\Billing,<div>Add&nbsp;two</div>\n3,Bug,,Wrong tax,As Designed,Shop,\n"
    )
    report = export.reports[1]
    assert bugs(export) == ["2"]
    assert (report.summary, report.components, report.description.split()) == (
        "Wrong total",
        ("Billing",),
        ["Add", "two"],
    )


def test_redmine_s_duplicates_and_rejections(read):
    export = read(
        "#,Tracker,Status,Subject,Related issues\n1,Bug,Closed,x,Has duplicate #2\n"
        "2,Bug,Closed,y,Is duplicate of #1\n3,Bug,Rejected,z,\n"
    )
    assert (bugs(export), export.reports[1].duplicate_of) == (["1"], "1")


@pytest.mark.parametrize(
    ("name", "message", "expected"),
    [
        ("azure-devops.csv", "Round each line AB#12 (#14)", ["12"]),
        ("azure-devops.csv", "Round each line (#14)", []),
        ("azure-devops.csv", "Merged PR 13: Round\n\nRelated work items: #12, #14", ["12", "14"]),
        ("redmine.csv", "Round each line AB#12", []),
        ("gitlab.json", "Lock in order\n\nCloses #51\nSee merge request shop!52", ["51"]),
    ],
)
def test_how_commits_name_reports(name, message, expected):
    assert [each.id for each in CitationFinder(read_exports([EXPORTS / name]).reports).fixed_by(message)] == expected


@pytest.mark.parametrize(
    ("data", "advice"),
    [
        ('<!-- RSS generated by JIRA -->\n<rss version="0.92">', "Jira's XML.*Export > CSV"),
        ('<?xml version="1.0"?>\n<bugzilla version="5">'.encode("utf-16"), "Bugzilla's XML.*CSV link"),
        ('<?xml version="1.0"?><issues type="array">', "is XML.*as CSV"),
        ("<!DOCTYPE html><html>", "web page"),
        (b"%PDF-1.7\n", "a PDF"),
        (gzip.compress(b"id,summary\n", mtime=0), "unpack it"),
        ("12\tOPEN\tIt hangs\tbug\t2026-01-03\n", "--json number"),
        ('{"errorMessages": ["No"]}', "error message"),
        ('{"workItems": [{"id": 1}]}', "Azure DevOps"),
        ("Nøkkel,Sammendrag\nAB-1,x\n", "language set to English"),
    ],
)
def test_a_format_that_is_not_read_gets_its_own_advice(tmp_path, data, advice):
    (tmp_path / "export").write_bytes(data.encode() if isinstance(data, str) else data)
    with pytest.raises(InputError, match=advice):
        faultrank.classify(tmp_path / "export")


@pytest.mark.parametrize("name", ["jira.csv", "azure-devops.csv", "redmine.csv", "gitlab.csv"])
def test_a_data_frame_is_read_as_its_file_is(name):
    assert read_exports([pd.read_csv(EXPORTS / name)]).reports == read_exports([EXPORTS / name]).reports


def test_a_data_frame_may_be_the_issues(repo):
    repo.commit("Start", {"A.java": java("A", [0])})
    repo.commit("Lock in order, closes #51", {"A.java": java("A", [1])})
    frame = pd.DataFrame([{"iid": 51, "title": "Deadlock on exit", "labels": [{"name": "bug"}]}])
    for issues in frame, [frame, faultrank.classify(frame)]:
        table = faultrank.faults(repo.path, issues=issues, jobs=1)
        assert table[["id", "file", "type"]].to_numpy().tolist() == [["51", "A.java", "NAM"]]
