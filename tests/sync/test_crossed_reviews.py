"""An edit in one clone against an approval in another, beyond the plain case that the page's tests have."""

import pytest

from tests.sync.team import team_of, warned


@pytest.fixture
def crossing(tmp_path):
    remote, ann, bob = team_of(tmp_path, "ann", "bob")
    name = ann.suggest("Jobs retry twice")
    ann.sync(yes=True), bob.sync(yes=True)
    ann.approve(name)
    return remote, ann, bob, name


@pytest.mark.parametrize("private", [{"access": "human"}, {"scope": "local"}])
def test_a_private_edit_waits_in_its_own_clone_alone(crossing, private):
    remote, ann, bob, name = crossing
    bob.edit(name, body="Zanzibar says so.", **private)

    for each in (ann, bob, ann, bob):
        each.sync()

    assert ([each.body for each in bob.inbox().records], ann.waiting()) == (["Zanzibar says so."], {})
    assert "Zanzibar" not in remote.every_object()


def test_a_dry_run_proposes_nothing_and_the_next_sync_does(crossing):
    _, ann, bob, name = crossing
    bob.edit(name, title="Jobs retry three times")
    bob.sync()

    ann.sync(dry_run=True)
    assert ann.waiting() == {}
    ann.sync()
    assert list(ann.waiting().values()) == ["Jobs retry three times"]


def test_an_edit_of_what_its_editor_then_rejected_is_not_proposed(crossing):
    _, ann, bob, name = crossing
    bob.edit(name, title="Jobs retry three times")
    bob.reject(name)
    ann.sync()

    assert (warned(bob.sync(), "EDIT_OVERTAKEN"), bob.waiting()) == ([], {})


def test_forgetting_the_record_takes_the_edit_too(crossing):
    _, ann, bob, name = crossing
    bob.edit(name, title="Jobs retry three times")
    bob.sync(), ann.sync(), bob.sync()

    ann.forget(name, yes=True)
    ann.sync(), bob.sync()

    assert (ann.waiting(), bob.waiting()) == ({}, {})


def test_two_edits_of_one_candidate_are_reported_once_with_where_each_is(tmp_path):
    _, ann, bob = team_of(tmp_path, "ann", "bob")
    name = ann.suggest("Jobs retry twice")
    ann.sync(yes=True), bob.sync(yes=True)
    ann.edit(name, body="Ann's words.")
    bob.edit(name, body="Bob's words.")
    assert warned(bob.sync(), "EDITED_TWICE") == []

    [warning] = warned(ann.sync(), "EDITED_TWICE")

    ours, theirs = (ann.read(path) for path in warning.rpartition(" are in ")[2].split(" and "))
    assert ("Ann's words." in ours, "Bob's words." in theirs) == (True, True)
    assert [each.body for each in ann.inbox().records] == ["Bob's words."]
    ann.edit(name, body="Both.")
    assert [warned(each.sync(), "EDITED_TWICE") for each in (ann, bob)] == [[], []]
