import pytest


@pytest.fixture
def add(repo):
    """Add a fact as a person, and give its id."""

    def add_fact(title, body="It is so.", **fields):
        return repo.add(**{"kind": "fact", "title": title, "body": body} | fields).records[0].id

    return add_fact


@pytest.fixture
def propose(repo):
    """Propose a fact as an agent, and give its id."""

    def propose_fact(title, body="It is so.", **fields):
        draft = {"kind": "fact", "title": title, "body": body, "sources": ["#12"]} | fields
        return repo.agent.propose(**draft).records[0].id

    return propose_fact
