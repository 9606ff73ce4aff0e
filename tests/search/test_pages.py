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


@pytest.mark.parametrize(
    "header", ["title: [Remote access", "access: public", "metadata: {access: read}", "status: wip"]
)
def test_a_document_that_restricts_nobody_is_found_without_a_warning(repo, header):
    repo.commit({"docs/a.md": f"---\n{header}\n---\nOtters swim.\n\n```\naccess: human\n```\n"})

    assert found(repo.agent, "otters") == ["docs/a.md"]
    assert repo.query("otters", mode="keyword").warnings == []


def test_a_person_is_told_why_a_document_with_unknown_access_is_withheld(repo):
    repo.commit({"docs/a.md": "---\naccess: staff\n---\nOtters swim.\n"})

    [warning] = repo.query("otters", mode="keyword").warnings
    assert "docs/a.md:2: `access` should be human or all; agents do not get it" in warning


def test_an_index_from_an_older_parser_stops_serving_a_document_that_is_now_hidden(repo, monkeypatch):
    repo.commit({"docs/a.md": "---\naccess: humans\n---\nOtters swim.\n"})
    with monkeypatch.context() as older:
        older.setattr("holdfast.index.documents.read_access", lambda matter: ("all", None))
        older.setattr("holdfast.index.selection.PARSER_VERSION", 1)
        older.setattr("holdfast.index.building.PARSER_VERSION", 1)
        assert found(repo.agent, "otters") == ["docs/a.md"]

    assert found(repo.agent, "otters") == []
