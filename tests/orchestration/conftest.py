import pytest


@pytest.fixture(autouse=True)
def project(home, monkeypatch, configure):
    configure()
    folder = home / "my project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder
