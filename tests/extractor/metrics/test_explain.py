"""`explain` defines every metric, and its evidence adds up to the value."""

import pytest

import faultrank
from extractor.metrics import CATALOGUE
from extractor.metrics.evidence import evidence_for
from extractor.metrics.scope import of_class
from tests.support import FIXTURES, java_sources, java_system, write_tree
from tools.generate.metric_reference import PAGE, reference_page

HUB = FIXTURES / "cases" / "java-calls-through-types"
OF_CODE = {name: metric for name, metric in CATALOGUE.items() if not metric.needs_history}
ONE_ROW_EACH = [
    name
    for name, metric in CATALOGUE.items()
    if name in ("NOC", "CBO", "RFC", "CountClassBase", "CountClassCoupled")
    or metric.family.startswith(("Briand", "Declarations"))
    or (metric.family.startswith("Concurrency") and name.startswith(("Count", "Unique", "Static", "Library")))
]


def test_each_count_has_one_row_of_evidence_for_each_unit():
    system = java_system(java_sources(FIXTURES / "demo") | java_sources(FIXTURES / "worked") | java_sources(HUB))
    for subject in system.classes:
        scope = of_class(system, subject)
        for name, metric in OF_CODE.items():
            rows = evidence_for(metric, scope)
            assert name not in ONE_ROW_EACH or len(rows) == metric.compute(scope), (subject.facts.name, name)


def test_evidence_names_file_and_line():
    rows = faultrank.explain("ommic", HUB, class_name="Hub")
    assert rows.attrs["value"] == 3
    assert rows.to_numpy().tolist() == [
        ["Hub.java", 20, "calls net.Packet.size()"],
        ["Hub.java", 24, "calls net.Packet.Packet()"],
        ["Hub.java", 25, "calls net.Packet.size()"],
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"metric": "CB0"}, "did you mean CBO"),
        ({"metric": "complexity"}, "did you mean WMC or Cyclomatic"),
        ({"metric": "CBO", "path": HUB, "class_name": "Hubb"}, "did you mean Hub"),
        ({"metric": "CBO", "path": HUB}, "--class"),
        ({"metric": "Cyclomatic", "path": HUB, "class_name": "Hub"}, "try SumCyclomatic"),
    ],
)
def test_a_mistake_gets_its_remedy(arguments, message):
    with pytest.raises(faultrank.InputError, match=message):
        faultrank.explain(**arguments)


def test_classes_of_one_name_are_told_apart_by_file(tmp_path):
    write_tree(tmp_path, {"a/T.java": "class T { }", "b/T.java": "class T { void f() { } }"})
    with pytest.raises(faultrank.InputError, match=r"a/T\.java:T, b/T\.java:T"):
        faultrank.explain("WMC", tmp_path, class_name="T")
    assert faultrank.explain("WMC", tmp_path, class_name="b/T.java:T").attrs["value"] == 1


def test_local_classes_of_one_name_are_told_apart_by_line(tmp_path):
    write_tree(tmp_path, {"T.java": "class T {\n void f() { class L { } }\n void g() { class L { L() { } } } }"})
    with pytest.raises(faultrank.InputError, match=r"T\.java:2, T\.java:3"):
        faultrank.explain("WMC", tmp_path, class_name="L")
    assert faultrank.explain("WMC", tmp_path, class_name="T.java:3").attrs["value"] == 1


def test_a_metric_is_found_by_the_words_of_a_reason():
    for label in faultrank.explain()["label"]:
        assert list(faultrank.explain(label)["label"]) == [label]


def test_every_metric_is_defined_and_the_reference_page_is_current():
    assert all(faultrank.explain()[["label", "definition", "source"]].map(len).min() > 4)
    assert PAGE.read_text(encoding="utf-8") == reference_page(), "run: python -m tools.generate.metric_reference"
