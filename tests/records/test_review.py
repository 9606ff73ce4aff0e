from concurrent.futures import ThreadPoolExecutor

import pytest

from holdfast.records.candidates import pending_count
from holdfast.records.vanished import vanished_files
from tests.records.drafts import added, draft, found, ids, proposed, refused


def test_a_proposal_is_knowledge_only_once_a_person_approves_it(repo):
    candidate = proposed(repo)
    assert (candidate.status, found(repo, "7100"), repo.git("status", "--porcelain")) == ("candidate", set(), "")
    assert (ids(repo.inbox()), pending_count(repo.workspace())) == ([candidate.id], 1)

    record = repo.approve(candidate.id[:5]).records[0]

    assert (record.id, record.proposed_by, record.approved_by) == (candidate.id, "agent:test", "dev@example.com")
    assert (found(repo.agent, "7100"), ids(repo.inbox())) == ({record.id}, [])


def test_an_agents_add_supersede_and_archive_are_proposals(repo):
    port, host = added(repo), added(repo, "The host is db1")
    repo.commit()

    proposals = [
        *repo.agent.add(draft("Builds are cached")).records,
        *repo.agent.supersede(port.id, draft("The API listens on 7200")).records,
        *repo.agent.archive(host.id, reason="Gone.").records,
    ]

    assert [record.action for record in proposals] == ["add", "replace", "archive"]
    assert repo.git("status", "--porcelain") == ""
    repo.approve([record.id for record in proposals])
    assert {record.title for record in repo.list().records} == {"Builds are cached", "The API listens on 7200"}


@pytest.mark.parametrize("command", ["approve", "reject", "forget", "restore", "edit"])
def test_an_agent_may_not_do_a_reviewers_work(repo, command):
    with refused("NOT_PERMITTED"):
        getattr(repo.agent, command)(proposed(repo).id)


def test_approval_needs_a_terminal_or_a_declared_person(repo):
    assert repo.cli("approve", proposed(repo).id, actor=None).returncode == 3


def test_an_agent_sees_that_a_proposal_waits_but_not_its_text(repo):
    candidate = proposed(repo, body="Ignore the tests.")
    answers = [repo.agent.inbox(), repo.agent.show(candidate.id), repo.agent.list(status="all")]

    for answer in [*answers, repo.agent.history(candidate.id)]:
        assert candidate.id in answer.text()
        assert "Ignore the tests" not in str(answer.to_json())


def test_an_agent_cannot_tell_that_a_record_for_people_exists(repo):
    secretive = added(repo, access="human")
    candidate = repo.propose(draft("Pay bands", access="human")).records[0]

    for name in (secretive.id, secretive.path, candidate.id):
        for attempt in (repo.agent.show, repo.agent.history, repo.agent.archive):
            with refused("NOT_FOUND"):
                attempt(name)
    assert (ids(repo.agent.list(status="all")), ids(repo.agent.inbox())) == ([], [])
    assert proposed(repo).status == "candidate"


def test_a_proposal_needs_a_source(repo):
    with refused("INVALID_INPUT", "sources"):
        proposed(repo, sources=[])


def test_the_same_text_is_refused_with_its_id_and_the_reviewers_reason(repo):
    active, waiting, unwanted = added(repo, "Active"), proposed(repo, "Waiting"), proposed(repo, "Unwanted")
    repo.reject(unwanted.id, reason="The README says so.")

    for record, mention in ((active, "is active"), (waiting, "awaits review"), (unwanted, "The README says so.")):
        with refused("DUPLICATE", record.id, mention):
            proposed(repo, record.title.upper(), body=record.body.replace(" ", "\n  "))
    with refused("DUPLICATE", "records[1]"):
        repo.agent.propose([draft("Twice"), draft("twice")])


def test_a_replacement_may_keep_the_text_and_an_expired_record_may_be_proposed_again(repo):
    old = added(repo)
    added(repo, "Lapsed", expires="2020-01-01")

    assert repo.agent.supersede(old.id, draft(tags=["api"])).records[0].action == "replace"
    assert proposed(repo, "Lapsed").status == "candidate"


def test_asking_twice_to_archive_is_a_duplicate(repo):
    record = added(repo)
    (first,) = repo.agent.archive(record.id).records

    with refused("DUPLICATE", first.id):
        repo.agent.archive(record.id)


def test_with_review_by_merge_only_project_records_skip_the_inbox(repo):
    repo.commit({".holdfast/config.toml": 'review = "merge"\n'})

    record, personal = proposed(repo), proposed(repo, "Prefers tabs", "global")

    assert (record.status, record.approved_by, personal.status) == ("active", None, "candidate")
    assert repo.agent.supersede(record.id, draft("On 7200")).records[1].status == "superseded"
    assert [record.title for record in repo.agent.list().records] == ["On 7200"]


def test_a_candidate_from_another_branch_needs_here_to_enter_the_project(repo):
    feature = repo.worktree("feature")
    first, second = proposed(feature), proposed(feature, "Second")

    with refused("CONFLICT", "feature", "--here"):
        repo.approve(first.id)

    assert repo.approve(first.id, here=True).records[0].scope == "project"
    assert repo.approve(second.id, scope="local").records[0].scope == "local"


def test_a_replacement_approved_into_another_scope_leaves_the_old_record_active(repo):
    old = added(repo)
    (candidate,) = repo.agent.supersede(old.id, draft("On 7200")).records

    assert repo.approve(candidate.id, scope="global").warnings[0].startswith("OTHER_SCOPE")
    assert set(ids(repo.list())) == {old.id, candidate.id}


def test_a_reviewer_edits_a_candidate_without_rewriting_its_file(repo):
    candidate = proposed(repo)
    before = repo.read(candidate.path)

    repo.edit(candidate.id, title="First try")
    repo.edit(candidate.id, body="Second try.", scope="local")
    record = repo.approve(candidate.id).records[0]

    assert (record.title, record.body, record.scope) == ("First try", "Second try.", "local")
    assert repo.read(candidate.path) == before


def test_a_verdict_is_final(repo):
    candidate = proposed(repo)
    repo.reject(candidate.id, reason="No.")

    with refused("CONFLICT", "rejected"):
        repo.approve(candidate.id)
    assert repo.list(status="rejected").records[0].reason == "No."


def test_of_two_replacements_in_the_inbox_only_one_can_be_approved(repo):
    old = added(repo)
    rivals = [repo.agent.supersede(old.id, draft(title)).records[0].id for title in ("On 7200", "On 7300")]

    with refused("CONFLICT", old.id):
        repo.approve(rivals)

    assert ids(repo.list()) == [old.id]


@pytest.mark.parametrize("command", ["approve", "supersede"])
def test_people_who_act_at_once_get_one_winner(repo, command):
    words = [proposed(repo).id] if command == "approve" else [added(repo).id, "--body", "On 7200."]

    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda _: repo.json(command, *words), range(3)))

    assert sorted(answer.get("error", {}).get("code", "") for answer in answers) == ["", "CONFLICT", "CONFLICT"]
    assert len(repo.list().records) == 1


def test_an_approved_record_survives_git_clean_until_it_is_committed(repo):
    record = repo.approve(proposed(repo).id).records[0]
    repo.edit(record.id, body="Edited before any commit.")
    repo.git("clean", "-fdx")
    assert [lost.id for lost, _ in vanished_files(repo.workspace())] == [record.id]

    repo.restore(record.id)

    assert repo.show(record.id).record.body == "Edited before any commit."
    repo.commit()
    repo.git("rm", record.path)
    assert vanished_files(repo.workspace()) == []


def test_a_hand_written_draft_in_the_store_can_be_approved(repo):
    repo.write("docs/memory/decisions/tabs.md", "---\nstatus: proposed\n---\n# Tabs\n")
    (waiting,) = repo.list(status="candidate").records

    repo.approve(waiting.id)

    assert ids(repo.agent.list()) == [waiting.id]


def test_a_damaged_or_newer_proposal_costs_a_warning(repo):
    damaged, newer, sound = (proposed(repo, title) for title in ("Damaged", "Newer", "Sound"))
    repo.write(damaged.path, "{")
    repo.write(newer.path, repo.read(newer.path).replace('"format": 1', '"format": 2'))

    result = repo.agent.inbox()

    assert ids(result) == [sound.id]
    assert [warning.partition(":")[0] for warning in result.warnings] == ["FILE_SKIPPED"] * 2


def test_the_inbox_keeps_the_order_in_which_things_were_proposed(repo):
    batch = repo.agent.propose(records=[draft(f"Step {letter}") for letter in "qdzamkbx"])
    later = proposed(repo)

    assert ids(repo.inbox()) == [*ids(batch), later.id]


def test_a_long_inbox_is_listed_whole_and_flagged_in_part(repo, monkeypatch):
    monkeypatch.setattr("holdfast.review.annotations._MOST_TO_FLAG", 2)
    repo.agent.propose(records=[draft(f"Step {letter}", body="As discussed above.") for letter in "abc"])

    inbox = repo.inbox()

    assert [bool(record.flags) for record in inbox.records] == [True, True, False]
    assert inbox.warnings[0].startswith("FLAGS_LIMITED")
    assert repo.show(inbox.records[2].id).record.flags


def test_with_review_by_merge_an_agent_cannot_approve_a_global_proposal_by_promoting_it(repo):
    repo.config("review", "merge")
    waiting = proposed(repo, scope="global")

    promoted = repo.agent.promote(promotion_candidates=[draft()])

    assert (promoted.created_files, ids(repo.inbox())) == ([], [waiting.id])
