"""Two people, each with a clone and a page, review one inbox through `sync`."""

from contextlib import ExitStack

import httpx

from tests.sync.team import team_of
from tests.web.driving import shared
from tests.web.posting import Screen

TITLES = ("Builds use ninja", "Logs rotate", "CI is slow", "Deploy on Friday", "Docs use Vale", "Tests need Docker")


def test_nothing_is_lost_or_revived(tmp_path, serve):
    _, ann, bob = team_of(tmp_path, "ann", "bob")
    approved, rejected, disputed, edited, undone, untouched = map(ann.suggest, TITLES)

    def sync():
        for each in (ann, bob, ann):
            each.sync(yes=True)

    sync()
    with ExitStack() as stack:
        anns, bobs = (
            stack.enter_context(
                httpx.Client(
                    base_url=f"http://127.0.0.1:{site.port}",
                    params={"token": site.token},
                    trust_env=False,
                    follow_redirects=True,
                    timeout=120,
                )
            )
            for site in (serve(ann.root), serve(bob.root))
        )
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
        for each in (ann, bob):
            each.commit()
            each.git("pull", "--quiet", "--rebase", "origin", "main")
            each.git("push", "--quiet", "origin", "main")
    sync()

    for each in (ann, bob):
        records = {record.id: record for record in each.list().records}
        assert (set(records), set(each.waiting())) == ({approved, disputed, edited}, {undone, untouched})
        assert all(text in shared(each, records[edited]) for text in ("Never deploy", "approved_by: bob@"))
        assert [(one.id, one.reason) for one in each.list(status=["rejected"]).records] == [
            (rejected, "The README says so.")
        ]
