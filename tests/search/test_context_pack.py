import pytest

from holdfast.model.tokens import estimate
from tests.search.searching import record


@pytest.mark.parametrize("view", ["minimal", "full"])
def test_the_whole_text_keeps_to_the_budget_and_counts_what_it_left_out(repo, view):
    body = "缓存 `x[0]->y` deploys need care."
    repo.commit({path: text for n in range(500) for path, text in record(f"fact{n}", f"Deploy {n}", body).items()})

    for budget in (1, 12, 100, 1200):
        packed = repo.context_pack("deploy", budget=budget, view=view)
        assert estimate(packed.text()) == packed.used_tokens <= budget
        assert packed.omitted + packed.selected_hits == 500
    assert packed.selected_hits == len(packed.hits) > 10
    assert packed.used_tokens > 1100


def test_a_hit_too_long_for_the_budget_makes_way_for_a_shorter_one(repo):
    repo.commit({"long.md": "# Deploy\n\n" + "Deploy with care. " * 50, "short.md": "We deploy on Mondays."})

    packed = repo.context_pack("deploy", budget=80, view="full")

    assert ([hit.path for hit in packed.hits], packed.omitted) == (["short.md"], 1)
