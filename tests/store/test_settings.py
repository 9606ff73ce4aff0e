import pytest

from holdfast import HoldfastError

FILE = ".holdfast/config.toml"


def value(repo, key):
    (setting,) = repo.config(key).settings
    return setting.value, setting.origin


def test_this_clone_overrules_the_team_which_overrules_the_person(repo):
    for scope, hits in (("global", "1"), ("project", "2"), ("local", "3")):
        repo.config("memory.recall_hits", hits, scope=scope)
        assert value(repo, "memory.recall_hits") == (int(hits), scope)

    repo.config("memory.recall_hits", unset=True, scope="local")
    assert value(repo, "memory.recall_hits") == (2, "project")


def test_a_change_keeps_comments_and_line_ends(repo):
    repo.write(FILE, '# ours\r\n[core]\r\nrefresh = "turn" # why\r\n')
    assert repo.cli("config", "review", "merge").returncode == 0

    saved = (repo.root / FILE).read_bytes()
    assert b'refresh = "turn" # why\r\n' in saved
    assert (value(repo, "review"), value(repo, "core.refresh")) == (("merge", "project"), ("turn", "project"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_as_windows_saves_them(repo, encoding):
    repo.write(FILE, 'Review = "Merge"\r\n'.encode(encoding))
    assert value(repo, "review") == ("merge", "project")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("review = ", "not valid TOML"),
        ('reveiw = "merge"', 'did you mean "review"'),
        ('review = "never"', "must be one of inbox, merge"),
        ('[memory]\ndir = "../../elsewhere"', "stays inside"),
        ("format = 2", "format 2"),
    ],
)
def test_a_fault_in_the_settings_costs_a_warning_and_fails_doctor(repo, text, cause):
    repo.write(FILE, text)

    assert any(cause in warning for warning in repo.recall().warnings)
    assert value(repo, "memory.dir") == ("docs/memory", "default")
    assert repo.cli("doctor").returncode == 1


def test_settings_from_a_later_version_are_not_rewritten(repo):
    repo.write(FILE, "format = 2\n")
    with pytest.raises(HoldfastError, match="FORMAT_UNSUPPORTED"):
        repo.config("review", "merge")
    assert repo.read(FILE) == "format = 2\n"


def test_an_agent_cannot_switch_review_off(repo):
    with pytest.raises(HoldfastError, match="NOT_PERMITTED"):
        repo.agent.config("review", "merge")


def test_a_model_that_a_person_chooses_is_their_own_setting(repo):
    assert repo.config("search.model", "/models/mine").settings[0].origin == "local"
    assert repo.git("status", "--porcelain") == ""
    assert repo.config("search.model", unset=True).settings[0].origin == "default"
    assert repo.config("search.model", "models/ours", scope="project").settings[0].origin == "project"


def test_cached_settings_follow_every_edit_and_survive_a_damaged_cache(repo):
    cache = repo.root / ".git/holdfast/cache"
    cache.mkdir(parents=True, exist_ok=True)
    for hits in (1, 2, 3):
        repo.write(FILE, f"[memory]\nrecall_hits = {hits}\n")
        assert value(repo, "memory.recall_hits") == value(repo, "memory.recall_hits") == (hits, "project")

    (saved,) = cache.glob("settings-*.json")
    for damage in (b"", b"[1]", b"{}", b"\xff"):
        saved.write_bytes(damage)
        assert value(repo, "memory.recall_hits") == (3, "project")

    repo.write(FILE, "[memory]\nrecall_hits = -1\n")
    assert [len(repo.config("review").warnings) for _ in range(2)] == [1, 1]


def conflict(ours, theirs, before="[memory]\n"):
    return f"{before}<<<<<<< HEAD\n{ours}\n||||||| base\n=======\n{theirs}\n>>>>>>> other\n"


@pytest.fixture
def moved(repo):
    """A store in a folder of the team's choosing, with a retired and an unreviewed record."""
    repo.config("memory.dir", "notes")
    old = repo.add(kind="fact", title="Okapi port", body="Okapi is on 7100.").records[0]
    repo.supersede(old.id, body="Okapi is on 7200.")
    repo.commit({"notes/facts/guess.md": "---\ntitle: Okapi guess\nstatus: candidate\n---\nOkapi is unreviewed.\n"})
    assert served(repo) == {"7200"}
    return repo


def served(repo, **options):
    text = repo.agent.query("okapi", mode="keyword", **options).text()
    return {word for word in ("is on 7100", "7200", "unreviewed", "is excluded") if word in text}


def test_what_both_sides_of_a_conflict_agree_on_still_holds(moved):
    moved.write(FILE, conflict("recall_hits = 4", "recall_hits = 5", '[memory]\ndir = "notes"\n'))

    assert served(moved) == {"7200"}
    added = moved.add(kind="fact", title="New", body="New.")
    assert added.records[0].path.startswith("notes/")
    assert "merge conflict markers" in added.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        conflict('dir = "notes"', 'dir = "kb"'),
        '[memory]\ndir = "notes\n',
        '[memory]\ndir = ["notes"]\n',
        '[memroy]\ndir = "notes"\n',
        '[memory]\ndri = "notes"\n',
        'dir = "notes"\n',
        'format = 2\n[memory]\ndir = "notes"\n',
    ],
)
def test_a_store_whose_folder_cannot_be_read_is_neither_served_nor_written_nor_vouched_for(moved, text):
    moved.write(FILE, text)

    assert served(moved) == served(moved) == set()
    for command in (moved.check, lambda: moved.add(kind="fact", title="New", body="New.")):
        with pytest.raises(HoldfastError, match="STORE_UNAVAILABLE"):
            command()
    assert not (moved.root / "docs").exists()
    moved.git("checkout", FILE)
    assert served(moved) == {"7200"}


@pytest.mark.parametrize("text", ['[search]\nexclude = ["old/**"', "[search]\ninclude = 3", "[search]\nexlude = []"])
def test_documents_are_not_searched_while_the_rules_for_them_cannot_be_read(repo, text):
    repo.add(kind="fact", title="Okapi port", body="Okapi is on 7200.")
    repo.commit({"old/okapi.md": "# Okapi\n\nOkapi is excluded.\n", FILE: text})

    assert served(repo) == {"7200"}


def test_an_unreadable_file_does_not_let_a_looser_layer_through(repo):
    repo.commit({FILE: 'review = "merge"\n[core]\nagent_writable = ["**"]\n'})
    repo.write(".git/holdfast/config.toml", 'review = "inbox\n[core]\nagent_writable = []\n[usage]\nlog = false\n')

    assert [value(repo, key)[0] for key in ("review", "core.agent_writable", "usage.log")] == ["inbox", [], False]


def test_retired_and_unreviewed_records_are_withheld_wherever_they_lie(moved):
    moved.git("mv", "notes", "kb")
    moved.commit()
    assert served(moved) == {"7200"}

    moved.config("memory.dir", "kb")
    moved.commit()
    assert served(moved, at="HEAD~2") == {"7200"}
    assert [hit.id is not None for hit in moved.query("okapi", mode="keyword", at="HEAD~2").hits] == [True]
