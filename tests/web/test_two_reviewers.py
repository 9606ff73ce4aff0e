"""Two people, each with a clone and a page, review one inbox through `sync`."""

from contextlib import ExitStack

import httpx
import pytest

from tests.sync.team import team_of, warned
from tests.web.driving import shared
from tests.web.posting import Screen

TITLES = ("Builds use ninja", "Logs rotate", "CI is slow", "Deploy on Friday", "Docs use Vale", "Tests need Docker")


@pytest.fixture
def page_of(serve):
    """A client for a new page in someone's clone."""
    with ExitStack() as stack:

        def client(machine):
            site = serve(machine.root)
            options = {"params": {"token": site.token}, "trust_env": False, "follow_redirects": True, "timeout": 120}
            return stack.enter_context(httpx.Client(base_url=f"http://127.0.0.1:{site.port}", **options))

        yield client


def share_commits(*machines):
    for each in machines:
        each.commit()
        each.git("pull", "--quiet", "--rebase", "origin", "main")
        each.git("push", "--quiet", "origin", "main")


def test_nothing_is_lost_or_revived(tmp_path, page_of):
    _, ann, bob = team_of(tmp_path, "ann", "bob")
    approved, rejected, disputed, edited, undone, untouched = map(ann.suggest, TITLES)

    def sync():
        for each in (ann, bob, ann):
            each.sync(yes=True)

    sync()
    anns, bobs = page_of(ann), page_of(bob)
    left_open = {name: Screen.at(bobs, id=name) for name in (approved, edited)}
    Screen.at(anns, id=approved).press("Approve")
    Screen.at(bobs, id=rejected).press("Reject", reason="The README says so.")
    Screen.at(anns, id=disputed).press("Approve")
    Screen.at(bobs, id=disputed).press("Reject")
    Screen.at(anns, id=edited).press("Edit").press("Save", title="Never deploy on Friday")
    regretted = Screen.at(anns, id=undone).press("Approve")
    sync()
    assert set(bob.waiting()) == {edited, untouched}

    assert "“Builds use ninja” is an active record by now" in left_open[approved].press("Reject").text
    refused = left_open[edited].press("Approve")
    assert "“Never deploy on Friday” was changed after you opened it" in refused.text
    refused.press("Approve")
    regretted.press("Undo")

    for _ in range(2):
        sync()
        share_commits(ann, bob)
    sync()

    for each in (ann, bob):
        records = {record.id: record for record in each.list().records}
        assert (set(records), set(each.waiting())) == ({approved, disputed, edited}, {undone, untouched})
        assert all(text in shared(each, records[edited]) for text in ("Never deploy", "approved_by: bob@"))
        assert [(one.id, one.reason) for one in each.list(status=["rejected"]).records] == [
            (rejected, "The README says so.")
        ]


@pytest.mark.parametrize("first", ["the approver", "the editor"])
def test_an_edit_that_an_approval_overtook_waits_as_a_replacement(tmp_path, page_of, first):
    _, ann, bob = team_of(tmp_path, "ann", "bob")
    crossed, seen, regretted = map(ann.suggest, TITLES[3:])
    ann.sync(yes=True), bob.sync(yes=True)
    anns, bobs = page_of(ann), page_of(bob)
    Screen.at(bobs, id=seen).press("Edit").press("Save", body="Ann reads this edit.")
    bob.sync(), ann.sync()

    for name in (crossed, seen, regretted):
        Screen.at(anns, id=name).press("Approve")
    Screen.at(bobs, id=crossed).press("Edit").press("Save", title="Do not deploy on Friday")
    Screen.at(bobs, id=crossed).press("Edit").press("Save", title="Never deploy on Friday")
    Screen.at(bobs, id=regretted).press("Edit").press("Save", body="Taken back.").press("Undo")
    order = (ann, bob) if first == "the approver" else (bob, ann)
    assert [len(warned(each.sync(), "EDIT_OVERTAKEN")) for each in order * 2] == [0, 1, 0, 0]

    assert list(ann.waiting().values()) == ["Never deploy on Friday"] and ann.waiting() == bob.waiting()
    share_commits(ann, bob)
    page = Screen.at(bobs)
    assert all(text in page.text for text in ("−Deploy on Friday", "+Never deploy on Friday", "an edit by bob@"))
    page.press("Approve")
    bob.sync(), ann.sync()
    share_commits(bob, ann)
    for each in (ann, bob):
        assert {record.title for record in each.list().records} == {"Never deploy on Friday", *TITLES[4:]}
        assert ("status: superseded" in shared(each, each.show(crossed).record), each.waiting()) == (True, {})


def test_two_approvals_of_one_proposal_end_as_one_record(tmp_path, page_of):
    _, ann, bob = team_of(tmp_path, "ann", "bob")
    name = ann.suggest(TITLES[0])
    ann.sync(yes=True), bob.sync(yes=True)
    for each in (ann, bob):
        Screen.at(page_of(each)).press("Approve")
    path = bob.show(name).record.path

    ann.sync()
    (warning,) = warned(bob.sync(), "APPROVED_TWICE")
    assert path in warning
    share_commits(ann)
    bob.commit()
    with pytest.raises(AssertionError, match="add/add"):
        bob.git("pull", "--quiet", "--no-rebase", "origin", "main")
    assert bob.git("diff", "--name-only", "--diff-filter=U") == path
    bob.sync()
    assert bob.waiting() == {}
    bob.git("checkout", "--theirs", "--", path)
    bob.commit()

    for each in (ann, bob):
        assert each.sync().warnings == []
        (record,) = each.list().records
        assert (record.id, each.waiting(), each.audit().findings) == (name, {}, [])
        assert "approved_by: ann@" in shared(each, record)
