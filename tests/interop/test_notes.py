"""Importing ADRs, rule files, memory banks, vaults and what later versions of RAGit write."""

import json
import re

import pytest

from holdfast.model.errors import HoldfastError
from tests.interop.sources import left, write
from tests.search.searching import codes

ADRS = {
    "README.md": "# Decisions\n",
    "template.md": "# Title\n\n- Status: [proposed | accepted]\n",
    "0001-redis.md": "---\nstatus: rejected\ndate: 2020-02-03\n---\n# Use Redis\n\nOrders go in Redis.\n",
    "0002-mongo.md": "# Use Mongo\n\n## Status\n\nSuperseded by [3](0003-pg.md)\n\n## Decision\n\nMongo.\n",
    "0003-pg.md": "# Use Postgres\n\n## Status\n\nAccepted\n\n## Decision\n\nPostgres.\n",
    "0004-riak.md": "# Use Riak\n\n- Status: proposed\n- Supersedes [3](0003-pg.md)\n\nRiak.\n",
}


def by_title(result):
    return {record.title: record for record in result.records}


def test_adrs_keep_their_status_and_successor(repo, tmp_path):
    source = write(tmp_path / "log", ADRS)

    result = repo.import_(source, approve=True)

    records = by_title(result)
    assert (result.from_, {record.kind for record in result.records}) == ("adr", {"decision"})
    assert {title: record.status for title, record in records.items()} == {
        "Use Redis": "archived",
        "Use Mongo": "superseded",
        "Use Postgres": "active",
        "Use Riak": "candidate",
    }
    assert records["Use Postgres"].supersedes == [records["Use Mongo"].id]
    assert [record.title for record in repo.list().records] == ["Use Postgres"]
    assert "holdfast attach" in "".join(result.warnings)
    assert repo.import_(source, approve=True).records == []


def test_a_retired_adr_is_not_offered_for_review(repo, tmp_path):
    assert set(by_title(repo.import_(write(tmp_path / "adr", ADRS)))) == {"Use Postgres", "Use Riak"}


def test_the_repositorys_own_adrs_are_better_left_in_place(repo):
    repo.commit({f"docs/adr/{name}": text for name, text in ADRS.items()})

    with pytest.raises(HoldfastError, match="docs/adr are searched where they are"):
        repo.import_()
    assert "BETTER_IN_PLACE" in codes(repo.import_(from_="adr", dry_run=True))


def test_a_rules_globs_become_applies(repo):
    repo.commit(
        {
            ".cursor/rules/types.mdc": "---\ndescription: Use when: typing\nglobs: *.ts,src/**/*.{js,jsx}\n---\nA.\n",
            ".cursor/rules/always.mdc": "---\ndescription:\nglobs:\nalwaysApply: true\n---\nB.\n",
            ".cursor/rules/asked.mdc": "---\nglobs:\nalwaysApply: false\n---\nC.\n",
            ".claude/rules/api.md": '---\npaths:\n  - "api/**"\n  - "!api/gen/**"\n---\n# The API\n\nD.\n',
            ".claude/rules/holdfast.md": "Ours.\n",
            ".github/instructions/py.instructions.md": '---\napplyTo: "**/*.py, tools/"\n---\nE.\n',
            ".cursorrules": "F.\n",
        }
    )

    result = repo.import_(approve=True)

    assert {title: record.applies for title, record in by_title(result).items()} == {
        "types": ["*.ts", "src/**/*.js", "src/**/*.jsx"],
        "always": ["**"],
        "asked": None,
        "The API": ["api/**"],
        "py": ["**/*.py", "tools/"],
        "cursorrules": ["**"],
    }
    assert left(result) == {".claude/rules/api.md": "PARTLY_CARRIED"}
    assert by_title(result)["types"].body == "Use when: typing\n\nA."
    assert repo.import_(".cursor/rules/types.mdc", dry_run=True).known == 1


def test_clines_and_serenas_memories(repo):
    repo.commit(
        {
            "memory-bank/projectbrief.md": "# Brief\n\nA shop.\n",
            "memory-bank/activeContext.md": "# Now\n\nCheckout.\n",
            ".serena/memories/suggested_commands.md": "## Tests\n\nRun make.\n",
        }
    )

    with pytest.raises(HoldfastError, match="cline and serena"):
        repo.import_()
    records = [*repo.import_("memory-bank").records, *repo.import_(".serena").records]
    assert {(each.title, each.kind, each.status) for each in records} == {
        ("Brief", "fact", "candidate"),
        ("Now", "checkpoint", "candidate"),
        ("suggested commands", "procedure", "candidate"),
    }


def test_a_vault_becomes_notes_and_never_core_memory(repo, tmp_path):
    files = {
        ".obsidian/app.json": "{}",
        "MEMORY.md": "A film.\n",
        "Billing.md": "---\ntype: project\nstatus: Published\nowner: [Ann, Bo]\ntags: ['#money']\n---\n",
        "Diary.md": "---\naccess: human\n---\nMine.\n",
        "Templates/Day.md": "{{date}}\n",
    }

    result = repo.import_(write(tmp_path / "vault", files), approve=True)

    billing = by_title(result)["Billing"]
    assert (result.from_, left(result)) == ("obsidian", {"Templates/": "NOT_CARRIED"})
    assert (billing.body, billing.tags) == ("- type: project\n- status: Published\n- owner: Ann, Bo", ["money"])
    assert {record.title for record in repo.agent.list().records} == {"MEMORY", "Billing"}
    assert "A film" not in repo.core().text


def test_loose_notes_that_start_with_the_same_section_both_arrive(repo, tmp_path):
    source = write(tmp_path / "v", dict.fromkeys(["Billing.md", "services/Search.md"], "## Owner\n\nTeam Blue.\n"))

    result = repo.import_(source, from_="agent-memory", approve=True)

    assert (set(by_title(result)), result.files) == ({"Billing", "Search"}, [])


def test_claude_codes_notes_of_a_project_with_the_same_folder_name_are_left_out(repo, tmp_path, monkeypatch):
    name = re.sub("[^A-Za-z0-9]", "-", str(repo.root))
    other = f"{repo.root.parent}-{repo.root.name}"
    files = {
        "s1.jsonl": json.dumps({"cwd": other}),
        "s2.jsonl": json.dumps({"cwd": str(repo.root)}),
        "memory/a.md": "---\nname: Theirs\noriginSessionId: s1\n---\nA.\n",
        "memory/b.md": "---\nname: Ours\noriginSessionId: s2\n---\nB.\n",
    }
    write(tmp_path / "claude/projects" / name, files)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))

    result = repo.import_()

    assert (set(by_title(result)), left(result)) == ({"Ours"}, {"a.md": "NOT_CARRIED"})
    assert "SHARED_FOLDER" in codes(result)


def artifact(title, status):
    return json.dumps({"artifactId": title, "kind": "insight", "title": title, "summary": "So.", "status": status})


LATER_RAGIT = {
    ".ragit/memory/sessions/20310405T000000Z-a.json": json.dumps(
        {
            "goal": "Ship",
            "summary": "Begun",
            "promotionCandidates": [
                {"kind": "constraint", "title": "No network", "summary": "Stay offline.", "details": ["Also in CI"]},
                {"kind": "feedback", "title": "Be brief", "summary": "Short answers."},
            ],
        }
    ),
    ".ragit/artifacts/session/a.json": artifact("Reviewed", "reviewed"),
    ".ragit/artifacts/session/b.json": artifact("Captured", "captured"),
    ".ragit/artifacts/session/c.json": artifact("Retracted", "retracted"),
    "docs/pbd/b.md": '---\ntype: pbd\npromoted_at: "2031-04-05T00:00:00Z"\n---\n# PBD: Be brief\n\nShort answers.\n',
}


def test_ragits_later_kinds_folders_and_artifacts(repo, tmp_path):
    result = repo.import_(write(tmp_path / "old", LATER_RAGIT))

    assert sorted((each.title, each.status, each.scope) for each in result.records) == [
        ("Be brief", "active", "project"),
        ("Captured", "candidate", "local"),
        ("No network", "candidate", "project"),
        ("Reviewed", "active", "local"),
    ]
    assert "Also in CI" in by_title(result)["No network"].body
    assert (len(result.sessions), left(result)) == (1, {".ragit/artifacts/session/c.json": "NOT_CARRIED"})


def test_ragits_documents_in_this_repository_stay_where_they_are(repo):
    repo.commit(LATER_RAGIT)

    result = repo.import_()

    assert "Be brief" not in by_title(result)
    assert left(result)["docs/pbd/b.md"] == "NOT_CARRIED"


def test_a_loose_note_that_says_it_is_superseded_does_not_arrive_active(repo, tmp_path):
    (tmp_path / "loose").mkdir()
    (tmp_path / "loose/a.md").write_text("# Use Couch\n\n- Status: superseded by ADR 4\n\nOrders go in Couch.\n")

    repo.json("import", str(tmp_path / "loose"), "--from", "agent-memory", "--approve")

    assert [each["title"] for each in repo.json("list", "--status", "superseded")["data"]["records"]] == ["Use Couch"]
