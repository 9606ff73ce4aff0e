"""The documents that a team already has: ADRs, rule files, changelogs, copies, comments and front matter."""

import hashlib
import json

import pytest

import holdfast
from holdfast.search.hook_lookup import records_for_prompt
from tests.search.searching import codes, found


def hits(repo, text, **options):
    return repo.query(text, mode="keyword", **options).hits


def adr(title, status, decision):
    return f"# {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n"


@pytest.fixture
def decided(repo):
    repo.commit(
        {
            "docs/adr/1.md": adr("Store orders in Redis", "Rejected", "We store orders in Redis."),
            "docs/adr/2.md": adr("Store orders in Mongo", "Superseded by [4](4.md)", "We store orders in Mongo."),
            "docs/adr/3.md": adr("Use Couch", "Accepted", "We store orders in Couch."),
            "docs/adr/4.md": adr("Use Postgres", "Accepted\n\nSupersedes [3](3.md)", "We store orders in Postgres."),
            "docs/adr/5.md": adr("Use Riak", "Proposed\n\nSupersedes [4](4.md)", "We store orders in Riak."),
        }
    )
    return repo


def test_retired_adrs_are_marked_and_follow_the_current_one(decided):
    first_hits = {}
    for hit in hits(decided, "where do we store orders", top_k=10):
        first_hits.setdefault(hit.title, (hit.status, hit.successor))

    assert list(first_hits)[:2] == ["Use Postgres", "Use Riak"]
    assert first_hits == {
        "Use Postgres": (None, None),
        "Use Riak": ("proposed", None),
        "Store orders in Redis": ("rejected", None),
        "Store orders in Mongo": ("superseded", "docs/adr/4.md"),
        "Use Couch": ("superseded", "docs/adr/4.md"),
    }


def test_packets_show_the_mark(decided):
    for packet in (decided.recall("store orders in Mongo"), decided.context_pack("store orders in Mongo")):
        assert "(superseded by docs/adr/4.md)" in packet.text()


def test_a_status_can_be_asked_for(decided):
    assert "docs/adr/1.md" in (text := decided.cli("query", "orders", "--status", "archived").stdout)
    assert "docs/adr/4.md" not in text


def test_a_people_only_document_is_not_named_as_a_successor(repo):
    secret = "---\naccess: human\n---\n" + adr("Sell up", "Accepted\n\nSupersedes [1](1.md)", "We sell.")
    repo.commit({"adr/1.md": adr("Otters", "Accepted", "We keep otters."), "adr/sell.md": secret})

    assert {hit.successor for hit in hits(repo.agent, "otters")} == {None}


RULES = {
    "AGENTS.md": "Geckos are green.\n",
    "web/AGENTS.md": "Geckos climb.\n",
    "CLAUDE.md": "Geckos are small.\n",
    ".cursorrules": "Geckos chirp.\n",
    ".clinerules": "Geckos shed.\n",
    ".windsurfrules": "Geckos hunt.\n",
    ".cursor/rules/all.mdc": "---\nalwaysApply: true\n---\nGeckos bask.\n",
    ".cursor/rules/ts.mdc": "---\ndescription: Use when: editing\nglobs: *.ts,*.tsx\n---\nGeckos sleep.\n",
    ".claude/rules/all.md": "Geckos lick.\n",
    ".claude/rules/py.md": '---\npaths: ["**/*.py"]\n---\nGeckos blink.\n',
    ".github/instructions/all.instructions.md": '---\napplyTo: "**"\n---\nGeckos stick.\n',
}


def test_a_host_is_sent_every_rule_but_those_it_always_loads(repo):
    repo.commit(RULES)
    loaded = {
        "human": set(),
        "agent:other": set(),
        "agent:codex": {"AGENTS.md"},
        "agent:claude-code": {"CLAUDE.md", ".claude/rules/all.md"},
        "agent:cursor": {"AGENTS.md", "CLAUDE.md", ".cursorrules", ".cursor/rules/all.mdc"},
        "agent:vscode": {"AGENTS.md", "CLAUDE.md", ".github/instructions/all.instructions.md"},
    }
    for actor, own in loaded.items():
        reader = holdfast.open(repo.root, actor=actor)
        assert set(found(reader, "geckos", top_k=20)) == RULES.keys() - own
        assert set(found(reader, "geckos", top_k=20, kind=["instructions"])) == RULES.keys()


def test_what_claude_md_imports_is_not_sent_again(repo):
    repo.commit({"AGENTS.md": "Geckos are green.\n", "CLAUDE.md": "@AGENTS.md\n"})

    assert found(holdfast.open(repo.root, actor="agent:claude-code"), "geckos") == []


def changelog(name):
    return (
        f"# Changelog\n\n## [2.1.0](https://example.com) - 2024-05-01\n\n### Fixed\n\n- Retry {name} uploads\n"
        f"  - also large ones\n- Close idle {name} sockets\n\n## 2.0.0\n\n- Add {name} uploads\n"
    )


def test_a_changelog_is_searched_entry_by_entry_with_its_version(repo):
    repo.commit({"CHANGELOG.md": changelog("web"), "docs/history.md": "# History\n\n- We began in a shed.\n"})

    hit = hits(repo, "retry large uploads", view="full")[0]
    assert (hit.kind, hit.section_title, hit.lines) == ("changelog", "2.1.0 - 2024-05-01: Fixed", [7, 8])
    assert hit.text == "- Retry web uploads\n  - also large ones"
    assert hits(repo, "shed")[0].kind == "doc"


def test_changelogs_do_not_crowd_out_the_docs(repo):
    logs = {f"packages/p{number}/CHANGELOG.md": changelog(f"p{number}") for number in range(70)}
    repo.commit(logs | {"docs/uploads.md": "# Uploads\n\nA failed upload gets one retry, after a short pause.\n"})

    assert [hit.kind for hit in hits(repo, "retry uploads")] == ["doc", "changelog", "changelog"]


def test_identical_passages_are_one_hit(repo):
    text = "Bookmarks are named pointers to revisions, and move when a revision is rewritten.\n"
    copies = {f"v{number:02}/a.md": f"# Bookmarks\n\n{text}" for number in range(70)}
    repo.commit(copies | {"site/a.md": f"# Pointers\n\n{text}", "other.md": "Delete old bookmarks.\n"})

    first, second = hits(repo, "bookmarks")
    assert (first.path, first.also_in[0], second.path) == ("v00/a.md", "v01/a.md", "other.md")


def test_a_short_text_under_another_heading_is_another_hit(repo):
    repo.commit({"a.md": "# Windows\n\nNot supported.\n", "b.md": "# Solaris\n\nNot supported.\n"})

    assert found(repo, "supported") == ["a.md", "b.md"]


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("d.md", "# Deploy\n\n<!--\n## Old\n```\nnarwhal\n-->\n\nUse orca.\n", 9),
        ("d.md", "# Deploy <!-- narwhal -->\n\nUse <!-- narwhal --> orca.\n", 3),
        ("d.mdx", "# Deploy\n\n{/* narwhal\n*/}\n\nUse orca.\n", 6),
        ("d.rst", "Deploy\n======\n\n.. Once:\n\n   narwhal\n\n.. note:: Use orca.\n", 8),
        ("d.adoc", "= Deploy\n\n////\n== narwhal\n////\n// narwhal\nUse orca.\n", 7),
        ("docs/memory/facts/d.md", "# Deploy\n\n<!-- narwhal -->\nUse orca.\n", 4),
    ],
)
def test_what_is_commented_out_is_not_served(repo, path, text, line):
    repo.commit({path: text})

    assert found(repo, "narwhal") == []
    assert [(hit.section_title, hit.lines[0]) for hit in hits(repo, "orca")] == [("Deploy", line)]


def test_a_comment_in_code_is_an_example(repo):
    repo.commit({"a.md": "Open with `<!--`, narwhal, and close with `-->`.\n", "b.md": "```\n<!-- narwhal -->\n```\n"})

    assert set(found(repo, "narwhal")) == {"a.md", "b.md"}


def test_front_matter_is_searched(repo):
    repo.commit(
        {
            "keys.md": "---\ndescription: The pelican vault\naliases: [keyroll]\nlayout: wide\n---\nMonthly.\n",
            "Walrus service.md": "---\nowner: Team Blue\n---\n",
            "p.md": '+++\ntitle = "Lemur care"\n[taxonomies]\ntags = ["zoo"]\n+++\n\nFeed them mangoes.\n',
            "docs/memory/facts/a.md": "---\nid: back\nname: Undo\ndescription: A heron deploy\n---\nDebug later.\n",
        }
    )

    assert found(repo, "pelican") == found(repo, "keyroll") == ["keys.md"]
    assert found(repo, "wide") == []
    assert found(repo, "walrus service") == found(repo, "team blue") == ["Walrus service.md"]
    assert found(repo, "heron") == ["back"]
    [hit] = hits(repo, "mangoes", tag=["zoo"])
    assert (hit.section_title, hit.lines, hit.excerpt) == ("Lemur care", [7, 7], "Feed them mangoes.")


def test_a_document_in_lfs_is_read_or_named(repo):
    def pointer(content):
        oid = hashlib.sha256(content).hexdigest()
        return oid, f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(content)}\n"

    oid, fetched = pointer(b"Narwhals migrate.\n")
    repo.write(f".git/lfs/objects/{oid[:2]}/{oid[2:4]}/{oid}", "Narwhals migrate.\n")
    repo.commit({"big.md": fetched, "absent.md": pointer(b"Other")[1]})

    result = repo.query("narwhals", mode="keyword")
    assert ([hit.path for hit in result.hits], codes(result)) == (["big.md"], ["FILE_SKIPPED"])
    assert "absent.md is not searched: it is in Git LFS" in result.warnings[0]
    assert found(repo, "oid sha256") == []


@pytest.mark.parametrize("fence", ["```json\n{}\n```\n", "\n~~~\n{}\n~~~", "```JSON {}```"])
def test_json_in_a_fence_is_read(repo, fence):
    payload = json.dumps({"goal": "Fix ```it```", "summary": "Begun"})

    assert repo.cli("wrap", "--input", "-", stdin=fence.format(payload)).returncode == 0
    assert repo.recall().goal == "Fix ```it```"


def test_a_quoted_format_keeps_the_settings(repo):
    repo.write(".holdfast/config.toml", 'format = "1"\nreview = "merge"\n')

    assert repo.workspace().settings.review == "merge"


def test_hooks_do_not_deliver_a_retired_adr_from_the_store(repo):
    adrs = {"1": ("Store orders in Mongo", "Superseded by ADR 2"), "2": ("Store orders in Postgres", "Accepted")}
    repo.commit({f"docs/memory/decisions/{name}.md": adr(*head, "As titled.") for name, head in adrs.items()})
    hits(repo, "orders")

    delivered = records_for_prompt(repo.workspace("agent"), "where do we store orders")
    assert [record.title for record in delivered] == ["Store orders in Postgres"]


def test_words_that_a_large_corpus_never_uses_raise_the_bar(repo):
    sections = "".join(f"## Option {number}\n\nIt sets limit {number}.\n\n" for number in range(600))
    repo.commit({"options.md": sections, "speed.md": "## Tip\n\nRaise the speed.\n\n" * 8})

    assert found(repo, "speed") == ["speed.md"]
    assert found(repo, "what is the speed of light") == []
