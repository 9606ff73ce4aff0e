"""The standing that every surface shows."""

from holdfast.model.actor import agent
from holdfast.records.catalog import StoredRecords
from holdfast.standing.assess import CACHED_OR_CHEAP, assess
from holdfast.workspace import Workspace

TOKEN = "src/auth.py::refresh_token"


def assessed(repo, **options):
    workspace = Workspace(repo.root, agent("test"))
    records = StoredRecords(workspace).select()
    return dict(zip((record.title for record in records), assess(workspace, records, **options), strict=True))


def test_only_a_record_with_something_to_judge_by_has_a_standing(repo, auth, remember):
    remember("anchored", TOKEN)
    remember("loose")

    assert {title: now.standing for title, now in assessed(repo).items()} == {"anchored": "unchanged", "loose": None}


def test_code_that_there_is_no_time_to_look_for_is_doubted(repo, auth, remember):
    remember("token", TOKEN)
    repo.git("mv", "src/auth.py", "src/login.py")

    hurried = assessed(repo, patience=CACHED_OR_CHEAP)["token"]

    assert (hurried.standing, hurried.evidence[0].kind) == ("doubted", "unexamined")
    assert assessed(repo)["token"].standing == "unchanged"
