import pytest

from tests.sync.team import Remote, team_of


@pytest.fixture
def team(tmp_path):
    """The project's remote, and Ann's and Bob's clones."""
    return team_of(tmp_path, "ann", "bob")


@pytest.fixture
def private(tmp_path):
    """An empty remote."""
    return Remote.bare(tmp_path / "private.git")
