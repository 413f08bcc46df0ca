import pytest


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test gets a workspace of its own."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOLDOUT_HOME", str(folder))
    return folder
