import pytest

from predictor.trackers.exports import read_exports


@pytest.fixture
def read(tmp_path):
    def saved(data):
        (tmp_path / "export").write_bytes(data.encode() if isinstance(data, str) else data)
        return read_exports([tmp_path / "export"])

    return saved
