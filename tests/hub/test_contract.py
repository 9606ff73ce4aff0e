"""One suite for both indexes. Each test runs on SQLite, as a local search, and on PostgreSQL, as a hub's."""

import random
from contextlib import contextmanager

import pytest

from holdfast.hub.candidates import Within
from holdfast.hub.database import connected, reading
from holdfast.hub.scope import Scope
from holdfast.hub.snapshot import HubSnapshot
from holdfast.index.snapshot import TermCounts, Totals
from holdfast.index.stemming import Stemmer
from holdfast.search.snapshots import read_snapshot

SECRET = "ghp_" + "Zq7Lm2Xw9Rt4Vb8Nc3Kd6Hf1Js5Pg0YaUe2T"
CODE = "LIMIT = 30\n\n\ndef refresh(token):\n    return token.renew(timeout=LIMIT)\n"


class Local:
    def __init__(self, repo):
        self.repo = repo

    def query(self, text, mode="keyword", **options):
        return self.repo.agent.query(text, mode=mode, view="full", **options)

    def with_index(self, _text, work):
        return read_snapshot(self.repo.workspace(), lambda index, _: work(index))


class InHub:
    def __init__(self, repo, hub):
        self.repo, self.hub = repo, hub

    def query(self, text, mode="keyword", **options):
        assert self.hub.index(self.repo, mode=mode)["project"].error is None
        return self.hub.query(text, mode, view="full", **options)

    def with_index(self, text, work):
        self.hub.index(self.repo)
        with self._scope() as scope:
            [served] = scope.some([])
            within = Within([served.id], None, served.totals.chunks)
            return work(HubSnapshot(scope.database, [served], within, text, 5, Stemmer(), None))

    @contextmanager
    def _scope(self):
        with connected(self.hub.address) as database, reading(database):
            yield Scope(database, None)


@pytest.fixture(params=["sqlite", "postgresql"])
def index(request, repo):
    return Local(repo) if request.param == "sqlite" else InHub(repo, request.getfixturevalue("hub"))


def paths(result):
    return [hit.path for hit in result.hits]


def codes(result):
    return [warning.partition(":")[0] for warning in result.warnings]


def fact(title, body, **more):
    return {"kind": "fact", "title": title, "body": body, **more}


def test_the_interface_gives_counts_phrases_and_passages(index, repo):
    repo.commit(
        {"otters.md": "# Sea\n\nSea otters float. Otters dive.\n\n## Kelp\n\nAn otter eats.\n", "b.md": "Seals dive"}
    )

    def work(found):
        assert found.totals == Totals(documents=2, chunks=3, words=12, name_words=3)
        assert found.stems(["otters", "diving"]) == {"otters": "otter", "diving": "dive"}
        assert found.frequencies(["otter", "dive", "walrus"]) == {"otter": 2, "dive": 2}
        assert [found.counts(stem) for stem in ("otter", "dive")] == [TermCounts(2, 1, 1), TermCounts(2, 2, 0)]
        counts = {found.passage(chunk).text: count for chunk, count in found.occurrences("words", "otter").items()}
        assert counts == {"Sea otters float. Otters dive.": 2, "An otter eats.": 1}
        [phrase] = found.with_phrase("words", "otters", "dive")
        assert found.passage(phrase) == (["Sea"], "Sea otters float. Otters dive.", 3, 3)
        assert found.with_phrase("words", "dive", "otters") == []
        [entry] = found.entries(list(found.occurrences("names", "otter")))
        assert (entry.path.endswith("otters.md"), entry.title, entry.kind, entry.record) == (True, "Sea", "doc", None)

    index.with_index("otters dive", work)


def test_a_hit_cites_its_lines_and_commit(index, repo):
    commit = repo.commit({"docs/deploy.md": "# Deploys\n\nNothing here.\n\n## Rollback\n\nRevert the canary first.\n"})

    [hit] = index.query("canary").hits

    assert (hit.path, hit.section_title, hit.lines, hit.text) == (
        "docs/deploy.md",
        "Rollback",
        [7, 7],
        "Revert the canary first.",
    )
    assert hit.citation.endswith(f"docs/deploy.md:7@{commit[:7]}")


@pytest.mark.parametrize(
    "words",
    ["load_user_prefs", "src/app.py", "4.12.0", "C++", "std::vector", "東京タワー", "café", "l'été", "100%", "a\\b-c"],
)
def test_awkward_words_are_found(index, repo, words):
    repo.commit({"wanted.md": f"See {words} here.\n", "other.md": "The user can load an app, as of 4 or 12.\n"})

    assert paths(index.query(words))[0] == "wanted.md"


def test_nothing_in_a_query_is_syntax(index, repo):
    repo.commit({"a.md": "Otters float.\n"})

    for text in (
        "otters & !float",
        "'otters' <-> \"x\"",
        "otters:* | (",
        "%(stems)s otters",
        "otters'); DROP TABLE chunks; --",
    ):
        assert paths(index.query(text, abstain=False)) == ["a.md"]
    assert paths(index.query("?! the")) == []


def test_it_abstains_and_says_so(index, repo):
    repo.commit({"a.md": "Otters float on their backs.\n"})
    asked = "walnut cake oven temperature recipe float"

    assert (paths(found := index.query(asked)), codes(found)) == ([], ["ABSTAINED"])
    assert paths(index.query(asked, abstain=False)) == ["a.md"]


def test_a_pasted_log_is_shortened(index, repo):
    repo.commit({"a.md": "CERTIFICATE_VERIFY_FAILED means an old bundle.\n"})
    log = " ".join(f"frame{number}" for number in range(3000)) + " CERTIFICATE_VERIFY_FAILED"

    assert (paths(found := index.query(log, abstain=False)), codes(found)) == (["a.md"], ["QUERY_SHORTENED"])


def test_only_current_and_approved_records_are_found(index, repo):
    old, archived = repo.add([fact("Old", "Otters nap."), fact("Shelved", "Otters hum.")]).records
    [new] = repo.add(fact("New", "Otters sleep.", supersedes=[old.id])).records
    repo.archive(archived.id)
    repo.add(fact("Private", "Otters bite.", access="human"))
    repo.write("docs/memory/facts/waiting.md", "---\nid: waiting\nstatus: candidate\n---\nOtters fly.\n")
    repo.commit({"docs/memory/facts/past.md": "---\nid: past\nexpires: 2001-01-01\n---\nOtters walk.\n"})

    assert [hit.id for hit in index.query("otters", top_k=20).hits] == [new.id]


def test_a_secret_is_masked(index, repo):
    repo.commit({"a.md": f"The deploy key is {SECRET} for now.\n"})

    found = index.query("deploy key")

    assert paths(found) == ["a.md"]
    assert SECRET[:10] not in str(found.to_json())


def test_a_retired_document_is_marked_and_follows_its_successor(index, repo):
    old = "# 1. Job queue\n\n## Status\n\nSuperseded by [2](0002-queue.md)\n\n## Decision\n\nThe job queue is Redis.\n"
    new = "# 2. Use Postgres\n\n## Status\n\nAccepted\n\n## Decision\n\nOne store holds the job queue and the rest.\n"
    repo.commit({"docs/adr/0001-job-queue.md": old, "docs/adr/0002-queue.md": new})

    hits = index.query("job queue").hits

    assert (hits[0].path, hits[0].status) == ("docs/adr/0002-queue.md", None)
    assert {(hit.status, hit.successor) for hit in hits if "0001" in hit.path} == {
        ("superseded", "docs/adr/0002-queue.md")
    }


def test_filters_apply_before_the_cut(index, repo):
    repo.add({"kind": "procedure", "title": "Feeding", "body": "Among much else, otters eat.", "tags": ["Zoo"]})
    repo.commit({f"docs/otters-{number}.md": f"# Otters\n\nOtters, otters, {number}.\n" for number in range(90)})

    for narrowed in ({"kinds": ["procedure"]}, {"tags": ["zoo"]}, {"paths": ["docs/memory/**"]}):
        assert [hit.title for hit in index.query("otters", top_k=1, **narrowed).hits] == ["Feeding"]
    assert (paths(found := index.query("otters", tags=["none"])), codes(found)) == ([], ["FILTERED_OUT"])


def test_one_document_cannot_fill_the_list_and_copies_are_one_hit(index, repo):
    shared = "Otters hold hands while they sleep, so that none of them drifts away.\n"
    long = "".join(f"## Otters {number}\n\nOtters, otters, otters {number}.\n\n" for number in range(200))
    repo.commit({"long.md": long, "a.md": shared, "b.md": shared})

    hits = index.query("otters", top_k=10).hits

    assert sorted(hit.path for hit in hits) == ["a.md", "long.md", "long.md"]
    assert [hit.also_in[0][-4:] for hit in hits if hit.also_in] == ["b.md"]


def test_standing_follows_the_code_while_the_record_stays_the_same(index, repo):
    repo.commit({"auth.py": CODE})
    repo.add(fact("Refresh times out", "`refresh` gives up after a LIMIT of 30 seconds.", anchors=["auth.py::refresh"]))
    repo.commit()
    assert [(hit.freshness, hit.standing) for hit in index.query("refresh").hits] == [("fresh", "unchanged")]

    commit = repo.commit({"auth.py": CODE.replace("30", "5")}, "Lower the refresh timeout limit")
    [hit] = index.query("refresh").hits
    assert (hit.standing, commit.startswith(hit.evidence[0].commit)) == ("doubted", True)

    repo.git("rm", "auth.py")
    repo.commit()
    assert [(hit.freshness, hit.standing) for hit in index.query("refresh").hits] == [("gone", "doubted")]


def test_the_settings_say_what_is_searched(index, repo):
    settings = '[memory]\ndir = "notes"\n[search]\nexclude = ["drafts/**"]\n'
    repo.commit(
        {".holdfast/config.toml": settings, "drafts/a.md": "Otters", "notes/facts/b.md": "---\nid: abcd\n---\nOtters"}
    )

    assert [(hit.path, hit.id) for hit in index.query("otters").hits] == [("notes/facts/b.md", "abcd")]


@pytest.mark.model
def test_meaning_finds_what_shares_no_word(index, repo):
    repo.commit(
        {"a.md": "# Login\n\nPasswords are hashed with argon2.\n", "b.md": "# Lunch\n\nWe order pizza on Fridays.\n"}
    )

    found = index.query("what food does the team eat", "hybrid", abstain=False)

    assert (paths(found)[0], found.retrieval_mode) == ("b.md", "hybrid")


@pytest.mark.parametrize("mode", ["keyword", pytest.param("hybrid", marks=pytest.mark.model)])
def test_both_indexes_give_the_same_scores(repo, hub, mode):
    chance = random.Random(19)
    words = "otter kelp raft tide urchin clam whisker pup dive float swim groom shell stone bay storm".split()  # noqa: SIM905

    def text(count):
        return " ".join(chance.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=count))

    repo.commit({f"{text(1)}-{n}.md": "".join(f"## {text(2)}\n\n{text(30)}\n\n" for _ in range(3)) for n in range(8)})
    hub.index(repo, mode=mode)

    for query in (text(3) for _ in range(8)):
        ours, theirs = repo.query(query, 8, mode=mode).hits, hub.query(query, mode, top_k=8).hits
        assert [(hit.path, hit.lines) for hit in theirs] == [(hit.path, hit.lines) for hit in ours] != []
        assert [hit.score_final for hit in theirs] == pytest.approx([hit.score_final for hit in ours], abs=1e-3)
