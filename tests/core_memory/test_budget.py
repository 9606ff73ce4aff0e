import pytest

from tests.records.drafts import draft, ids, refused

WORDS = "Keep the store small and plain. "


@pytest.fixture
def small(repo):
    """A budget of 300 tokens."""
    repo.write(".holdfast/config.toml", "[core]\ncontext_window = 3000\nbudget_percent = 10\n")
    return repo


def test_the_default_is_15_percent_of_200_000(repo):
    assert repo.core().budget == 30_000


@pytest.mark.parametrize("actor", ["human", "agent"])
def test_a_write_past_the_budget_is_refused_with_advice(small, actor):
    run = small.cli("core", "write", "big.md", "--input", "-", stdin=WORDS * 100, actor=actor)

    assert run.returncode == 3
    assert all(text in run.stderr for text in ("CORE_BUDGET_EXCEEDED", "300", "subfolder", "MEMORY.md"))
    assert not (small.root / "docs").exists() and ids(small.inbox()) == []


def test_a_subfolder_takes_it_but_it_cannot_be_moved_back(small):
    assert small.core_write("notes/big.md", text=WORDS * 100).tokens <= 300

    with refused("CORE_BUDGET_EXCEEDED"):
        small.core_write("notes/big.md", move_to="big.md")


def test_all_stores_count_and_approval_checks_again(small):
    waiting = small.agent.core_write("a.md", text=WORDS * 18).records[0].id
    small.core_write("me.md", text=WORDS * 18, scope="global")

    with refused("CORE_BUDGET_EXCEEDED"):
        small.approve(waiting)

    assert ids(small.inbox()) == [waiting]


def test_an_over_budget_core_may_shrink_but_not_grow(small):
    small.write("docs/memory/big.md", WORDS * 100)

    with refused("CORE_BUDGET_EXCEEDED"):
        small.core_write("more.md", text="More.")

    assert small.core_write("big.md", text=WORDS * 90).tokens > 300
    assert small.core_write("big.md", move_to="notes/big.md").tokens <= 300


def test_compiling_leaves_out_whole_files_and_names_them(small):
    small.write("docs/memory/big.md", WORDS * 100), small.write("docs/memory/small.md", "Use tabs.")

    result = small.core()

    assert [file.loaded for file in result.files] == [False, True] and result.tokens > result.budget
    assert "big.md" in result.text and "Use tabs." in result.text and WORDS not in result.text
    assert result.warnings[0].startswith("CORE_BUDGET_EXCEEDED")
    assert "CORE_BUDGET_EXCEEDED" in [finding.code for finding in small.core_check().findings]


def test_warn_writes_and_loads_everything(small):
    small.config("core.over_budget", "warn")

    for result in (small.core_write("big.md", text=WORDS * 100), small.core()):
        assert sum(warning.startswith("CORE_BUDGET_EXCEEDED") for warning in result.warnings) == 1

    assert WORDS * 99 in small.core().text


def test_records_never_push_core_memory_past_its_budget(small):
    small.core_write("style.md", text=WORDS * 10)
    small.add([draft(f"Service {number} listens on a port of its own") for number in range(60)])

    result = small.core()

    (folder,) = result.folders
    assert result.tokens <= 300 and result.warnings == [] and len(folder.files) + folder.more == 60
