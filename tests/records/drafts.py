"""Short ways to make records in tests."""

from contextlib import contextmanager

import pytest

from holdfast.model.errors import HoldfastError


def draft(title="The API listens on 7100", **fields):
    return {"kind": "fact", "title": title, "body": f"{title}, as agreed.", "sources": ["#412"]} | fields


def added(repo, title="The API listens on 7100", scope=None, **fields):
    return repo.add(draft(title, **fields), scope=scope).records[0]


def proposed(repo, title="The API listens on 7100", scope=None, **fields):
    return repo.agent.propose(draft(title, **fields), scope=scope).records[0]


def ids(result):
    return [record.id for record in result.records]


def found(api, text, **options):
    return {hit.id for hit in api.query(text, mode="keyword", top_k=100, abstain=False, **options).hits}


@contextmanager
def refused(code, *mentions):
    with pytest.raises(HoldfastError) as caught:
        yield caught
    assert caught.value.code == code, caught.value
    for mention in mentions:
        assert mention in f"{caught.value.message} {caught.value.hint}"
