"""Fixtures that several pytest suites share. A suite's conftest.py names this module in `pytest_plugins`."""

import pytest
from program import flags_for


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    flags_for(request.param)  # which skips a missing GPU
    return request.param
