import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.model.made_secrets import github_token
from tests.records.drafts import refused
from tests.sync.team import MEMORY, Remote, loop, team_of, warned


def test_a_wrap_on_one_clone_is_resumed_on_another(team):
    _, ann, bob = team
    payload = {"goal": "Fix refresh", "summary": "Found it", "constraints": ["No new API"]}
    ann.cli("wrap", "--input", "-", stdin=payload | {"openLoops": [loop("Deadlock"), loop("Retry")]})

    assert ann.cli("sync", "--yes").returncode == 0
    assert bob.cli("sync", "--yes").returncode == 0

    here, there = (each.json("recall", "--mode", "keyword")["data"] for each in (ann, bob))
    assert (there["workingGoal"], there["thread"]["author"]) == ("Fix refresh", "ann@example.com")
    assert [each["title"] for each in there["openLoops"]] == ["Deadlock", "Retry"]
    assert (there["openLoops"], there["constraints"]) == (here["openLoops"], ["No new API"])


def test_a_proposal_arrives_with_its_proof_and_triggers(team):
    _, ann, bob = team
    fields = {"proof": "make test", "applies": ["src/"], "triggers": {"commands": ["make all"]}, "guard": True}
    (sent,) = ann.agent.propose(kind="fact", title="Build", body="With make.", sources=["#1"], **fields).records

    ann.sync(yes=True), bob.sync(yes=True)

    (arrived,) = bob.approve([sent.id]).records
    assert (arrived.proof, arrived.delivery()) == ("make test", sent.delivery())


def test_parallel_wraps_on_one_thread_merge_by_union(team):
    _, ann, bob = team
    thread = ann.wrap(goal="Auth", summary="one", openLoops=[loop("Shared")]).thread
    ann.sync(yes=True), bob.sync(yes=True)
    ann.wrap(goal="Auth", summary="ann", openLoops=[loop("Ann's")])
    bob.wrap(goal="Auth", summary="bob", thread=thread, openLoops=[loop("Bob's"), loop("Shared", status="closed")])

    ann.sync(), bob.sync(), ann.sync()

    for each in (ann, bob):
        assert [item.title for item in each.recall(mode="keyword").open_loops] == ["Ann's", "Bob's"]


def test_sync_touches_no_branch_index_or_object_of_the_clone(team):
    remote, ann, _ = team
    ann.write("staged.txt", "work")
    ann.git("add", "staged.txt")
    ann.wrap(goal="Auth", summary="s")
    questions = [("for-each-ref",), ("status", "--porcelain"), ("count-objects",), ("config", "--local", "--list")]
    before = [ann.git(*question) for question in questions]

    ann.sync(yes=True)
    pushed = remote.git("rev-parse", MEMORY)
    again = ann.sync()

    assert [ann.git(*question) for question in questions] == before
    assert remote.refs() == ["refs/heads/main", MEMORY]
    assert (again.sent, again.received, again.warnings, remote.git("rev-parse", MEMORY)) == ([], [], [], pushed)


@pytest.mark.parametrize("verdict", ["approve", "reject", "forget"])
def test_a_reviewed_candidate_does_not_come_back(tmp_path, verdict):
    _, ann, bob, cat = team_of(tmp_path, "ann", "bob", "cat")
    name = ann.suggest("Jobs retry twice")
    ann.sync(yes=True), bob.sync(yes=True)
    assert bob.waiting() == {name: "Jobs retry twice"}

    getattr(bob, verdict)(name, **{"yes": True} if verdict == "forget" else {})
    for each in (ann, bob, ann, cat, bob):
        each.sync(yes=True)

    assert (ann.waiting(), bob.waiting(), cat.waiting()) == ({}, {}, {})


def test_a_teammates_agent_is_told_why_it_was_rejected(team):
    _, ann, bob = team
    ann.reject(ann.suggest("Jobs retry twice"), reason="It is three times.")
    ann.sync(yes=True), bob.sync(yes=True)

    with refused("DUPLICATE", "It is three times."):
        bob.suggest("Jobs retry twice")


def test_an_undone_approval_is_waiting_again_everywhere(team):
    _, ann, bob = team
    name = ann.suggest("Jobs retry twice")
    ann.sync(yes=True), ann.approve(name), ann.sync()

    ann.undo()
    ann.sync(), bob.sync(yes=True)

    assert ann.waiting() == bob.waiting() == {name: "Jobs retry twice"}


def test_an_undone_wrap_stays_undone(team):
    _, ann, bob = team
    ann.wrap(goal="Auth", summary="right")
    wrong = ann.wrap(goal="Auth", summary="wrong").session_id
    ann.sync(yes=True), bob.sync(yes=True)

    bob.undo(wrong)
    ann.sync(), bob.sync(), ann.sync()

    assert ann.recall(mode="keyword").summary == bob.recall(mode="keyword").summary == "right"


def test_a_core_proposal_can_be_approved_on_another_clone(team):
    _, ann, bob = team
    name = ann.by_agent("core_write", "style.md", text="Use tabs.\n").records[0].id
    ann.sync(yes=True), bob.sync(yes=True)

    bob.approve(name)

    assert bob.read("docs/memory/style.md") == "Use tabs.\n"


def test_the_log_shows_a_teammates_wraps_proposals_and_reviews(team):
    _, ann, bob = team
    ann.wrap(goal="Auth", summary="s")
    name = ann.suggest("Jobs retry twice")
    ann.reject(name)
    ann.sync(yes=True), bob.sync(yes=True)

    events = [(event.action, event.actor, event.summary) for event in bob.log().entries]

    title = f"Jobs retry twice [{name}]"
    assert events[:2] == [("sync", "human", ""), ("reject", "human", title)]
    assert events[2:] == [("propose", "agent:test", title), ("wrap", "human", "Auth")]
    assert bob.log(name).entries[0].author == "ann@example.com"


def test_clones_that_push_at_once_all_get_through(tmp_path):
    remote, *machines = team_of(tmp_path, "ann", "bob", "cat", "dan")
    for each in machines:
        each.wrap(goal=each.root.name, summary="s")
    home = {"HOLDFAST_HOME": str(tmp_path / "home")}

    with ThreadPoolExecutor(5) as pool:
        runs = pool.map(lambda each: Remote(each.root).cli("sync", "--yes", env=home), [*machines, machines[0]])

    assert [run.returncode for run in runs] == [0] * 5
    assert len([name for name in remote.files() if name.startswith("sessions/")]) == 4


def test_a_push_that_loses_the_race_is_built_on_the_winner(team):
    remote, ann, bob = team
    bob.wrap(goal="Bob's", summary="s"), bob.sync(yes=True)
    winner = remote.git("rev-parse", MEMORY)
    remote.git("update-ref", "-d", MEMORY)
    move = f"env -u GIT_QUARANTINE_PATH git update-ref {MEMORY} {winner}"
    remote.hook("pre-receive", f"rm hooks/pre-receive; {move}")
    ann.wrap(goal="Ann's", summary="s")

    ann.sync(yes=True)

    assert ann.goals() == ["Ann's", "Bob's"]
    assert remote.git("rev-parse", f"{MEMORY}^") == winner


def test_a_remote_that_was_emptied_deletes_nothing_and_is_filled_again(team):
    remote, ann, bob = team
    ann.wrap(goal="Auth", summary="s"), ann.sync(yes=True)
    remote.git("update-ref", "-d", MEMORY)

    ann.sync(), bob.sync(yes=True)

    assert ann.goals() == bob.goals() == ["Auth"]


@pytest.mark.parametrize("damage", ["deleted", "emptied objects"])
def test_the_mirror_is_only_a_cache(team, damage):
    _, ann, bob = team
    ann.wrap(goal="One", summary="s"), ann.sync(yes=True)
    (mirror,) = (ann.root / ".git/holdfast/sync").glob("*/sha1")
    for file in mirror.glob(".git/objects/??/*"):
        file.chmod(0o644), file.write_bytes(b"")
    if damage == "deleted":
        shutil.rmtree(mirror)
    ann.wrap(goal="Two", summary="s", new=True)

    ann.sync(), bob.sync(yes=True)

    assert bob.goals() == ["One", "Two"]


def test_a_secret_put_in_by_hand_stops_the_push(team):
    remote, ann, _ = team
    file = ann.root / ann.wrap(goal="Auth", summary="PLACE").session_path
    clean = file.read_text()
    file.write_text(clean.replace("PLACE", github_token()))

    with refused("SECRET_DETECTED", file.name, "summary") as caught:
        ann.sync(yes=True)

    assert github_token() not in str(caught.value)
    assert MEMORY not in remote.refs()
    file.write_text(clean)
    assert len(ann.sync().sent) == 1


def test_bad_files_on_the_remote_cost_a_warning_each(team):
    remote, ann, bob = team
    mine = bob.wrap(goal="Bob's", summary="s")
    session = json.loads(ann.read(ann.wrap(goal="Ann's", summary="s").session_path))
    ann.sync(yes=True)
    remote.plant(
        {
            "sessions/cut.json": '{"format": 1, "goal"',
            "sessions/newer.json": json.dumps(session | {"format": 99, "sessionId": "newer"}),
            "sessions/leaky.json": json.dumps(session | {"sessionId": "leaky", "summary": github_token()}),
            "sessions/misnamed.json": json.dumps(session),
            "local/facts/planted.md": "# Planted\n",
            f"sessions/{mine.session_id}.json": json.dumps(session | {"sessionId": mine.session_id}),
        }
    )

    result = bob.sync(yes=True)

    assert len(warned(result, "FILE_SKIPPED")) == 5
    assert github_token() not in "".join(result.warnings)
    assert bob.goals() == ["Ann's", "Bob's"]
    assert bob.list(scope="local").records == []


def test_a_remote_of_a_later_format_is_not_written_to(team):
    remote, ann, _ = team
    remote.plant({".holdfast-sync.json": '{"format": 2}'})
    ann.wrap(goal="Auth", summary="s")

    with refused("FORMAT_UNSUPPORTED"):
        ann.sync(yes=True)

    assert remote.files() == [".holdfast-sync.json"]


@pytest.mark.parametrize(("project", "other"), [("sha256", "sha256"), ("sha1", "sha256"), ("sha256", "sha1")])
def test_object_formats_need_not_match(tmp_path, project, other):
    _, ann, bob = team_of(tmp_path, "ann", "bob", options=[f"--object-format={project}"])
    private = Remote.bare(tmp_path / "private.git", f"--object-format={other}")
    ann.wrap(goal="Auth", summary="s")

    ann.sync(remote=private.url, yes=True), bob.sync(remote=private.url, yes=True)

    assert bob.goals() == ["Auth"]


def test_the_users_git_settings_and_a_calling_hook_do_not_matter(team, home):
    remote, ann, bob = team
    ann.wrap(goal="Auth", summary="s")
    Remote(home).hook("pre-push", "exit 1")
    settings = f"[commit]\ngpgsign = true\n[push]\ngpgSign = true\n[core]\nhooksPath = {home / 'hooks'}\n"
    (home / ".gitconfig").write_text(settings)
    ann.git("config", "--unset", "user.email")
    in_hook = {"GIT_DIR": str(bob.root / ".git"), "GIT_INDEX_FILE": str(bob.root / ".git/other-index")}

    assert ann.cli("sync", "--yes", env=in_hook).returncode == 0

    assert len(remote.files()) == 2
    assert not (bob.root / ".git/other-index").exists()


def test_a_shallow_detached_clone_and_its_worktree_share_one_agreement(team, tmp_path):
    remote, ann, _ = team
    shallow = remote.clone("shallow", "--depth=1")
    shallow.git("checkout", "--quiet", "--detach")
    shallow.sync(yes=True)
    linked = shallow.worktree("topic")
    linked.wrap(goal="Auth", summary="s")

    assert linked.sync().accepted
    assert [passed.title for passed in ann.sync(yes=True).received] == ["Auth"]


def test_working_memory_survives_git_clean_and_the_removal_of_its_worktree(repo):
    linked = repo.worktree("topic")
    linked.wrap(goal="Auth", summary="s", openLoops=[loop("Deadlock")])
    linked.agent.propose(kind="fact", title="Jobs retry", body="Twice.", sources=["#1"])

    linked.git("clean", "-ffdx"), repo.git("clean", "-ffdx")
    assert linked.recall(mode="keyword").working_goal == "Auth"
    repo.git("worktree", "remove", "--force", str(linked.root))
    repo.git("branch", "-D", "topic"), repo.git("gc", "--quiet", "--prune=now"), repo.git("clean", "-ffdx")

    packet = repo.recall(mode="keyword")
    assert (packet.working_goal, [item.title for item in packet.open_loops]) == ("Auth", ["Deadlock"])
    assert [record.title for record in repo.inbox().records] == ["Jobs retry"]
