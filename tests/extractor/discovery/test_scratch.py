"""A temporary folder is deleted however its block ends."""

import os

import pytest

from extractor.discovery.scratch import scratch_folder


def test_ctrl_c_while_a_folder_is_deleted_leaves_nothing(tmp_path, monkeypatch):
    def interrupt(*arguments, **options):
        monkeypatch.undo()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), scratch_folder(tmp_path):
        monkeypatch.setattr(os, "rmdir", interrupt)
    assert not list(tmp_path.iterdir())
