import subprocess
import sys

import pytest

from holdfast.model.errors import HoldfastError
from holdfast.search import bm25, ranking
from holdfast.search.finding import find
from holdfast.search.requests import Search
from tests.model.made_secrets import github_token
from tests.search.searching import codes, found, record, write

NOTES = {
    "cpp.md": "# Engine\n\nThe renderer is C++.",
    "sharp.md": "# Tools\n\nThe editor is C#.",
    "new.md": "# Pins\n\nHold 2.7.1 until BUG-48 closes.",
    "old.md": "# Pins\n\nHold 2.1.7 until BUG-84 closes.",
    "names.md": "# Names\n\n`readXmlFeed` calls `open_feed_cache` in lib/feeds.rs, through Reader::next.",
    "ja.md": "# 設定\n\n起動前に設定ファイルを確認する。",
    "ko.md": "# 배포\n\n로그는 Loki에 보낸다.",
    "es.md": "# Envíos\n\nLa dirección se valida.",
    "ops.md": "# Rollbacks\n\nDon't roll back a half-applied migration.",
    "why.md": "# Queue\n\nWe chose SQS after the last deployment.",
}
ASKED = {
    "C++": "cpp.md",
    "c#": "sharp.md",
    "2.7.1": "new.md",
    "2.1.7": "old.md",
    "BUG-84": "old.md",
    "read xml feed": "names.md",
    "readxmlfeed": "names.md",
    "feed cache": "names.md",
    "feeds.rs": "names.md",
    "Reader::next()": "names.md",
    "確認": "ja.md",
    "로그": "ko.md",
    "loki": "ko.md",
    "direccio\u0301n": "es.md",
    "DIRECCION": "es.md",
    "may I roll a half applied migration back?": "ops.md",
    "choosing": "why.md",
    "deploys": "why.md",
    'NEAR("rollbacks* OR ^': "ops.md",
}


def test_no_query_is_read_as_syntax_and_each_finds_its_document(repo):
    repo.commit(NOTES)

    assert {text: found(repo, text)[:1] for text in ASKED} == {text: [path] for text, path in ASKED.items()}
    assert found(repo, "*** ()") == found(repo, "the") == []


def test_a_hit_cites_its_lines_and_its_excerpt_is_the_part_that_matched(repo):
    filler = "Nothing of note is in this sentence. " * 9
    commit = repo.commit(
        {"docs/adr/7.md": f"---\nowner: me\n---\n# Auth\n\n## Tokens\n\n{filler}\nRotate keys weekly."}
    )

    (hit,) = repo.query("rotating keys", mode="keyword", view="minimal").hits

    assert (hit.section_title, hit.lines, hit.kind, hit.origin_type) == ("Tokens", [8, 9], "adr", "document")
    assert hit.citation == f"docs/adr/7.md:8-9@{commit[:7]}"
    assert hit.excerpt.endswith("in this sentence. Rotate keys weekly.")


def test_a_passage_that_fits_the_view_is_shown_whole(repo):
    text = (
        "Never do this on a Friday, whatever the ticket says, and never alone. " + "Then rotate the keys by hand. " * 4
    )
    repo.commit({"a.md": text})

    assert repo.query("rotate", mode="keyword").hits[0].excerpt == text.strip()


@pytest.mark.parametrize(
    ("lead", "opening"),
    [("Whenever somebody leaves the team for good, we ", "Whenever"), ("Now and then, " * 12 + "we ", "...")],
)
def test_an_excerpt_starts_a_sentence_or_marks_the_cut(repo, lead, opening):
    repo.commit({"a.md": "Nothing of note. " * 9 + lead + "rotate keys. " + "That is all. " * 9})

    excerpt = repo.query("rotate keys", mode="keyword", view="minimal").hits[0].excerpt

    assert excerpt.startswith(opening)
    assert "rotate keys" in excerpt


@pytest.mark.parametrize(("asked", "written"), [("winning", "won"), ("uber", "Über"), ("feed", "readXmlFeed")])
def test_an_excerpt_finds_a_word_however_it_is_spelled(repo, asked, written):
    repo.commit({"a.md": "Nothing of note. " * 20 + f"Here it is: {written}. " + "That is all. " * 9})

    assert written in repo.query(asked, mode="keyword", view="minimal").hits[0].excerpt


@pytest.mark.parametrize("heading", ["", "# ADR 7: Locking\n\n"])
def test_a_record_is_shown_by_the_passage_that_has_the_words_or_else_by_its_first(repo, heading):
    body = "Each writer takes flock on one file, and waits for its turn there.\n\n## Consequences\n\nNFS differs."
    repo.commit(record("lock", "Locking uses flock", heading + body))

    shown = [repo.query(text, mode="keyword").hits[0].excerpt[:3] for text in ("flock", "locking", "locking on NFS")]

    assert shown == ["Eac", "Eac", "NFS"]


def test_bare_markup_and_an_index_with_nothing_in_it_are_no_hits(repo):
    repo.commit({"old.rst": ":orphan:\n\n.. _old-page:\n"})
    repo.add(kind="fact", title="Indent with tabs", body="Always.")

    assert (repo.root / "docs/memory/MEMORY.md").exists()
    assert found(repo, "orphan old page memory", abstain=False) == []


def test_views_differ_in_detail_and_an_agent_gets_the_least(repo):
    repo.commit({"a.md": "# Auth flow\n\n" + "Sessions last a day. " * 20})

    def keys(reader, **options):
        return {"excerpt", "text", "scoreKeyword"} & reader.query("auth", **options).hits[0].to_json().keys()

    assert keys(repo.agent) == {"excerpt"}
    assert keys(repo) == {"excerpt", "scoreKeyword"}
    assert keys(repo, view="full") == {"text", "scoreKeyword"}


def test_the_only_document_is_found_by_a_longer_goal(repo):
    repo.commit({"a.md": "# Auth flow\n"})

    assert found(repo, "resume auth flow") == ["a.md"]


def test_filters_apply_before_the_cut(repo):
    facts = {path: text for n in range(200) for path, text in record(f"fact{n}", "Deploy", "Deploy daily.").items()}
    steps = record("steps", "Releasing", "Tag it, wait for the build, then deploy.", "procedures", tags="[Ops, ci]")
    repo.commit(facts | steps | {"guides/ship.md": "Some day we will deploy on Fridays too."})

    assert found(repo, "deploy", kinds=["procedure"], top_k=3) == ["steps"]
    assert found(repo, "deploy", tags=["ops", "ci"]) == ["steps"]
    assert found(repo, "deploy", paths=["guides/"]) == ["guides/ship.md"]
    assert found(repo, "deploy", scopes=["global"]) == []
    assert codes(repo.query("deploy", kinds=["procdure"], mode="keyword")) == ["FILTERED_OUT"]
    assert repo.json("search", "deploy", "--kind", "procedure")["data"]["hits"][0]["id"] == "steps"


def test_one_document_cannot_fill_the_list(repo):
    sections = "".join(f"## Cache {n}\n\nThe cache, the cache, the cache.\n\n" for n in range(30))
    repo.commit({"big.md": sections, "small.md": "# Notes\n\nA word on the cache, among other matters."})

    assert sorted(found(repo, "cache")) == ["big.md", "big.md", "small.md"]


def test_nothing_relevant_means_no_hits_even_among_five_records(repo):
    for n, title in enumerate(["Use pnpm", "Dates are UTC", "Logs stay a week", "Port is 7100", "Tests use a clock"]):
        write(repo, record(f"note{n}", title))
    question = "what did the neighbours cook for dinner last week"

    assert codes(repo.query(question, mode="keyword")) == ["ABSTAINED"]
    assert found(repo, question) == []
    assert found(repo, question, abstain=False) == ["note2"]
    assert found(repo, "which port does the server use?")[0] == "note3"
    repo.config("search.strictness", "2")
    assert found(repo, "which port does the server use?") == []


@pytest.mark.parametrize("at", [None, "HEAD"])
def test_only_active_unexpired_records_that_the_reader_may_see_are_found(repo, at):
    repo.commit(
        record("older", "The API listens on 7100", status="active")
        | record("newer", "The API listens on 7200", supersedes="[older]")
        | record("wish", "The API listens on 7300", status="candidate", supersedes="[newer]")
        | record("past", "The API listens on 7400", expires="2001-01-01")
        | record("shelved", "The API listens on 7500", status="archived")
        | record("private", "The API listens on 7600", access="human")
    )

    assert found(repo.agent, "API listens", at=at, top_k=1) == found(repo.agent, "API listens", at=at) == ["newer"]
    assert sorted(found(repo, "API listens", at=at)) == ["newer", "private"]
    everything = repo.agent.query("API listens", at=at, statuses=["all"]).hits
    statuses = {"newer": None, "older": "superseded", "past": "expired", "shelved": "archived"}
    assert {hit.id: hit.status for hit in everything} == statuses


def test_an_older_commit_does_not_give_an_agent_what_is_now_for_people_only(repo):
    public = repo.commit(record("pay", "Salary bands"))
    write(repo, record("pay", "Salary bands", access="human"))

    assert found(repo, "salary", at=public) == ["pay"]
    assert found(repo.agent, "salary", at=public) == []


def test_an_agent_is_not_told_the_name_of_a_broken_file_that_is_for_people(repo):
    repo.commit(record("layoffs", "Layoffs", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x", access="human"))

    assert "layoffs" in str(repo.query("anything", mode="keyword").warnings)
    assert codes(repo.agent.query("anything", mode="keyword")) == ["ABSTAINED"]


def test_a_rare_word_that_a_filter_rules_out_leaves_the_common_ones_to_answer(repo, monkeypatch):
    monkeypatch.setattr(bm25, "_CONTENDERS", 1)
    monkeypatch.setattr(ranking, "_POOL", 1)
    old = {f"old/{n}.md": "Canary deploy." for n in range(30)}
    repo.commit(old | {f"new/{n}.md": "Plain deploy." for n in range(40)})

    assert found(repo, "canary deploy", top_k=1) == ["old/0.md"]
    assert found(repo, "canary deploy", top_k=1, paths=["new/"]) == ["new/0.md"]


def test_a_global_record_is_labelled_and_retires_nothing_in_the_project(repo, home):
    repo.commit(record("ours", "Indent with spaces"))
    (home / "holdfast/facts").mkdir(parents=True)
    (home / "holdfast/facts/mine.md").write_text("---\nid: mine\nsupersedes: [ours]\n---\n# Indent with tabs\n")

    assert {hit.id: hit.scope for hit in repo.query("indent").hits} == {"ours": "project", "mine": "global"}
    assert found(repo, "indent", at="HEAD") == ["ours"]
    assert repo.json("query", "indent", "--cwd", home)["data"]["hits"][0]["id"] == "mine"


def test_a_record_whose_code_is_gone_is_flagged_and_ranks_lower(repo):
    repo.commit({"a.py": "def retry():\n    return 3\n"} | record("plain", "Retries wait", "They back off a while."))
    repo.add(kind="fact", title="Retries wait", body="Retries wait.", anchors=["a.py::retry"])
    assert [hit.freshness for hit in repo.query("retries wait").hits] == ["fresh", "unanchored"]

    (repo.root / "a.py").unlink()

    assert [hit.freshness for hit in repo.query("retries wait").hits] == ["unanchored", "gone"]
    assert found(repo, "retries wait", top_k=1) == ["plain"]


def test_a_secret_in_a_document_is_in_neither_the_answer_nor_the_index(repo):
    secret = github_token()
    repo.commit({"a.md": f"# Deploys\n\nThe deploy key is {secret} for now."})

    output = repo.cli("query", f"deploy key {secret}", "--view", "full", "--explain", "--format", "both").stdout

    assert "for now" in output
    stored = b"".join(file.read_bytes() for file in (repo.root / ".git/holdfast/cache").glob("index*"))
    assert secret[4:].lower() not in output.lower() + stored.decode("latin-1").lower()


def test_odd_files_are_searched_and_a_bad_one_costs_a_warning(repo):
    good = {
        "NOTES.MD": "Otters à la carte".encode("cp1252"),
        "a b/#1 é.md": "# Otters\r\nSwim".encode("utf-16"),
        "pasted.md": "\x1b[1;32mOtters\x1b[0m passed",
        "stray.md": "# Rivers\n\nOtters\0 live along most of them.",
        "merging.md": "Otters\n\n```\n<<<<<<< HEAD\n=======\n>>>>>>> x\n```",
    }
    clash = "Otters\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x"
    bad = {"huge.md": "otters " * 400_000, "binary.md": b"otters\0\1\2", "clash.md": clash} | record("torn", "A", clash)
    write(repo, good | bad)

    for _ in ("uncommitted", "committed"):
        result = repo.query("otters", mode="keyword", top_k=10)
        assert sorted(hit.path for hit in result.hits) == sorted(good)
        assert all(any(path in warning for warning in result.warnings) for path in bad)
        repo.commit()


def test_a_link_out_of_the_repository_is_not_followed(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/diary.md").write_text("Walrus")
    (repo.root / "docs/memory").mkdir(parents=True)
    (repo.root / "link.md").symlink_to(tmp_path / "outside/diary.md")
    (repo.root / "docs/memory/facts").symlink_to(tmp_path / "outside")

    assert found(repo, "walrus") == []
    repo.commit()
    assert found(repo, "walrus diary", abstain=False) == []


def test_a_very_long_query_is_cut_to_its_telling_words(repo):
    repo.commit(NOTES)

    result = repo.query(" ".join(f"noise{n}" for n in range(20_000)) + " rollbacks", mode="keyword", abstain=False)

    assert (result.hits[0].path, codes(result)) == ("ops.md", ["QUERY_SHORTENED"])


def test_several_goals_each_bring_their_hits_and_the_first_leads(repo):
    repo.commit(NOTES)

    hits = find(repo.workspace(), Search(["rollbacks", "renderer", "weather in Lima"], mode="keyword")).hits

    assert [hit.path for hit in hits] == ["ops.md", "cpp.md"]


def test_an_explanation_adds_up_to_the_score(repo):
    repo.commit(NOTES)

    (hit,) = repo.query("rollbacks of migrations quickly", mode="keyword", explain=True).hits

    assert sum(hit.explain.parts.values()) == pytest.approx(hit.score_final, abs=1e-5)
    assert (hit.explain.matched, hit.explain.missing) == (["rollbacks", "migrations"], ["quickly"])


def test_ragits_payload_is_accepted_and_a_bad_one_refused(repo):
    repo.commit(NOTES)

    assert len(repo.json("query", "--input", "-", stdin={"question": "pins", "topK": 1})["data"]["hits"]) == 1
    with pytest.raises(HoldfastError, match="INVALID_INPUT"):
        repo.query("pins", top_k=0)


def test_a_keyword_query_imports_nothing_heavy(repo):
    repo.commit(NOTES)
    command = [sys.executable, "-X", "importtime", "-m", "holdfast", "query", "pins", "--mode", "keyword"]

    imports = subprocess.run(command, cwd=repo.root, capture_output=True, text=True, check=True).stderr

    assert "sqlite3" in imports
    assert not [name for name in ("numpy", "onnxruntime", "ruamel", "dataclasses", "urllib.request") if name in imports]


def test_a_huge_query_keeps_a_word_that_stands_among_repeats(repo):
    repo.commit({"otters.md": "# Otters\n\nThey hold hands.\n", "voles.md": "# Voles\n\nThey dig.\n"})
    noise = "retrying now " * 20_000

    found = repo.query(f"{noise} otters {noise}", mode="keyword", abstain=False)

    assert [hit.path for hit in found.hits] == ["otters.md"]
