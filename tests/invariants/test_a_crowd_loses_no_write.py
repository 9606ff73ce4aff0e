"""A few seconds of `benchmarks.reliability.crowds`."""

import pytest

from tests.invariants.harness.crowds import duel, gather
from tests.scratch import Repo


def test_every_acknowledged_write_is_kept_and_every_hit_is_in_its_commit(world):
    counts, promised, broken = gather(world, writers=4, readers=2, seconds=3)

    assert broken == []
    assert len(promised) >= 4
    assert counts["hits compared with their commit"] and counts["MCP calls"] and counts["branch switches"]
    assert counts["guards"] and counts["trails of parallel hooks"] and counts["histories compared with git"]


@pytest.mark.parametrize("contest", ["approve", "supersede"])
def test_of_people_who_decide_on_one_record_at_once_one_wins(world, contest):
    Repo.create(world.project.root)

    assert duel(world, contest, rivals=3) == ["CONFLICT", "CONFLICT", "won"]
    assert len(world.project.list().records) == 1
