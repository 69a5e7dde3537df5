import pytest

import faultrank


@pytest.mark.parametrize("name", ["kernel.cu", "pool.tcc", "pool.cppm"])
def test_a_file_of_any_measured_suffix_is_source_and_no_table(tmp_path, name):
    (tmp_path / name).write_text("int sign(int a) { return a < 0 ? -1 : 1; }\n")
    assert faultrank.rank(tmp_path / name)["file"].tolist() == [name]
