import pytest

from holdfast.model.errors import HoldfastError
from holdfast.onboarding.sites import exposures

WORKFLOW = ".github/workflows/holdfast.yml"


def test_init_ends_with_what_it_found_and_what_to_do(repo):
    adrs = {f"docs/adr/000{n}-a.md": f"# A\n\nStatus: {status}\n" for n, status in enumerate(["accepted", "rejected"])}
    notes = {".serena/memories/style.md": "# Style\n\nTabs.\n", ".claude/settings.json": "{}"}
    repo.commit({"AGENTS.md": "See `src/a.py`.\n", "src/a.py": "a = 1\n", "mkdocs.yml": "", **adrs, **notes})
    repo.git("mv", "src/a.py", "src/b.py")
    repo.commit()

    result = repo.init(mode="keyword")

    found, _, steps = result.text().partition("Next:")
    assert "2 ADRs, 1 of them retired" in found
    assert "AGENTS.md:1 `src/a.py` moved to `src/b.py`" in found
    assert all(step in steps for step in ("check --docs --fix", "import --from serena", "holdfast install claude"))
    assert any(each.startswith("STORE_PUBLISHED") and "exclude_docs: /memory/" in each for each in result.warnings)
    assert any("exclude_docs: /memory/" in (check.hint or "") for check in repo.doctor().checks)


def test_init_works_in_a_clone_that_lacks_earlier_trees(repo):
    repo.commit({"AGENTS.md": "See `src/a.py`.\n", "src/a.py": "a = 1\n"})
    repo.git("rm", "src/a.py")
    repo.commit()
    repo.git("config", "uploadpack.allowFilter", "true")

    result = repo.clone("partial", "--filter=tree:0").init(mode="keyword")

    assert result.documents
    assert any("documents were not checked" in each for each in result.warnings)


@pytest.mark.parametrize(
    ("path", "settings", "line"),
    [
        ("mkdocs.yml", "nav:\n  - memory: memory.md\n# exclude_docs: memory/\n{}", "exclude_docs: /memory/"),
        ("docs/conf.py", "extensions = ['myst_parser']\n{}", 'exclude_patterns = ["memory"]'),
        ("website/docusaurus.config.js", "docs: {\n  path: '../docs',\n  {}\n}", "exclude: ['memory/**']"),
        ("docs/_config.yml", "theme: minima\n{}", "exclude: [memory]"),
        ("_config.yml", "{}", "exclude: [docs/memory]"),
        ("hugo.toml", "contentDir = 'docs'\n{}", "ignoreFiles = ['/memory/']"),
    ],
)
def test_the_line_that_is_given_for_a_site_ends_the_warning(repo, path, settings, line):
    repo.write(path, settings.replace("{}", ""))
    [exposure] = exposures(repo.workspace())
    assert f"`{line}`" in exposure.remedy

    repo.write(path, settings.replace("{}", line))
    assert exposures(repo.workspace()) == []


@pytest.mark.parametrize(
    ("path", "settings"),
    [
        ("mkdocs.yml", "docs_dir: manual\n"),
        ("mkdocs.yml", "exclude_docs: |\n  drafts/\n  memory/\n"),
        ("docs/conf.py", "extensions = []\n"),
        ("docs/conf.py", "extensions = ['myst_parser']\nexclude_patterns = [\n    'memory/**',\n]\n"),
        ("docs/docusaurus.config.ts", "export default {}\n"),
        ("docs/_config.yml", "exclude:\n- Gemfile\n- memory\n"),
        ("hugo.toml", "baseURL = 'x'\n"),
    ],
)
def test_a_site_that_leaves_the_store_out_gets_no_warning(repo, path, settings):
    repo.write(path, settings)
    assert exposures(repo.workspace()) == []


def test_team_keeps_what_is_there_commits_nothing_and_can_be_repeated(repo):
    head = repo.commit(
        {"AGENTS.md": "# Ours\r\nKeep this.", ".holdfast/config.toml": "# Ours\n[hooks]\ntrail = false\n"}
    )
    repo.git("remote", "add", "origin", "git@github.com:team/project.git")

    preview = repo.agent.init(mode="keyword", team=True, dry_run=True).text()
    assert all(line in preview for line in ('+review = "merge"', "+## Project memory", "--fail-on doubted"))
    with pytest.raises(HoldfastError, match="only a person"):
        repo.agent.init(mode="keyword", team=True)
    assert repo.git("status", "--short") == ""

    repo.init(mode="keyword", team=True)

    settings = repo.workspace().settings
    assert (settings.review, settings.hooks.trail) == ("merge", False)
    assert (repo.root / "AGENTS.md").read_bytes().startswith(b"# Ours\r\nKeep this.\r\n\r\n## Project memory\r\n")
    assert "--fail-on doubted" in repo.read(WORKFLOW)
    assert (repo.git("rev-parse", "HEAD"), repo.git("diff", "--cached")) == (head, "")
    assert repo.init(mode="keyword", team=True).planned_files == []


@pytest.mark.parametrize("files", [{}, {".github/workflows/ci.yml": "run: holdfast check --strict\n"}])
def test_team_adds_no_workflow_off_github_or_beside_an_existing_check(repo, files):
    repo.commit({"CLAUDE.md": "# Ours\n", **files})
    (repo.root / "AGENTS.md").symlink_to("CLAUDE.md")

    repo.init(mode="keyword", team=True)

    assert not (repo.root / WORKFLOW).exists()
    assert (repo.root / "AGENTS.md").is_symlink()
    assert "docs/memory/" in repo.read("CLAUDE.md")


def test_team_keeps_a_review_setting_that_was_chosen(repo):
    repo.commit({".holdfast/config.toml": 'review = "inbox"\n'})

    result = repo.init(mode="keyword", team=True)

    assert repo.read(".holdfast/config.toml") == 'review = "inbox"\n'
    assert any('review = "merge"' in step for step in result.steps)


def test_init_counts_as_retired_only_what_search_marks(repo):
    old, new = "# Mongo\n\nStatus: accepted\n", "# Postgres\n\nSupersedes [1](0001.md)\n"
    repo.commit({"docs/adr/0001.md": old, "docs/adr/0002.md": new})

    assert repo.init(mode="keyword").found.retired_adrs == 0
    assert {hit.status for hit in repo.query("Mongo", mode="keyword").hits} == {None}
