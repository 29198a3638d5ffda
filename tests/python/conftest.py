import shutil
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def recipes(root):
    return root / "data/recipes"


@pytest.fixture(scope="session")
def command():
    """The `kiln` program that came with the module."""
    return shutil.which("kiln", path=Path(sys.executable).parent) or shutil.which("kiln")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
