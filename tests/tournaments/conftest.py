import pytest

from agents.processes.launcher import shared_launcher


@pytest.fixture(scope="module")
def one_keeper():
    """Let a module's tests share one keeper, which takes a second or two to start."""
    with shared_launcher():
        yield


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(autouse=True)
def no_reviews_unless_asked(monkeypatch):
    """Reviews are most of a small tournament's time. A test of them gives `review_games`."""
    monkeypatch.setattr("kreeda.tournaments.report.entrant_pages.MOST_REVIEWS", 0)
