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
