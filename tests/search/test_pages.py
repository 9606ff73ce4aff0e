"""Files of a store that are no records: core memory, and prose with another suffix."""

import pytest

from tests.search.searching import found

NAMES = ["rules.md", "facts/a.markdown", "facts/a.mdx", "notes/a.rst"]


def pages(repo, header):
    repo.commit({f"docs/memory/{name}": f"---\n{header}\n---\nOtters swim.\n" for name in NAMES})


@pytest.mark.parametrize("header", ["status: archived", "Status: Proposed", "expires: 2001-01-01", "format: 2"])
def test_one_that_is_not_in_force_is_not_found(repo, header):
    pages(repo, header)

    assert found(repo, "otters") == found(repo.agent, "otters") == []


@pytest.mark.parametrize("header", ["access: human", "metadata: {access: human}", "access: [human"])
def test_one_for_people_is_kept_from_agents(repo, header):
    pages(repo, header)

    assert (len(found(repo, "otters")), found(repo.agent, "otters")) == (len(NAMES), [])


@pytest.mark.parametrize("header", ["description: Rivers", "status: active"])
def test_any_other_is_found_by_its_path(repo, header):
    pages(repo, header)

    assert sorted(found(repo.agent, "otters")) == sorted(f"docs/memory/{name}" for name in NAMES)


def test_the_status_of_a_document_outside_the_store_is_its_own_affair(repo):
    repo.commit({"docs/adr/7.md": "---\nstatus: proposed\n---\nOtters swim.\n"})

    assert found(repo.agent, "otters") == ["docs/adr/7.md"]
