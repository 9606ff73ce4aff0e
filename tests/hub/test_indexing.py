import random
import shutil

import pytest

from holdfast import HoldfastError
from holdfast.hub import indexer
from tests.scratch import Repo

COUNTS = """SELECT name, stem, counted.chunks, counted.documents, names, repositories.chunks, words, name_words
    FROM term_counts counted JOIN repositories ON id = repository ORDER BY 1, 2"""


def test_a_search_spans_repositories_and_names_each_hits_own(hub):
    payments = hub.repository("payments", {"README.md": "# TLS\n\nThe certificate bundle expired on deploy.\n"})
    ledger = hub.repository("ledger", {"README.md": "# Notes\n\nRenew the certificate each year.\n"})
    hub.index(payments, ledger)

    reply = payments.json("hub", "query", "--db", hub.address, "--mode", "keyword", "certificate", "expired")

    heads = [each.git("rev-parse", "HEAD") for each in (payments, ledger)]
    assert [(hit["repository"], hit["commit"], hit["path"]) for hit in reply["data"]["hits"]] == [
        ("payments", heads[0], "README.md"),
        ("ledger", heads[1], "README.md"),
    ]
    assert reply["data"].keys() >= payments.json("query", "x", "--mode", "keyword")["data"].keys() - {"commits"}
    assert hub.found("certificate", repositories=["Ledger"]) == ["ledger:README.md"]


def test_only_the_default_branch_counts_whatever_it_is_called(hub):
    repo = hub.repository("one", {"a.md": "Otters"})
    repo.git("branch", "-m", "trunk")
    repo.worktree("topic").commit({"b.md": "Otters too"})
    repo.write("c.md", "Otters, uncommitted")

    hub.index(repo)

    assert hub.found("otters") == ["one:a.md"]


def test_an_update_touches_only_what_changed(hub):
    repo = hub.repository("one", {"kept.md": "Seals bask.", "edited.md": "Otters float.", "gone.md": "Whales sing."})
    hub.index(repo, hub.repository("two", {"a.md": "Crabs"}))
    rows = """SELECT chunks.xmin::text, documents.xmin::text FROM chunks JOIN documents ON documents.id = document
        WHERE path = 'kept.md'"""
    before = hub.sql(rows)
    repo.git("rm", "gone.md")
    repo.commit({"edited.md": "Otters dive."})

    done = hub.index()

    assert [(each.state, each.new_files) for each in done.values()] == [("updated", 1), ("unchanged", 0)]
    assert hub.sql(rows) == before
    assert [hub.found(word) for word in ("dive", "float", "whales")] == [["one:edited.md"], [], []]
    assert "Whales" not in hub.dump()


def test_a_new_machine_clones_only_what_changed(hub, tmp_path):
    one, two = hub.repository("one", {"a.md": "Otters"}), hub.repository("two", {"a.md": "Seals"})
    hub.index(one, two)
    two.commit({"b.md": "Whales"})

    done = hub.index(work=str(tmp_path / "elsewhere"))

    assert [each.new_files for each in done.values()] == [0, 1]
    assert len(list(tmp_path.glob("elsewhere/*/*"))) == 1


def test_many_updates_leave_what_one_indexing_would(hub, postgres):
    chance, repo = random.Random(7), hub.repository("one")
    for _ in range(6):
        for name in chance.sample("abcde", 3):
            (repo.root / f"{name}.md").unlink(missing_ok=True)
            if chance.random() < 0.7:
                repo.write(
                    f"{name}.md",
                    "".join(f"# {chance.choice('xyz')}\n\n{chance.choice('pqr')} {name}\n\n" for _ in "123"),
                )
        repo.commit()
        hub.index(repo)
    stepwise = hub.sql(COUNTS), hub.sql("SELECT hash FROM passages ORDER BY 1")

    hub.address = postgres.new_database()
    hub.index(repo)

    assert (hub.sql(COUNTS), hub.sql("SELECT hash FROM passages ORDER BY 1")) == stepwise
    assert all(stepwise)


@pytest.mark.model
def test_a_passage_is_embedded_once_whatever_file_or_repository_has_it(hub):
    text = "# Otters\n\nThey float.\n\n## Food\n\nUrchins.\n"
    one = hub.repository("one", {"a.md": text})
    assert hub.index(one, mode="hybrid")["one"].new_vectors == 2

    one.git("mv", "a.md", "b.md")
    one.commit({"b.md": text.replace("Urchins", "Clams")})
    done = hub.index(one, hub.repository("two", {"c.md": "# Otters\n\nThey float.\n"}), mode="hybrid")

    assert [(each.new_vectors, each.embedded) for each in done.values()] == [(1, True), (0, True)]


@pytest.mark.model
def test_a_repository_without_vectors_is_not_buried_and_gets_them_later(hub):
    hub.index(hub.repository("one", {"a.md": "Seals bask."}), mode="hybrid")
    hub.index(hub.repository("two", {"a.md": "Otters float."}))

    found = hub.query("otters", "auto")
    assert (found.retrieval_mode, found.hits[0].repository) == ("keyword", "two")
    assert "two was indexed without vectors" in found.warnings[0]
    with pytest.raises(HoldfastError, match="MODEL_UNAVAILABLE"):
        hub.query("otters", "hybrid")

    assert [each.new_vectors for each in hub.index(mode="auto").values()] == [0, 1]
    assert hub.query("otters", "auto").retrieval_mode == "hybrid"


@pytest.mark.model
def test_another_model_is_refused(hub):
    repo = hub.repository("one", {"a.md": "Otters"})
    hub.index(repo, mode="hybrid")
    hub.api.config("search.pooling", "cls", scope="global")

    with pytest.raises(HoldfastError, match="the hub's vectors are from"):
        hub.index(repo, mode="hybrid")
    assert hub.query("otters", "auto").retrieval_mode == "keyword"


def test_an_unreachable_repository_keeps_its_snapshot_and_stops_no_other(hub):
    lost, other = hub.repository("lost", {"a.md": "Otters"}), hub.repository("other", {"a.md": "Seals"})
    hub.index(lost, other)
    lost.root.rename(away := lost.root.with_name("away"))
    other.commit({"b.md": "Whales"})

    done = other.cli("hub", "index", "--db", hub.address, "--mode", "keyword", "--work", hub.folder / "work")

    assert (done.returncode, "lost" in done.stderr, "REMOTE_UNAVAILABLE" in done.stderr) == (4, True, True)
    assert (hub.found("otters"), hub.found("whales")) == (["lost:a.md"], ["other:b.md"])
    assert hub.status()["lost"].error["code"] == "REMOTE_UNAVAILABLE"
    assert hub.query("otters").warnings[0].startswith("SNAPSHOT_OUTDATED: the hub could not update lost")
    assert hub.query("whales").warnings == []

    away.rename(lost.root)
    assert (hub.index()["lost"].error, hub.query("otters").warnings) == (None, [])


def test_a_fault_of_holdfasts_own_in_one_repository_stops_no_other(hub, monkeypatch):
    def contents_of(checkout, stored, real=indexer.contents_of):
        assert not (checkout.repository.root / "poison.md").exists()
        return real(checkout, stored)

    monkeypatch.setattr(indexer, "contents_of", contents_of)

    done = hub.index(hub.repository("a", {"poison.md": "Otters"}), hub.repository("b", {"a.md": "Otters"}))

    assert (done["a"].error["code"], hub.found("otters")) == ("INTERNAL_ERROR", ["b:a.md"])


def test_a_repository_that_grew_too_large_keeps_its_last_snapshot(hub):
    repo = hub.repository("one", {"a.md": "Otters"})
    hub.index(repo)
    repo.commit({"big.md": "seals " * 200_000, "code.bin": "x" * 3_000_000})

    error = hub.index(max_mib=1)["one"].error

    assert (error["code"], error["message"]) == ("LIMIT_EXCEEDED", "its documents take 1.1 MiB, and the limit is 1 MiB")
    assert (hub.found("otters"), hub.found("seals")) == (["one:a.md"], [])


def test_an_empty_repository_is_reported_and_one_with_no_documents_is_served(hub):
    done = hub.index(Repo.create(hub.folder / "unborn", commit=False), hub.repository("bare", {"a.py": "x = 1"}))

    assert [(each.state, each.documents) for each in done.values()] == [("updated", 0), ("failed", 0)]
    assert hub.found("otters") == []
    with pytest.raises(HoldfastError, match="unborn has not been indexed yet"):
        hub.query("otters", repositories=["unborn"])


@pytest.mark.parametrize("shape", ["rewritten", "shallow", "sha256", "damaged clone"])
def test_every_shape_of_history_is_followed(hub, shape):
    repo = Repo.create(hub.folder / "source", *["--object-format=sha256"] * (shape == "sha256"))
    repo.commit({"a.md": "Otters"})
    repo = repo.clone("one", *["--depth=1"] * (shape == "shallow"))
    hub.index(repo)
    if shape == "rewritten":
        repo.git("reset", "--hard", "HEAD^")
    if shape == "damaged clone":
        shutil.rmtree(next(hub.folder.glob("work/*/*/sha1/.git/objects")))
    repo.commit({"a.md": "Seals"})

    assert hub.index()["one"].error is None
    assert (hub.found("otters"), hub.found("seals")) == ([], ["one:a.md"])


def test_a_repository_decides_only_what_is_indexed(hub, home, tmp_path):
    ran, outside = tmp_path / "ran", Repo(tmp_path).write("outside/secret.md", "Otters outside")
    with open(home / ".gitconfig", "a") as config:
        config.write(f'[filter "evil"]\nsmudge = "touch {ran}; cat"\n')
    hub.api.add({"kind": "fact", "title": "The operator's otters", "body": "Otters"}, scope="global")
    hub.api.config("search.exclude", '["**"]', scope="global")
    repo = hub.repository("one", {"code.py": "x = 1\n"})
    repo.add({"kind": "fact", "title": "Proved", "body": "Otters", "proof": f"touch {ran}", "anchors": ["code.py"]})
    (repo.root / "docs/memory/linked.md").symlink_to(outside)
    settings = f'attach = ["{outside.parent}"]\n[search]\nmodel = "someone/else"\nstrictness = 2\n'
    repo.commit({".holdfast/config.toml": settings, ".gitattributes": "* filter=evil\n", "a.md": "Otters inside"})

    hub.index(repo)

    assert sorted(hit.title or hit.path for hit in hub.query("otters").hits) == ["Proved", "a.md"]
    assert not ran.exists()
    assert "Otters outside" not in hub.dump()


def test_a_bad_file_costs_a_warning(hub):
    files = {"a.md": "Otters", "nul.md": "Otters \0 float" + " on" * 50, "latin.md": "Café otters".encode("cp1252")}
    files |= {"conflict.md": "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n", "caf\udce9.md": "Otters abroad"}
    files |= {"docs/memory/facts/odd.md": '---\nid: odd1\ntitle: "a\\0b"\n---\nOtters \x1b[0m odd'}

    problems = hub.index(hub.repository("one", files))["one"].problems

    assert {problem.partition(":")[0] for problem in problems} >= {"FILE_SKIPPED", "LEGACY_ENCODING"}
    assert set(hub.found("otters", top_k=10)) >= {"one:a.md", "one:caf\ufffd.md", "one:latin.md", "one:nul.md"}


def test_remove_leaves_nothing_and_a_new_repository_of_that_name_is_on_no_token(hub):
    repo = hub.repository("one", {"a.md": "Otters"})
    hub.index(repo, hub.repository("two", {"a.md": "Seals"}))
    hub.token("one", "two", name="both")
    assert hub.api.hub_remove("one", hub.address, dry_run=True).removed == ["one"]
    assert hub.found("otters") == ["one:a.md"]

    hub.api.hub_remove("one", hub.address, str(hub.folder / "work"))

    assert "otter" not in hub.dump().lower()
    assert [file.read_text() for file in hub.folder.glob("work/*/*/*/a.md")] == ["Seals"]
    hub.index(repo)
    assert [token.repositories for token in hub.api.hub_token_list(hub.address).tokens] == [["two"]]


@pytest.mark.parametrize(
    ("word", "code"),
    [
        ("https://example.com/a.git", "INVALID_INPUT"),
        ("a b=x", "INVALID_INPUT"),
        ("a=", "INVALID_INPUT"),
        ("a=ext::sh -c x", "INVALID_INPUT"),
        ("a=https://user:hunter2hunter2@example.com/a.git", "SECRET_DETECTED"),
        ("unknown", "NOT_FOUND"),
    ],
)
def test_a_bad_source_is_refused_before_anything_is_registered(hub, word, code):
    hub.index()

    with pytest.raises(HoldfastError) as refused:
        hub.index(hub.repository("good"), word)

    assert (refused.value.code, hub.status()) == (code, {})
    assert "hunter2" not in str(refused.value)


def test_settings_that_cannot_be_read_withhold_and_are_reported_until_mended(hub):
    repo = hub.repository("one", {"a.md": "Otters", ".holdfast/config.toml": '[search]\nexclude = ["drafts]\n'})

    for _ in range(2):
        assert hub.index(repo)["one"].error["message"].startswith("its documents are withheld, because")
    assert [warning.partition(":")[0] for warning in hub.query("otters").warnings] == ["ABSTAINED", "SNAPSHOT_OUTDATED"]

    repo.commit({".holdfast/config.toml": '[search]\nexclude = ["drafts"]\nunknown = 1\n'})
    assert (hub.index()["one"].error, hub.found("otters")) == (None, ["one:a.md"])


def test_only_a_person_points_a_name_and_so_its_tokens_at_another_repository(hub):
    one, two = hub.repository("one", {"a.md": "Otters"}), hub.repository("two", {"a.md": "Seals"})
    hub.index(one)

    with pytest.raises(HoldfastError, match="only a person may change the address of one"):
        one.agent.hub_index([f"one={two.root}"], hub.address, "keyword")
    hub.index(f"one={two.root}")

    assert (hub.found("otters"), hub.found("seals")) == ([], ["one:a.md"])
