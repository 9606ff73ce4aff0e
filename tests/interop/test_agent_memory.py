import posixpath

from hypothesis import given, settings
from hypothesis import strategies as st

from holdfast.formats.links import relative_links
from holdfast.interop.agent_memory_export import Note, write_folder
from holdfast.interop.import_batch import Omissions
from tests.interop.letta_rules import violations
from tests.interop.sources import everything, left, note, tree, write
from tests.scratch import Repo

FOLDER = {
    "MEMORY.md": "# Memory\n\nAsk before a deploy.\n\n- [Persona](persona.md)\n- [Ops](ops/MEMORY.md)\n",
    "persona.md": note("Persona", "How to answer", "Be brief."),
    "ops/MEMORY.md": "# Ops\n\n- [Rollback](rollback.md)\n",
    "ops/rollback.md": note("Roll back first", "When a deploy fails", "Debug afterwards."),
    "ops/chart.png": b"\x89PNG",
    "skills/release/SKILL.md": note("release", "Cut a release", "Tag it."),
    ".git/config": "",
}


def texts(folder):
    return {name: data.decode() for name, data in tree(folder).items()}


def reachable(files):
    """The files that links lead to from the root index."""
    found, waiting = set(), ["MEMORY.md"]
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += [posixpath.join(posixpath.dirname(path), link.target) for link in relative_links(files[path])]
    return found


def test_nothing_of_a_folder_is_served_before_review(repo, tmp_path):
    source = write(tmp_path / "letta", FOLDER)

    result = repo.import_(source)

    assert (result.from_, left(result)) == ("agent-memory", {"ops/chart.png": "NOT_CARRIED", "skills/": "NOT_CARRIED"})
    assert not (repo.root / "docs").exists()
    assert repo.import_(source).records == []
    repo.approve([each.id for each in result.records])
    assert "Be brief." in repo.read("docs/memory/persona.md")
    assert repo.read("docs/memory/memory-notes.md") == "# Memory\n\nAsk before a deploy.\n"
    assert [each.body for each in repo.list().records] == ["When a deploy fails\n\nDebug afterwards."]
    again = repo.import_(source)
    assert (again.records, again.known) == ([], 3)


def test_the_first_layout_has_its_core_memory_in_system(repo, tmp_path):
    files = {
        "system/human/prefs.md": "---\ndescription: Habits\n---\nUses fish.\n",
        "todo.md": "Renew the certificate.",
    }

    result = repo.import_(write(tmp_path / "letta", files), approve=True)

    assert result.files == ["docs/memory/human-prefs.md"]
    assert [each.title for each in result.records] == ["todo"]


def test_a_core_file_past_the_budget_is_listed(repo, tmp_path):
    repo.write(".holdfast/config.toml", "[core]\ncontext_window = 4000\n")
    files = {"MEMORY.md": "", "large.md": "many words " * 2000, "small.md": "Fits."}

    result = repo.import_(write(tmp_path / "letta", files), approve=True)

    assert (left(result), result.files) == ({"large.md": "CORE_BUDGET_EXCEEDED"}, ["docs/memory/small.md"])


def test_another_holdfast_store_keeps_its_records(repo, tmp_path):
    (old,) = repo.add(kind="fact", title="Port", body="7000").records
    repo.supersede(old.id, body="7100")
    other = Repo.create(tmp_path / "other")

    other.import_(repo.root / "docs/memory")

    assert tree(other.root / "docs") == tree(repo.root / "docs")


def test_an_export_is_what_agents_are_served_in_lettas_form(repo, tmp_path):
    repo.core_write("style.md", text="# Style\n\nShort functions.\n")
    repo.core_write("MEMORY.md", text="# Our memory\n\nStart with the style.\n")
    repo.add(kind="decision", title="Cache: no", body="It went stale.", sources=["#9"], tags=["speed"])
    repo.add(kind="fact", title="Salaries", body="Private.", access="human")
    repo.add(kind="fact", title="Freeze", body="Over.", expires="2001-01-01")
    repo.add(kind="fact", title="Mine", body="Personal.", scope="global")
    repo.archive(repo.add(kind="fact", title="Old", body="Gone.").records[0].id)
    repo.propose(kind="fact", title="Guess", body="Unreviewed.", sources=["#1"])

    result = repo.export(tmp_path / "out", to="agent-memory")

    files = texts(tmp_path / "out")
    whole = "".join(files.values())
    assert (violations(files), reachable(files), result.record_count) == ([], set(files), 1)
    assert files["MEMORY.md"].startswith("# Our memory\n\nStart with the style.\n")
    assert all(text in whole for text in ("Short functions.", "It went stale.", "Sources: #9", "Tags: speed"))
    assert not any(text in whole for text in ("Salaries", "Freeze", "Personal", "Gone", "Guess"))
    assert len(result.skipped) == 3
    other = Repo.create(tmp_path / "other")
    other.import_(tmp_path / "out", approve=True, scope="project")
    assert ("decision", "Cache: no") in [(each.kind, each.title) for each in everything(other)]


def test_what_is_past_lettas_limits_is_split_or_moved_and_stays_linked():
    lines = [f"Line {number} of a long text." for number in range(3000)]
    notes = [Note(f"facts/fact-{number}.md", f"Fact number {number} " * 4, "d", "x") for number in range(600)]
    notes += [Note("a/b/c/d/deep.md", "Deep", "d", "x"), Note("huge.md", "Huge", "d", "\n".join(lines))]
    omissions = Omissions()

    files = write_folder(notes, omissions)

    assert (violations(files), reachable(files)) == ([], set(files))
    assert set(lines) <= {line for text in files.values() for line in text.split("\n")}
    assert [each.origin for each in omissions.listed()] == ["a/b/c/d/deep.md", "huge.md"]


NAMES = st.sampled_from(["a", "A", "MEMORY", "memory", "index", "core", "x.md", "x", "Skills", "é?", "b c", "..."])
PATHS = st.lists(NAMES, min_size=1, max_size=5).map(lambda names: "/".join(names) + ".md")
BODIES = st.builds(str.__mul__, st.sampled_from(["x", "---\n", "ü\n\n"]), st.sampled_from([1, 1200, 9000, 30_000]))


@settings(max_examples=60)
@given(st.lists(st.builds(Note, PATHS, st.text(max_size=200), st.text(max_size=300), BODIES), max_size=12))
def test_any_notes_give_a_folder_that_letta_accepts(notes):
    files = write_folder(notes, Omissions())

    assert violations(files) == []
    assert len({path.lower() for path in files}) == len(files)
    assert sum(text.count("ü") for text in files.values()) >= sum({each.body.count("ü") for each in notes})


def test_an_export_keeps_the_description_of_a_file_that_is_read_on_demand(repo, tmp_path):
    repo.core_write("notes/deploys.md", text=note("Deploys", "Read before a release", "Tag it first."))

    repo.export(tmp_path / "out", to="agent-memory")

    assert "description: Read before a release\n" in texts(tmp_path / "out")["notes/deploys.md"]
