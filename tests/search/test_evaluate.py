import json

import pytest

from holdfast.model.errors import HoldfastError
from tests.search.searching import record

CASES = [
    {"query": "deploys", "relevant": ["deploy.md"], "category": 1},
    {"query": "port", "relevant": "port"},
    {"query": "deploys", "relevant": ["backup.md"]},
    {"query": "walnut cake", "relevant": []},
]


@pytest.fixture
def project(repo):
    files = {"deploy.md": "# Deploys", "backup.md": "# Backups", "q.jsonl": "\n".join(map(json.dumps, CASES))}
    repo.commit(files | record("port", "The port is 7100"))
    return repo


def test_eval_measures_ranking_and_abstention_and_lists_the_misses(project):
    result = project.eval(queries="q.jsonl")

    assert (result.recall, result.mrr, result.abstention) == (0.6667, 0.6667, 0.25)
    assert (result.answered, result.off_topic_answered) == (1, 0)
    assert [(miss.relevant, miss.found) for miss in result.misses] == [(["backup.md"], ["deploy.md"])]
    assert "wanted `backup.md`, got `deploy.md`" in result.text()


def test_a_threshold_fails_the_command(project):
    assert project.cli("eval", "--queries", "q.jsonl", "--min-recall", "0.6").returncode == 0
    assert project.cli("eval", "--queries", "q.jsonl", "--min-mrr", "0.7").returncode == 1


def test_an_array_saved_by_powershell_is_read(project):
    project.write("q.json", json.dumps(CASES, indent=2).encode("utf-16"))

    assert project.eval(queries="q.json").queries == 4


@pytest.mark.parametrize(("text", "fault"), [("", "no queries"), ('\n{"query": "a"}', "line 2"), ("{oops", "line 1")])
def test_a_bad_file_is_refused_by_line(project, text, fault):
    project.write("bad.jsonl", text)

    with pytest.raises(HoldfastError, match=fault):
        project.eval(queries="bad.jsonl")


def test_a_relevant_path_that_is_not_searched_is_named(repo):
    repo.commit({"auth.md": "Tokens.", "q.jsonl": '{"query": "tokens", "relevant": ["auth.md", "atuh.md"]}'})

    (warning,) = repo.eval(queries="q.jsonl", mode="keyword").warnings

    assert warning == "NOT_FOUND: 1 relevant name cannot be found by any search: atuh.md"
