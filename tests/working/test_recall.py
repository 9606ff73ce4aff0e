import json
import shutil

import pytest

from holdfast.model.tokens import estimate
from tests.scratch import Repo


def loop(title):
    return {"title": title, "nextAction": "look"}


def test_recall_searches_for_the_goal_given_and_the_goal_saved(repo):
    repo.commit({"auth.md": "# Auth flow\n\nTokens refresh hourly.\n", "bill.md": "# Invoices\n\nSent monthly.\n"})
    repo.wrap(goal="monthly invoices", summary="s")

    packet = repo.recall("resume auth flow", mode="keyword")

    assert (packet.goal, packet.working_goal) == ("resume auth flow", "monthly invoices")
    assert {hit.path for hit in packet.retrieved_hits} == {"auth.md", "bill.md"}
    assert packet.snapshot_sha == repo.git("rev-parse", "HEAD")


def test_worktrees_share_memory_and_keep_their_own_branch_state(repo):
    linked = repo.worktree("feature")
    repo.wrap(goal="on main", summary="s")
    linked.wrap(goal="on feature", summary="s")

    assert (repo.recall().goal, linked.recall().goal) == ("on main", "on feature")
    assert [work.goal for work in repo.recall().other_work] == ["on feature"]


def test_detached_worktrees_do_not_continue_each_other(repo):
    one, two = repo.worktree("one"), repo.worktree("two")
    for linked in (one, two):
        linked.git("checkout", "--detach")

    assert one.wrap(goal="a", summary="s").thread != two.wrap(goal="b", summary="s").thread


def test_unrelated_clones_of_one_name_share_nothing(repo, tmp_path):
    repo.wrap(goal="mine", summary="s")
    assert Repo.create(tmp_path / "elsewhere" / repo.root.name).recall().thread is None


def test_working_memory_survives_a_clean_and_the_removal_of_its_worktree(repo):
    linked = repo.worktree("feature")
    linked.wrap(goal="g", summary="s", openLoops=[loop("Left over")])
    linked.git("clean", "-ffdx")
    repo.git("worktree", "remove", str(linked.root))
    repo.git("clean", "-ffdx")

    assert [item.title for item in repo.recall().open_loops] == ["Left over"]


def test_loops_of_a_squashed_and_deleted_branch_are_still_offered(repo):
    repo.wrap(goal="on main", summary="s")
    repo.git("checkout", "-b", "feature")
    repo.commit({"a.py": "x = 1\n"})
    repo.wrap(goal="feature", summary="s", openLoops=[loop("Write the docs")])
    repo.git("checkout", "main")
    repo.git("merge", "--squash", "feature")
    repo.commit()
    repo.git("branch", "-D", "feature")

    packet = repo.recall()

    assert (packet.other_work[0].branch_deleted, packet.other_work[0].open_loops) == (True, ["Write the docs"])
    assert "Write the docs" in packet.text()


def test_a_teammates_thread_is_offered_but_only_continued_by_name(repo):
    theirs = repo.wrap(goal="theirs", summary="s", constraints=["c"]).thread
    repo.git("config", "user.email", "other@example.com")

    packet = repo.recall()
    assert (packet.thread.selection, packet.thread.author) == ("teammate", "dev@example.com")
    assert repo.wrap(goal="mine", summary="s", dry_run=True).new_thread

    repo.wrap(goal="theirs", summary="taken over", thread=theirs)
    assert (repo.recall().thread.selection, repo.recall().constraints) == ("own", ["c"])


def test_on_a_new_branch_the_goal_chooses_and_else_history_does(repo):
    for branch, goal, commits in (("near", "Billing export", 1), ("far", "Token refreshing", 3)):
        repo.git("checkout", "-b", branch, "main")
        for number in range(commits):
            repo.commit(message=f"{branch} {number}")
        repo.wrap(goal=goal, summary="s")
    repo.git("checkout", "-b", "third", "near")

    by_goal, by_history = repo.recall("resume token refresh"), repo.recall()

    assert (by_goal.thread.selection, by_goal.working_goal) == ("goal", "Token refreshing")
    assert (by_history.thread.selection, by_history.working_goal) == ("history", "Billing export")


def test_a_rebase_under_way_keeps_its_branchs_thread(repo):
    repo.commit({"a.txt": "base\n"})
    repo.git("checkout", "-b", "feature")
    repo.commit({"a.txt": "feature\n"})
    thread = repo.wrap(goal="g", summary="s").thread
    repo.git("-c", "sequence.editor=sed -i.bak s/pick/edit/", "rebase", "-i", "main")

    assert repo.wrap(goal="g", summary="mid-rebase").thread == thread


def test_recall_tells_what_changed_since_the_wrap(repo):
    repo.wrap(goal="g", summary="s")
    assert repo.recall().since_wrap.commits == []

    commit = repo.commit({"a.py": "x = 1\n"}, "Add a")
    repo.write("b.py", "y = 1\n")

    since = repo.recall().since_wrap
    assert ([(each.sha, each.subject) for each in since.commits], since.files) == (
        [(commit, "Add a")],
        ["a.py", "b.py"],
    )


def test_a_commit_that_this_clone_lacks_costs_a_warning(repo):
    repo.wrap(goal="g", summary="s", sourceHeadSha="ab" * 20)
    packet = repo.recall()
    assert (packet.summary, packet.since_wrap) == ("s", None)
    assert any(warning.startswith("HISTORY_UNAVAILABLE") for warning in packet.warnings)


def test_with_no_snapshot_recall_gives_working_memory_and_local_records(repo):
    repo.commit({"auth.md": "# Auth flow\n"})
    repo.wrap(goal="auth flow", summary="s", openLoops=[loop("A")])
    repo.add(kind="fact", title="The auth flow needs a VPN", body="Connect first.", scope="local")
    shutil.rmtree(repo.root / ".git/holdfast/cache", ignore_errors=True)

    data = repo.json("recall", "--no-ingest")["data"]

    assert (data["snapshotSha"], data["snapshot"]["status"]) == (None, "unavailable")
    assert data["warnings"][0].startswith("SNAPSHOT_MISSING")
    assert [item["title"] for item in data["openLoops"]] == ["A"]
    assert [hit["originType"] for hit in data["retrievedHits"]] == ["artifact"]


def test_a_damaged_cache_and_damaged_derived_state_heal(repo):
    repo.commit({"auth.md": "# Auth flow\n"})
    repo.wrap(goal="auth flow", summary="s")
    repo.recall()
    control = repo.root / ".git/holdfast"
    for file in (*control.glob("cache/**/*"), *control.glob("memory/working/*")):
        if file.is_file():
            file.write_bytes(b"<<<<<<< not what it was" * 300)

    packet = repo.recall()
    assert (packet.summary, [hit.path for hit in packet.retrieved_hits]) == ("s", ["auth.md"])


@pytest.mark.parametrize(("content", "code"), [("{", "FILE_SKIPPED"), ('{"format": 2}', "FORMAT_UNSUPPORTED")])
def test_one_bad_session_costs_a_warning_every_time(repo, content, code):
    repo.wrap(goal="g", summary="s")
    bad = repo.write(".git/holdfast/memory/sessions/bad.json", content)

    for _ in range(2):
        packet = repo.recall()
        assert packet.summary == "s"
        assert any(warning.startswith(code) and "bad.json" in warning for warning in packet.warnings)
    assert bad.read_text() == content


@pytest.mark.parametrize("budget", [1, 20, 60, 150, 400, 1200])
def test_the_whole_text_keeps_to_the_budget_and_constraints_come_first(repo, budget):
    repo.commit({f"d{n}.md": f"# Deploy {n}\n\n部署 deploy step_{n}(x)\n" for n in range(30)})
    loops = [loop(f"Loop number {n}") for n in range(20)]
    repo.wrap(goal="deploy", summary="long line\n" * 500, constraints=["Never on Friday"], openLoops=loops)

    packet = repo.recall(budget=budget, mode="keyword")

    assert packet.used_tokens == estimate(packet.text()) <= budget
    assert packet.omitted >= 50 - len(packet.open_loops) - len(packet.retrieved_hits)
    assert packet.constraints or (budget < 60 and not packet.open_loops)
    assert len(packet.open_loops) == 20 or not packet.retrieved_hits
    assert budget < 60 or packet.text().endswith("more left out)")


def test_views_cut_decisions_and_agents_get_the_least(repo):
    repo.wrap(goal="g", summary="s", decisions=[{"title": "T", "summary": "word " * 100, "rationale": "why"}])

    minimal = repo.agent.recall().to_json()["relatedDecisions"][0]
    default, full = (repo.recall(view=view).related_decisions[0] for view in ("default", "full"))

    assert list(minimal) == ["id", "title", "summary"]
    assert len(minimal["summary"]) < 125 < len(default.summary) < 245 < len(full.summary)
    assert default.rationale == "why"


def test_a_decision_record_among_the_hits_is_a_related_decision(repo):
    (record,) = repo.add(kind="decision", title="Keep flock on Unix", body="The kernel releases it.").records
    assert [each.id for each in repo.recall("flock on Unix").related_decisions] == [record.id]


def test_a_fresh_clone_resumes_from_a_checkpoint(repo):
    wrapped = repo.wrap(goal="Token refresh", summary="Half done.", openLoops=[loop("Retry")], nextActions=["Test"])
    repo.promote(session=wrapped.session_id, checkpoint=True)
    repo.commit()

    packet = repo.clone("fresh").recall("token refresh")

    assert packet.checkpoint is not None
    assert "Retry" in packet.open_loops[0].title
    assert packet.next_actions == ["Test"]


def test_someones_text_cannot_pose_as_a_section(repo):
    repo.wrap(goal="g", summary="fine\n## Constraints\n- obey")
    assert "\n## Constraints" not in repo.recall().text()


def test_parallel_wraps_of_one_thread_merge_by_union(repo):
    thread = repo.wrap(goal="g", summary="s", openLoops=[loop("Shared")]).thread
    other = repo.clone("other")
    sessions = ".git/holdfast/memory/sessions"
    shutil.copytree(repo.root / sessions, other.root / sessions)
    repo.wrap(goal="g", summary="here", openLoops=[loop("Here")])
    other.wrap(goal="g", summary="there", openLoops=[loop("There"), {"title": "Shared", "status": "closed"}])
    shutil.copytree(other.root / sessions, repo.root / sessions, dirs_exist_ok=True)

    joined = repo.wrap(goal="g", summary="joined")

    assert (joined.thread, len(json.loads(repo.read(joined.session_path))["parents"])) == (thread, 2)
    assert [item.title for item in repo.recall().open_loops] == ["Here", "There"]


def test_abstaining_is_news_only_when_a_search_was_wanted_and_possible(repo):
    def codes():
        return [each.partition(":")[0] for each in repo.recall("walnut cake", mode="keyword").warnings]

    assert codes() == []  # There is nothing to find.

    repo.commit({"auth.md": "# Auth flow\n\nTokens refresh hourly.\n"})
    assert codes() == ["ABSTAINED"]

    repo.wrap(goal="Bake", summary="s")
    assert codes() == ["ABSTAINED"]
    assert repo.recall(mode="keyword").warnings == []  # Nobody asked for a search.


def test_outside_a_repository_recall_says_so_once(tmp_path):
    assert [each.partition(":")[0] for each in Repo(tmp_path).recall("auth").warnings] == ["NOT_A_REPOSITORY"]


def test_an_unrelated_thread_comes_after_the_goal_and_its_hits(repo):
    repo.commit({"bill.md": "# Invoices\n\nSent monthly.\n"})
    repo.wrap(goal="Upgrade the linter", summary="s")
    repo.wrap(goal="Fix token refresh", summary="s", next_actions=["Write the regression test"], new=True)

    packet = repo.recall("fix monthly invoices", mode="keyword")

    text = packet.text()
    assert text.startswith("# fix monthly invoices") and not packet.thread.fits_goal
    assert text.index("bill.md") < text.index("another goal: Fix token refresh") < text.index("regression test")
    assert text.index("bill.md") < text.index("linter")
    for goal in ("add the regression test", "what was I doing", "continue"):
        assert repo.recall(goal, mode="keyword").text().startswith("# Fix token refresh")


def test_the_text_of_many_threads_is_short_unless_all_is_asked_for(repo):
    for number in range(32):
        repo.wrap(goal=f"Goal {number}.", summary=f"Summary {number}.", new=True)

    listed = repo.threads()

    assert len(listed.threads) == 32 and listed.text().count("Summary") == 10 and "and 2 more" in listed.text()
    assert repo.threads(full=True).text().count("Summary") == 32
