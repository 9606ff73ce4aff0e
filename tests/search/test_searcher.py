import pytest

from holdfast.model.hits import Filters
from holdfast.search.finding import find
from holdfast.search.requests import Search
from holdfast.workspace import Workspace


@pytest.mark.parametrize(
    ("search", "facts", "codes"),
    [
        (Search(["otters"]), (False, False, False), []),
        (Search(["walnut cake"]), (True, False, False), ["ABSTAINED"]),
        (Search(["otters"], filters=Filters(tags=["none"])), (False, True, False), ["FILTERED_OUT"]),
        (Search(["otters " * 20_000]), (False, False, True), ["QUERY_SHORTENED"]),
    ],
)
def test_a_search_returns_facts_and_leaves_the_warnings_to_its_caller(repo, search, facts, codes):
    repo.commit({"a.md": "Otters"})
    workspace = repo.workspace()

    found = find(workspace, search.replace(mode="keyword"))

    assert (found.abstained, found.filtered_out, found.shortened) == facts
    assert [notice.code for notice in found.notices()] == codes
    assert workspace.warnings == []


def test_shared_caches_see_every_edit(repo):
    repo.commit({"a.md": "Otters", "b.md": "Seals"})
    first = repo.workspace()

    def paths():
        workspace = Workspace(repo.root, first.actor, caches=first.caches)
        return [hit.path for hit in find(workspace, Search(["otters"], mode="keyword")).hits]

    assert paths() == paths() == ["a.md"]
    repo.write("a.md", "Whales")
    repo.write("b.md", "Otters")
    assert paths() == ["b.md"]
