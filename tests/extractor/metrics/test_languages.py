"""A tree in both languages."""

import faultrank
from tests.support import write_tree


def test_a_java_class_and_a_cpp_class_of_one_name_are_two_classes(tmp_path):
    files = {
        "Engine.java": "class Engine { void start() {} }",
        "Car.java": "class Car extends Engine { Wheel wheel; void go() { start(); } }",
        "engine.h": "struct Engine { void start() {} void stop() {} };\nstruct Wheel {};",
    }
    rows = faultrank.metrics(write_tree(tmp_path, files)).set_index(["language", "class"])
    assert rows[["WMC", "NOC", "CBO"]].to_dict("index") == {
        ("java", "Car"): {"WMC": 1, "NOC": 0, "CBO": 1},
        ("java", "Engine"): {"WMC": 1, "NOC": 1, "CBO": 1},
        ("cpp", "Engine"): {"WMC": 2, "NOC": 0, "CBO": 0},
        ("cpp", "Wheel"): {"WMC": 0, "NOC": 0, "CBO": 0},
    }
