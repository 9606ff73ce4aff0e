from holdfast.git.status import differences
from holdfast.search.finding import find
from holdfast.search.prefetch import looking_ahead
from holdfast.search.requests import Search


def test_one_answer_serves_the_block_and_no_longer(repo):
    repo.write("a.md", "Otters")
    workspace = repo.workspace()

    with looking_ahead(workspace):
        assert differences(workspace.repository, ()) is differences(workspace.repository, ())
    repo.write("b.md", "Otters")

    assert differences(workspace.repository, ()).changed == ["a.md", "b.md"]


def test_an_early_answer_is_dropped_when_head_moves(repo):
    first = repo.commit({"a.md": "Otters"})
    repo.commit({"a.md": "Walruses"})
    workspace = repo.workspace()

    with looking_ahead(workspace):
        assert differences(workspace.repository, ()).changed == []
        repo.git("reset", "--quiet", first)
        (hit,) = find(workspace, Search(["walruses"], mode="keyword")).hits

    assert hit.uncommitted
