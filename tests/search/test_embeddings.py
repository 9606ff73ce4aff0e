import shutil

import pytest

import holdfast
from holdfast.model.errors import HoldfastError
from holdfast.search import embeddings
from holdfast.search.maintenance import finish_vectors
from tests.search.searching import codes, found, record

GUIDE = "# Guide\n\n## Money\n\nAmounts are integer cents.\n\n## Login\n\nIdle sessions end after {} minutes.\n"


@pytest.fixture
def reader(repo):
    return holdfast.open(repo.root, actor="human")


@pytest.mark.model
def test_meaning_finds_what_shares_no_word_and_abstains_off_topic(repo, reader):
    repo.commit(
        record("dumps", "Backups run nightly", "The database is dumped and kept for thirty days.")
        | record("thumbs", "Images are resized by a worker", "A worker makes thumbnails after each upload.")
        | record("older", "Photos are scaled in the browser", status="archived")
    )

    assert found(reader, "where do photos get scaled down?") == []
    assert found(reader, "where do photos get scaled down?", mode="hybrid") == ["thumbs"]
    assert codes(reader.query("who won the cup final?")) == ["ABSTAINED"]
    assert len(found(reader, "who won the cup final?", mode="auto", abstain=False)) == 2


@pytest.mark.model
def test_only_a_changed_section_is_embedded_and_going_back_embeds_nothing(repo, reader):
    first = repo.commit({"guide.md": GUIDE.format(30), "other.md": "Something else."})
    assert reader.ingest().chunks_embedded == 3

    repo.git("mv", "other.md", "renamed.md")
    repo.commit({"guide.md": GUIDE.format(45)})
    edited = reader.ingest()
    assert (edited.chunks_new, edited.chunks_reused, edited.chunks_embedded) == (1, 2, 1)

    repo.git("checkout", "--quiet", first)
    assert reader.ingest().chunks_embedded == 0
    assert "30 minutes" in reader.query("session timeout").hits[0].excerpt


@pytest.mark.model
def test_auto_uses_keywords_until_the_vectors_are_finished(repo, reader, monkeypatch):
    monkeypatch.setattr(embeddings, "_PATIENCE_SECONDS", 0)
    repo.commit({f"{n}.md": f"Topic number{n}." for n in range(6)})
    embeddings.model_folder(repo.workspace(), fetch=True)

    early = reader.query("number3")
    assert (early.retrieval_mode, early.hits[0].path, codes(early)) == ("keyword", "3.md", ["VECTORS_PENDING"])
    assert finish_vectors(repo.workspace(), seconds=0) == 4
    assert finish_vectors(repo.workspace(), seconds=60) == 0
    assert reader.query("number3").retrieval_mode == "hybrid"


@pytest.mark.model
def test_a_model_from_a_folder_has_its_own_vectors_pooling_and_prefixes(repo, reader, tmp_path):
    repo.commit({"guide.md": GUIDE.format(30)})
    usual = reader.query("session timeout", mode="hybrid").hits[0].score_vector
    folder = shutil.copytree(embeddings.model_folder(repo.workspace(), fetch=True), tmp_path / "model")
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    settings = f"[search]\nmodel = '{folder}'\n"
    repo.write(".git/holdfast/config.toml", settings)

    assert reader.ingest().chunks_embedded == 2
    assert reader.query("session timeout").hits[0].score_vector > usual + 0.1
    assert codes(reader.query("who won the cup final?")) == ["ABSTAINED"]
    repo.write(".git/holdfast/config.toml", settings + "passage_prefix = 'passage:'\n")
    assert reader.ingest().chunks_embedded == 2


def test_with_no_model_ingest_warns_and_hybrid_fails(repo):
    repo.commit({"a.md": "Text."})

    assert codes(repo.ingest()) == ["MODEL_UNAVAILABLE"]
    assert repo.cli("query", "text", "--mode", "hybrid").returncode == 4


def test_a_broken_model_costs_a_warning(repo):
    pytest.importorskip("onnxruntime")
    files = {"model/tokenizer.json": "{}", "model/model.onnx": "junk", "a.md": "Text."}
    repo.commit(files | {".holdfast/config.toml": "[search]\nmodel = 'model'"})

    result = repo.query("text")

    assert (len(result.hits), codes(result)) == (1, ["MODEL_UNAVAILABLE"])
    assert "does not work" in result.warnings[0]


@pytest.mark.parametrize("name", ["../outside", "{outside}", "link"])
def test_a_projects_settings_cannot_name_a_model_outside_it(repo, tmp_path, name):
    outside = tmp_path / "outside"
    outside.mkdir()
    for file in ("tokenizer.json", "model.onnx"):
        (outside / file).touch()
    (repo.root / "link").symlink_to(outside)
    repo.commit({".holdfast/config.toml": f"[search]\nmodel = '{name.format(outside=outside)}'"})

    with pytest.raises(HoldfastError, match="the project's settings name"):
        embeddings.model_folder(repo.workspace(), fetch=True)
