import pytest

from holdfast.formats.index_block import BEGIN, END
from tests.records.drafts import added

INDEX = "docs/memory/MEMORY.md"
ABOVE = f"# Map  \r\n\r\nCafé first.\r\n```\r\n{BEGIN}\r\n```\r\n"
BELOW = "\r\nLast words, with no line end"


def findings(repo, **options):
    return [(each.code, each.path, each.now) for each in repo.core_check(**options).findings]


@pytest.mark.parametrize("mode", ["mixed", "generated"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_authored_text_keeps_every_byte(repo, mode, encoding):
    file = repo.write(INDEX, f"{ABOVE}{BEGIN}\r\nstale\r\n{END}{BELOW}".encode(encoding))
    repo.write("docs/memory/notes/deep/a.md", "# A\n")

    assert len(repo.core_index(mode=mode).files) == 3

    text = file.read_bytes().decode(encoding)
    assert text.startswith(ABOVE + BEGIN) and text.endswith(END + BELOW) and text.encode(encoding) == file.read_bytes()
    assert "(notes/MEMORY.md)\r\n" in text and "stale" not in text
    assert repo.core_index(mode=mode).files == [] and findings(repo) == []


def test_authored_mode_only_starts_the_missing_ones(repo):
    repo.write(".holdfast/config.toml", '[core]\nindex = "authored"\n')
    repo.write(INDEX, "Mine.")
    repo.core_write("notes/a.md", text="# A\n")

    assert repo.core_index().files == ["docs/memory/notes/MEMORY.md"]

    assert (repo.read(INDEX), repo.read("docs/memory/notes/MEMORY.md")) == ("Mine.", "# Notes\n\n- [A](a.md)\n")


def test_generated_mode_follows_the_active_records(repo):
    repo.write(".holdfast/config.toml", '[core]\nindex = "generated"\n')
    old = added(repo, "Port [7100]")
    added(repo, "Salaries", access="human")
    assert "Port \\[7100\\]" in repo.read("docs/memory/facts/MEMORY.md")

    added(repo, "Port 7200", supersedes=[old.id])

    index = repo.read("docs/memory/facts/MEMORY.md")
    assert ("7200" in index, "7100" in index, "Salaries" in index, findings(repo)) == (True, False, False, [])


@pytest.mark.parametrize("kind", ["fact", "decision"])
@pytest.mark.parametrize("started", [False, True])
def test_two_branches_that_each_add_a_record_merge(repo, kind, started):
    if started:
        repo.init(mode="keyword"), repo.commit()
    other = repo.worktree("topic")
    added(repo, "One"), added(other, "Two", kind=kind)
    repo.core_index(), repo.commit(), other.commit()

    repo.git("merge", "topic", "-m", "Merge")

    assert findings(repo) == [] and repo.core_index().files == []


def test_unpaired_markers_are_reported_and_left_alone(repo):
    repo.write(INDEX, text := f"{BEGIN}\nMine, perhaps.\n")

    assert repo.core_index().warnings[0].startswith("FILE_SKIPPED")
    assert (repo.read(INDEX), findings(repo)) == (text, [("DAMAGED_INDEX", INDEX, None)])


def test_missing_indexes_fail_the_check_until_they_are_made(repo):
    repo.write("docs/memory/notes/deep/a.md", "A"), repo.write("docs/memory/skills/go/SKILL.md", "Go")

    run = repo.cli("core", "check")

    assert (run.returncode, run.stdout.count("MISSING_INDEX"), "skills" in run.stdout) == (1, 3, False)
    repo.core_index()
    assert repo.cli("core", "check").returncode == 0


@pytest.mark.parametrize(
    ("how", "now"),
    [("core write", "ops/ship%20it.md"), ("git mv", "ops/ship%20it.md"), ("mv", "ops/deploys.md"), ("rm", None)],
)
def test_a_stale_link_is_given_its_new_target(repo, how, now):
    old = repo.write("docs/memory/notes/deploys.md", "Run make deploy from main, then watch the graphs.\n")
    repo.write("docs/memory/ops/other.md", "Something else.\n")
    repo.write(INDEX, "# Map\n\nSee [deploys](notes/deploys.md#top).\n")
    if how == "core write":
        repo.core_write("notes/deploys.md", move_to="ops/ship it.md")
    elif how == "git mv":
        repo.commit()
        repo.write("docs/memory/ops/ship it.md", old.read_text() + "Twice.\n")
    elif how == "mv":
        repo.write("docs/memory/ops/deploys.md", "Rewritten.")
    old.unlink(missing_ok=True), repo.core_index()

    (finding,) = repo.core_check().findings

    assert (finding.code, finding.path, finding.line, finding.now) == ("STALE_LINK", INDEX, 3, now)


def test_code_addresses_and_the_projects_own_files_are_no_stale_links(repo):
    repo.write("README.md", "Hello")
    repo.write(
        INDEX, "`[a](a.md)`\n```\n[b](b.md)\n```\n[c](https://example.com/c.md) [d](#top) [e](../../README.md)\n"
    )

    assert findings(repo) == []
