"""The log in the page: finding a change, and taking back what its button names."""

from tests.web.driving import add, draft, propose, shared
from tests.web.posting import Screen


def test_rows_and_buttons_say_what_they_do(repo, client):
    record = add(repo, "Builds use ninja")

    page = Screen.at(client, "/activity").press("Undo add")
    assert (page.buttons, shared(repo, record)) == (["Redo add"], None)
    page = page.press("Redo add")
    assert "Redid add: Builds use ninja" in page.text and "redo add: Builds use ninja" in page.text
    assert (page.buttons, bool(shared(repo, record))) == (["Undo add", "Undo add"], True)
    assert "redo: Builds use ninja" in repo.log().text()
    assert "Undid add: Builds use ninja" in page.press("Undo add").text
    assert shared(repo, record) is None


def test_a_change_is_found_by_any_of_its_members_and_links_to_them(repo, client):
    add(repo, "Builds use ninja")
    propose(repo, *(f"Queue {name} is durable" for name in ("one", "two", "three", "zebra")))

    for filters in ({"q": "ZEBRA durable"}, {"by": "agent"}, {"action": "propose"}):
        assert Screen.at(client, "/activity", **filters).buttons == ["Undo propose"], filters
    assert "Nothing in the log matches" in Screen.at(client, "/activity", q="giraffe").text
    page = Screen.at(client, "/activity")
    assert "Supersede" in page.follow("Builds use ninja").text
    assert "4 of 4" in page.follow("List all 4").follow("Queue zebra").text


def test_one_of_a_batch_is_undone_alone_and_the_rest_later(repo, client):
    old = add(repo, "The API listens on 7100")
    new, *others = propose(repo, draft("The API listens on 7200", supersedes=[old.id]), "Logs rotate", "CI is slow")
    repo.approve([each.id for each in (new, *others)])

    page = Screen.at(client, "/activity").follow("List all 4").press("Undo this one", only=new.id)
    assert (shared(repo, new), "status: active" in shared(repo, old)) == (None, True)
    assert [each.id for each in repo.inbox().records] == [new.id]
    assert all(shared(repo, each) for each in others) and page.buttons.count("Undo this one") == 2

    page.press("Undo approve, all of it")
    assert ([each.id for each in repo.list().records], len(repo.inbox().records)) == ([old.id], 3)


def test_a_large_change_and_a_commit_are_undone_only_after_a_question(repo, client):
    records = repo.add(records=[draft(f"Service {number} is stateless") for number in range(11)]).records

    question = Screen.at(client, "/activity").press("Undo add")
    assert "This deletes 13 files" in question.text  # Two are indexes.
    assert all(each.path in question.text and shared(repo, each) for each in records)
    question.press("Undo add")
    assert repo.list().records == []

    record = add(repo, "Builds use ninja")
    repo.commit()
    question = Screen.at(client, "/activity").press("Undo commit")
    assert f"This deletes 3 files {record.path}" in question.text and shared(repo, record)
    question.press("Undo commit")
    assert shared(repo, record) is None


def test_a_refused_undo_names_no_command(repo, client):
    record = add(repo, "Builds use ninja")
    page = Screen.at(client, "/activity")
    repo.edit(record.id, body="Later.")

    refused = page.press("Undo add")
    assert "has changed since" in refused.text and "holdfast " not in refused.text
    assert "Later." in shared(repo, record)
