import pytest

from tests.hooks.chat import AUTH, REASON, Chat, fact


@pytest.fixture
def chat(repo):
    return Chat(repo)


@pytest.fixture
def record(repo):
    """A record about `refresh_token` in src/auth.py, which the index knows."""
    repo.commit({"src/auth.py": AUTH, "src/other.py": "x = 1\n"})
    draft = fact("Token refresh stays outside snapshot writes", REASON, "src/auth.py::refresh_token")
    added = repo.add(draft).records[0]
    repo.commit()
    repo.ingest(mode="keyword")
    return added
