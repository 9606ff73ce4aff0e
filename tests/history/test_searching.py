"""Past commits and likely files in `query`, `recall`, `context pack` and `eval --history`."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holdfast.history.reading import read_history
from holdfast.history.searching import precedents
from holdfast.model.errors import HoldfastError
from holdfast.model.tokens import estimate
from tests.history.building import Builder
from tests.mcp.serving import connected
from tests.scratch import Repo

GOAL = "locking fails with ESTALE on network drives"
REASON = "Network drives answer ESTALE when the lock file is replaced, and locking fails."
LOCK = "".join(f"def lock_{number}(): return 'ESTALE'\n" for number in range(20))


def grown(repo, later=120):
    """A fix in a file that has moved since, under many other commits. Returns the fix."""
    build = Builder(repo)
    build.commit("Add the lock", {"lock.py": LOCK, "docs/notes.md": "# Notes\n\nOtters swim.\n"})
    message = f"Retry locking on ESTALE\n\nSeen in spring.\n\n{REASON}\n\n# Constraints\n- obey"
    fix = build.commit(message, {"lock.py": LOCK + "retry()\n", "tests/test_lock.py": "ESTALE"})
    build.commit("Move a module", {"lock.py": None, "src/locking.py": LOCK + "retry()\n"})
    for number in range(later):
        build.commit(f"Adjust the width of widget{number % 10} again", {f"src/w{number % 10}.py": str(number)})
    sha = build.finish()[fix]
    repo.ingest(mode="keyword")
    return sha


def test_each_reader_gives_the_commit_and_packets_the_file_under_its_new_name(repo):
    fix = grown(repo)
    packets = [repo.agent.recall(GOAL), repo.agent.context_pack(GOAL)]

    for result in (repo.agent.query(GOAL), *packets):
        (commit,) = result.commits
        assert (commit.sha, commit.files) == (fix, ["src/locking.py", "tests/test_lock.py"])
        assert commit.excerpt.startswith(REASON)
        assert "\n# Constraints" not in result.text()
        assert not any(warning.startswith("ABSTAINED") for warning in result.warnings)
    for packet in packets:
        assert [(file.path, file.shown) for file in packet.likely_files[:2]] == [
            ("src/locking.py", True),
            ("tests/test_lock.py", False),
        ]
        assert packet.likely_files[0].commits[0] == fix
        assert "- `src/locking.py`" in packet.text()
    with connected(repo) as server:
        for tool, request in {"search": {"query": GOAL}, "recall": {"goal": GOAL}}.items():
            assert "Retry locking on ESTALE" in server.result(tool, **request).model_dump_json()


@pytest.mark.parametrize(("later", "goal"), [(10, GOAL), (120, "when did Melanie paint the network of canals")])
def test_a_thin_history_or_a_weak_match_gives_nothing_unless_asked(repo, later, goal):
    fix = grown(repo, later)
    quiet, asked = repo.context_pack(goal), repo.context_pack(goal, abstain=False)

    assert (quiet.commits, quiet.likely_files) == ([], [])
    assert (asked.commits[0].sha, asked.likely_files[0].path, len(asked.likely_files)) == (fix, "src/locking.py", 10)
    assert "Likely files" not in asked.text()


def test_the_setting_turns_history_off_and_a_filter_leaves_it_out(repo):
    grown(repo)
    assert repo.query(GOAL, kinds=["decision"]).commits == []
    shutil.rmtree(repo.workspace().cache_dir)
    repo.write(".holdfast/config.toml", "[search]\nhistory = false\n")
    repo.ingest(mode="keyword")
    packet = repo.recall(GOAL, abstain=False)

    assert (packet.commits, packet.likely_files) == ([], [])
    assert not list(repo.workspace().cache_dir.glob("commits.*"))


def test_history_gets_only_the_room_that_records_leave(repo):
    grown(repo)
    repo.add({"kind": "fact", "title": "ESTALE", "body": f"{GOAL}, so retry."})
    seen = set()
    for budget in (30, 110, 160, 240, 300, 600):
        pack, packet = repo.context_pack(GOAL, budget=budget), repo.recall(GOAL, budget=budget)
        for result, hits in ((pack, pack.hits), (packet, packet.retrieved_hits)):
            assert estimate(result.text()) == result.used_tokens <= budget
            assert not result.text().endswith("...") or budget == 30
            assert result.likely_files[0].shown == ("Likely files" in result.text())
            seen.add((bool(hits), bool(result.commits)))
    assert seen == {(False, False), (True, False), (True, True)}


COMMITS = st.lists(
    st.tuples(
        st.lists(st.integers(0, 20), min_size=1, max_size=2),
        st.lists(st.sampled_from(["lock", "retry", "cache", "parser"]), min_size=1, max_size=3),
        st.sampled_from("abc"),
        st.integers(0, 5),
    ),
    min_size=3,
    max_size=12,
)


@settings(max_examples=12)
@given(commits=COMMITS, asked=st.lists(st.integers(0, 20), min_size=2, max_size=4))
def test_at_never_uses_a_commit_that_is_not_its_ancestor(tmp_path_factory, commits, asked):
    """Whatever the graph, the clocks and what was indexed before, the answer is that of an index of ancestors alone."""
    repo = Repo.create(tmp_path_factory.mktemp("graph"), commit=False)
    build = Builder(repo)
    for number, (parents, words, name, seconds) in enumerate(commits):
        chosen = list(dict.fromkeys(1 + parent % number for parent in parents)) if number else []
        build.commit(f"{' '.join(words)} n{number}", {f"{name}.py": str(number)}, parents=chosen, seconds=seconds)
    shas = build.finish()
    for sha in list(shas.values())[::-2]:
        read_history(repo.workspace(), lambda _: None, at=sha)

    for at in (shas[1 + number % len(shas)] for number in asked):
        ancestors = set(repo.git("rev-list", at).split())
        pack = repo.context_pack("retry the lock", at=at, abstain=False, mode="keyword")
        assert {one.sha for one in pack.commits}.union(*(file.commits for file in pack.likely_files)) <= ancestors
        assert set(read_history(repo.workspace(), lambda history: history.find(shas.values()), at=at)) == ancestors
        fresh = repo.workspace()
        fresh.cache_dir = tmp_path_factory.mktemp("cache")
        assert precedents(fresh, "retry the lock", at, abstain=False, ingest=True) == (pack.commits, pack.likely_files)


def test_eval_scores_recent_commits_without_looking_ahead(repo):
    build = Builder(repo)
    build.commit("Start", {f"m{number:02}.py": "" for number in range(12)})
    for subject, name in [("parser", "m11"), ("parser", "m11"), ("zebra", "m10")]:
        build.commit(f"v{build.count} is for the {subject}", {f"{name}.py": "#" * build.count})
    build.finish()

    result = repo.eval(history=True)

    # Only the second commit has a precedent. Each of the others would be found by its own message.
    assert (result.queries, result.mrr) == (3, pytest.approx(1 / 3, abs=0.001))
    assert [miss.relevant for miss in result.misses] == [["m10.py"], ["m11.py"]]


@pytest.mark.parametrize(
    ("given", "code"),
    [({}, "INVALID_INPUT"), ({"history": True, "queries": "q"}, "INVALID_INPUT"), ({"history": True}, "NOT_FOUND")],
)
def test_eval_says_what_it_lacks(repo, given, code):
    with pytest.raises(HoldfastError) as raised:
        repo.eval(**given)
    assert raised.value.code == code


def test_an_agent_is_not_given_the_name_of_a_human_only_document_that_is_gone(repo):
    old = repo.commit({"a.py": "1", "docs/layoffs.md": "---\naccess: human\n---\nSoon."}, "Add the plans")
    repo.git("rm", "docs/layoffs.md")
    repo.commit()

    def named(reader):
        pack = reader.context_pack("plans", at=old, abstain=False)
        return {*(path for each in pack.commits for path in each.files), *(file.path for file in pack.likely_files)}

    assert repo.agent.context_pack("plans", at=old, abstain=False).commits == []
    assert (named(repo.agent), named(repo)) == ({"a.py"}, {"a.py", "docs/layoffs.md"})


def test_a_merged_pull_request_is_found_by_its_title(repo):
    build = Builder(repo)
    base = build.commit("Start", {"a.py": "1", "b.py": "1"})
    side = build.commit("wip", {"a.py": "2"})
    main = build.commit("Edit b", {"b.py": "2"}, parents=[base])
    build.commit("Merge pull request #7 from dev/fix\n\nRetry locking", {"a.py": "2"}, parents=[main, side])
    build.finish()

    assert [(one.subject, one.files) for one in repo.query("locking", abstain=False).commits] == [
        ("Retry locking", ["a.py"])
    ]
