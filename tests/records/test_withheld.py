"""The side doors: what repeats a record's text after it was kept from agents, or before it was reviewed."""

import pytest

from tests.records.drafts import added, draft, found, ids, proposed, refused


def told(*results):
    return str([(result.to_json(), result.warnings) for result in results]).lower()


@pytest.mark.parametrize("step", ["archive", "supersede", "feedback"])
def test_a_proposal_about_a_record_is_hidden_as_soon_as_the_record_is(repo, step):
    record = added(repo, "Walrus salaries")
    options = {"archive": {}, "supersede": {"body": "Newer.", "sources": ["#9"]}, "feedback": {"wrong": True}}
    getattr(repo.agent, step)(record.id, **options[step])
    (proposal,) = ids(repo.agent.inbox())

    repo.edit(record.id, access="human")

    assert "walrus" not in told(repo.agent.inbox(), repo.agent.list(status="all"))
    with refused("NOT_FOUND"):
        repo.agent.show(proposal)
    assert ids(repo.inbox()) == [proposal]


def test_an_agents_replacement_does_not_bring_back_what_was_hidden_while_it_waited(repo):
    record = added(repo, "Walrus salaries")
    (replacement,) = ids(repo.agent.supersede(record.id, body="Newer.", sources=["#9"]))
    repo.edit(record.id, access="human")

    approved = repo.approve(replacement)

    assert (approved.records[0].access, found(repo.agent, "walrus")) == ("human", set())
    assert approved.warnings[0].startswith("PEOPLE_ONLY")


def test_an_agent_gets_no_free_text_of_an_unreviewed_record_but_its_title(repo):
    fields = {"body": "Walrus.", "tags": ["walrus"], "aliases": ["walrus"], "sources": ["the walrus said so"]}
    names = [proposed(repo, "Waiting", **fields).id, proposed(repo, "Refused", **fields).id]
    repo.reject(names[1])
    for status in ("draft", "rejected"):
        repo.write(f"docs/memory/facts/{status}.md", f"---\nid: {status}\nstatus: {status}\ntags: walrus\n---\nWalrus.")
        names.append(status)

    listed = repo.agent.list(status="all")

    assert sorted(ids(listed)) == sorted(names)
    assert "walrus" not in told(listed, *map(repo.agent.show, names), *map(repo.agent.history, names))


@pytest.mark.parametrize("hidden", ["in the wrap", "in the inbox", "after approval"])
def test_promoting_a_session_does_not_show_an_agent_its_candidates_for_people(repo, hidden):
    candidate = draft("Walrus salaries", **({"access": "human"} if hidden == "in the wrap" else {}))
    session = repo.wrap(goal="Pay", summary="Done.", promotion_candidates=[candidate]).session_id
    (name,) = ids(repo.inbox())
    if hidden == "after approval":
        repo.approve(name)
    if hidden != "in the wrap":
        repo.edit(name, access="human", body="Reworded.")

    promoted = repo.agent.promote(session=session)

    assert (promoted.candidate_ids, "walrus" in told(promoted)) == ([], False)


def test_promoting_a_session_does_not_show_an_agent_the_text_that_a_reviewer_took_out(repo):
    session = repo.wrap(goal="Pay", summary="Done.", promotion_candidates=[draft(body="Walrus.")]).session_id
    repo.edit(ids(repo.inbox())[0], body="Reworded.")

    assert "walrus" not in told(repo.agent.promote(session=session))


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text + "<<<<<<< HEAD\n=======\n>>>>>>> other\n",
        lambda text: text.replace("format: 1", "format: 2"),
        lambda text: text + "word " * 15_000,
        lambda text: text + "word " * 50_000,
    ],
    ids=["conflict", "newer", "large", "huge"],
)
def test_a_warning_does_not_name_a_file_for_people_to_an_agent(repo, damage):
    record = added(repo, "Walrus salaries", access="human")
    repo.write(record.path, damage(repo.read(record.path)))

    assert record.path in repo.list().warnings[0]
    assert "walrus" not in told(repo.agent.list(), repo.agent.check(), repo.agent.audit(), repo.agent.query("pay"))
    with refused("NOT_FOUND"):
        repo.agent.show(record.id)


@pytest.mark.parametrize(
    "head",
    [
        "---\nmetadata:\n  access: human\n---",
        "<!-- Private. -->\n---\naccess: human\n---",
        "# Pay\n\n---\nid: pay1\nstatus: draft\n---",
        '+++\naccess = "human"\n+++',
    ],
)
def test_access_or_status_in_the_wrong_place_still_keeps_a_record_from_agents(repo, head):
    repo.write("docs/memory/facts/pay.md", f"{head}\nWalrus salaries.\n")

    assert (ids(repo.agent.list()), found(repo.agent, "walrus")) == ([], set())
    assert len(repo.list().records) == 1


@pytest.mark.parametrize("block", ["```yaml\n---\naccess: human\n---\n```", "---\nStatus: green\n---"])
def test_an_example_of_front_matter_or_a_pair_of_rules_hides_nothing(repo, block):
    repo.write("docs/memory/facts/pay.md", f"# Pay\n\n{block}\nWalrus salaries.\n")

    listed = repo.agent.list()

    assert (len(listed.records), listed.warnings) == (1, [])


def test_an_earlier_commit_does_not_show_an_agent_what_has_been_hidden_since(repo):
    record = added(repo, "Walrus salaries")
    before = repo.commit()
    repo.edit(record.id, access="human")

    assert (found(repo.agent, "walrus", at=before), found(repo, "walrus", at=before)) == (set(), {record.id})
