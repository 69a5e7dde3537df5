import faultrank
from tools.demo import build_repository


def test_the_demo_has_fixes_to_cite_and_a_hazard(tmp_path):
    tree = build_repository(tmp_path / "relay")
    assert "fixed" in faultrank.rank(tree, jobs=1)["reasons"][0]
    hazards = faultrank.hazards(tree, jobs=1)
    assert ["unreleased-lock", "subscribe"] in hazards[["rule", "method"]].to_numpy().tolist()
