"""What the examples in docstrings need. The tests' own fixtures are in tests/conftest.py."""

import pytest


@pytest.fixture(autouse=True)
def examples_write_to_a_folder_of_their_own(request):
    if isinstance(request.node, pytest.DoctestItem):
        monkeypatch = request.getfixturevalue("monkeypatch")
        monkeypatch.chdir(request.getfixturevalue("tmp_path"))
        monkeypatch.setenv("MPLBACKEND", "agg")
