import jsonschema
import pytest

from holdfast import HoldfastError
from holdfast.ops import catalog


def test_init_writes_once_and_stages_nothing(repo):
    assert repo.init(dry_run=True).created_files == []
    assert repo.git("status", "--porcelain") == ""

    assert repo.init(mode="keyword").created_files == [".holdfast/config.toml", "docs/memory/MEMORY.md"]
    assert repo.init(mode="keyword").created_files == []
    assert repo.git("diff", "--cached", "--name-only") == ""


def test_status_counts_work_proposals_and_records(repo):
    repo.wrap(goal="auth", summary="s", openLoops=[{"title": "A", "nextAction": "b"}])
    repo.add(kind="fact", title="Port", body="The API listens on 7100.")
    repo.agent.propose(kind="fact", title="Queue", body="Jobs retry twice.", sources=["#12"])

    status = repo.status()

    assert (status.thread.goal, status.thread.open_loops, status.inbox) == ("auth", 1, 1)
    assert status.records == {"project": 1}


def test_doctor_passes_without_a_model_and_names_a_bad_record(repo):
    assert repo.cli("doctor").returncode == 0

    repo.write("docs/memory/facts/a.md", "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n")
    answer = repo.json("doctor")

    assert answer["error"]["code"] == "CHECK_FAILED"
    assert ["facts/a.md" in check["detail"] for check in answer["data"]["checks"] if not check["ok"]] == [True]


def test_gc_drops_earlier_commits_and_loses_nothing(repo):
    first = repo.commit({"a.md": "# Walrus\n"})
    repo.query("walrus")
    repo.commit({"a.md": "# Narwhal\n"})
    repo.query("narwhal")
    repo.wrap(goal="g", summary="s")

    freed = repo.gc(keep_days=0)

    assert (freed.snapshots, freed.changes) == (1, 1)
    assert repo.query("walrus", at=first).hits
    assert repo.recall().summary == "s"


def test_every_schema_is_valid_and_real_results_fit_theirs(repo):
    described = {each.command: each for each in repo.describe().commands}
    assert list(described) == catalog.command_names()
    for each in described.values():
        jsonschema.Draft202012Validator.check_schema(each.input_schema)
        jsonschema.Draft202012Validator.check_schema(each.result_schema)

    payload = {"goal": "walrus", "summary": "s", "decisions": ["d"], "openLoops": [{"title": "A", "nextAction": "b"}]}
    jsonschema.validate(payload, described["wrap"].input_schema)
    repo.commit({"a.md": "# Walrus\n"})
    results = {"wrap": repo.wrap(payload), "recall": repo.recall(), "query": repo.query("walrus")}
    for name, result in (results | {"status": repo.status(), "config": repo.config()}).items():
        jsonschema.validate(result.to_json(), described[name].result_schema)


def test_describe_names_the_nearest_command(repo):
    with pytest.raises(HoldfastError) as refused:
        repo.describe("warp")
    assert 'did you mean "wrap"' in refused.value.hint


def test_status_tells_of_records_that_the_code_has_left_behind(repo):
    repo.commit({"a.py": "def f():\n    return 1\n"})
    repo.add(kind="fact", title="One", body="It gives one.", anchors=["a.py::f"])
    assert "stale" not in repo.status().text()

    repo.write("a.py", "def f():\n    return 2\n")
    assert "1 project; 1 doubted, see `holdfast check`" in repo.status().text()
