from tests.model.made_secrets import github_token
from tests.records.drafts import added, draft, found, ids, proposed, refused

BY_HAND = (
    "---\r\nid: k7m2q9x4tb\r\n# Ask platform.\r\nowner: platform\r\ntitle: Port\r\nstatus: active\r\n---\r\nIt is 7100."
)
PATH = "docs/memory/facts/port.md"


def test_superseding_changes_one_line_of_the_old_file_and_only_the_new_is_found(repo):
    file = repo.write(PATH, BY_HAND)

    new = repo.supersede("k7m2", body="It is 7200.").records[0]

    assert file.read_bytes() == BY_HAND.replace("active", "superseded").encode()
    assert (new.title, found(repo, "port")) == ("Port", {new.id})
    assert repo.show("k7m2").record.superseded_by == [new.id]


def test_archiving_changes_one_line_and_restoring_changes_it_back(repo):
    file = repo.write(PATH, BY_HAND)

    repo.archive("k7m2")
    assert (file.read_bytes(), found(repo, "port")) == (BY_HAND.replace("active", "archived").encode(), set())

    repo.restore("k7m2")
    assert file.read_bytes() == BY_HAND.encode()


def test_the_link_retires_a_record_whose_status_line_was_lost(repo):
    repo.write(PATH, BY_HAND)
    new = repo.supersede("k7m2", body="It is 7200.").records[0]

    for retire in (repo.archive, lambda name: repo.forget(name, yes=True)):
        repo.write(PATH, BY_HAND)
        retire(new.id)
        assert (ids(repo.list()), found(repo, "port")) == ([], set())
    with refused("CONFLICT", "superseded"):
        repo.restore("k7m2")


def test_a_link_counts_only_from_an_approved_record_of_the_same_store(repo, home):
    repo.write(PATH, BY_HAND)
    repo.write("docs/memory/facts/draft.md", "---\nstatus: candidate\nsupersedes: [k7m2q9x4tb]\n---\nNo.")
    repo.write(home / "holdfast/facts/mine.md", "---\nsupersedes: [k7m2q9x4tb]\n---\nNo.")

    assert repo.show("k7m2").record.status == "active"


def test_a_replacement_stays_for_people_only(repo):
    old = added(repo, access="human")

    assert repo.supersede(old.id, body="On 7200.").records[0].access == "human"


def test_history_gives_the_whole_line_from_any_version(repo):
    line = [added(repo).id]
    for port in (7200, 7300):
        line.append(repo.supersede(line[-1], body=f"On {port}.").records[0].id)

    history = repo.history(line[1])

    assert ids(history) == line
    assert [event.action for event in history.events] == ["add", "supersede", "supersede"]


def test_an_edit_changes_only_what_is_given_and_never_overwrites_a_newer_one(repo):
    file = repo.write(PATH, BY_HAND)
    version = repo.show("k7m2").record.version

    repo.edit("k7m2", title="The port", based_on=version)

    assert file.read_bytes() == BY_HAND.replace("Port", "The port").encode()
    with refused("CONFLICT"):
        repo.edit("k7m2", title="Mine", based_on=version)
    with refused("SECRET_DETECTED"):
        repo.edit("k7m2", body=github_token())


def test_an_edit_does_not_vouch_for_changed_code(repo):
    repo.commit({"a.py": "x = 1\n", "b.py": "y = 1\n"})
    record = added(repo, anchors=["a.py"])
    repo.write("a.py", "x = 2\n")

    repo.edit(record.id, anchors=["./a.py", "b.py"])

    shown = repo.show(record.id).record
    assert ([anchor.target for anchor in shown.anchors], shown.freshness) == (["a.py", "b.py"], "changed")


def test_changing_scope_moves_the_file_and_revives_nothing(repo):
    old = added(repo)
    new = repo.supersede(old.id, body="On 7200.").records[0]

    repo.edit(new.id, scope="global")

    assert [(record.id, record.scope) for record in repo.list().records] == [(new.id, "global")]
    assert not (repo.root / new.path).exists()


def test_an_expired_record_is_listed_only_on_request(repo):
    record = added(repo, expires="2020-01-01")
    assert (ids(repo.list()), ids(repo.list(status="expired"))) == ([], [record.id])

    repo.edit(record.id, expires="never")

    assert ids(repo.list()) == [record.id]


def test_forget_leaves_no_copy_outside_git_history_and_says_where_that_is(repo):
    candidate = proposed(repo, "Zanzibar layout", body="Quixotic wording.")
    repo.edit(candidate.id, tags=["a"])
    repo.approve(candidate.id)
    repo.agent.archive(candidate.id)
    commit = repo.commit()
    assert found(repo, "quixotic") == {candidate.id}
    with refused("INVALID_INPUT", "--yes"):
        repo.forget(candidate.id)

    result = repo.forget(candidate.id, yes=True)

    files = [*(repo.root / ".git/holdfast").rglob("*"), *(repo.root / "docs").rglob("*")]
    assert [file for file in files if file.is_file() and b"quixotic" in file.read_bytes().lower()] == []
    assert (found(repo, "quixotic zanzibar"), ids(repo.inbox())) == (set(), [])
    assert commit[:7] in result.text()


def test_forget_names_the_history_of_the_global_store(repo, home):
    record = added(repo, scope="global")

    assert str(home / "holdfast") in repo.forget(record.id, yes=True).remains[0]


def test_two_branches_that_each_add_and_supersede_merge_with_no_conflict(repo):
    shared, own = added(repo, "Shared"), {"main": added(repo, "Left"), "other": added(repo, "Right")}
    repo.commit()
    other = repo.worktree("other")
    for branch, side, kind in (("main", repo, "plan"), ("other", other, "decision")):
        side.add([draft("Same title"), draft(f"A {kind}", kind=kind), draft("New folder", kind="glossary")])
        side.supersede(own[branch].id, body=f"Corrected on {branch}.")
        side.supersede(shared.id, body=f"Forked on {branch}.")
        side.commit()

    repo.git("merge", "--no-edit", "other")

    assert len(repo.list().records) == 10
    assert len(repo.show(shared.id).record.superseded_by) == 2


def test_a_generated_index_follows_what_is_added_and_forgotten(repo):
    repo.commit({".holdfast/config.toml": '[core]\nindex = "generated"\n'})
    kept, gone = repo.add([draft("Kept"), draft("Gone")]).records

    repo.forget(gone.id, yes=True)

    index = repo.read("docs/memory/facts/MEMORY.md")
    assert (kept.id in index, gone.id in index) == (True, False)


def test_archiving_in_a_hand_made_store_adds_no_file(repo):
    repo.commit({PATH: BY_HAND})

    repo.archive("k7m2")

    assert repo.git("status", "--porcelain") == f"M {PATH}"
