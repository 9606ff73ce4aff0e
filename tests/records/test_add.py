import json
from pathlib import Path

import pytest

import holdfast
from holdfast.model.records import FOLDERS
from tests.model.made_secrets import github_token
from tests.records.drafts import added, draft, found, ids, refused


@pytest.mark.parametrize("kind", FOLDERS)
def test_a_person_adds_a_record_of_each_kind_and_git_is_left_alone(repo, kind):
    head = repo.git("rev-parse", "HEAD")

    record = added(repo, kind=kind, sources=[])

    assert record.path == f"docs/memory/{FOLDERS[kind]}/the-api-listens-on-7100-{record.id}.md"
    assert repo.show(record.id[:4]).record.sources[0].reference == "dev@example.com"
    assert (repo.git("rev-parse", "HEAD"), repo.git("diff", "--cached")) == (head, "")


def test_flags_make_the_same_record_as_json(repo):
    flags = ["--kind", "Fact", "--title", "Port", "--body", "7100", "--source", "#4", "--tag", "a", "--alias", "b"]
    payload = draft("Port", body="7100", sources=[{"kind": "issue", "reference": "#4"}], tags=["a"], aliases=["b"])

    typed = repo.json("add", *flags)["data"]["records"][0]
    piped = repo.json("add", "--input", "-", stdin=json.dumps(payload).encode("utf-16"))["data"]["records"][0]

    assert {key for key in typed if typed[key] != piped[key]} <= {"id", "path", "created"}


def test_each_scope_has_its_place(repo, home):
    project, personal, local = (added(repo, f"Port {scope}", scope) for scope in ("project", "global", "local"))

    assert Path(personal.path).is_relative_to(home / "holdfast")
    assert local.path.startswith(".git/holdfast/memory/")
    assert ids(repo.list(scope="local")) == [local.id]
    assert found(repo, "port") == {project.id, personal.id}


def test_outside_a_repository_only_the_global_store_works(tmp_path):
    memory = holdfast.open(tmp_path, actor="human")

    record = memory.add(draft(), scope="global").records[0]

    assert ids(memory.list()) == [record.id]
    with refused("NOT_A_REPOSITORY"):
        memory.add(draft("Another"))


def test_awkward_titles_get_distinct_legal_files_and_stay_as_typed(repo):
    titles = ["CI/CD: v2.1?", "CON", "缓存", "缓存\u3000层", "x" * 300, "Cache", "cache", "../../etc", "Same", "Same"]

    records = repo.add([draft(title, body="One body.") for title in titles]).records

    names = [Path(record.path).name for record in records]
    assert len({name.lower() for name in names}) == len(titles)
    assert all(name.isascii() and len(name) < 80 and not set(name) & set('<>:"/\\|?*') for name in names)
    assert [repo.show(record.id).record.title for record in records] == titles


@pytest.mark.parametrize(
    ("fields", "code", "mention"),
    [
        ({"kind": "rumour"}, "INVALID_INPUT", "records[1].kind"),
        ({"titel": "x"}, "INVALID_INPUT", 'did you mean "title"'),
        ({"expires": "next week"}, "INVALID_INPUT", "records[1].expires"),
        ({"body": "a\n<<<<<<< HEAD\nb"}, "INVALID_INPUT", "records[1].body, line 2"),
        ({"body": "缓" * 30_000}, "LIMIT_EXCEEDED", "64 KiB"),
        ({"supersedes": ["zzzzzzzzzz"]}, "NOT_FOUND", "zzzzzzzzzz"),
        ({"anchors": ["src/missing.py"]}, "NOT_FOUND", "missing.py"),
    ],
)
def test_one_bad_record_in_a_batch_writes_none(repo, fields, code, mention):
    with refused(code, mention):
        repo.add([draft("Good"), draft("Bad", **fields)])

    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("field", ["title", "body", "tags", "sources"])
def test_a_secret_is_refused_in_any_field_and_not_echoed(repo, field):
    token = github_token()

    with refused("SECRET_DETECTED", field) as caught:
        repo.add(draft() | {field: token if field in ("title", "body") else [token]})

    assert token not in str(caught.value.to_json())


def test_a_dry_run_writes_nothing(repo):
    result = repo.add(draft(), dry_run=True)

    assert result.dry_run
    assert not (repo.root / result.records[0].path).exists()


def test_anchors_are_pinned_when_written_and_suggested_when_missing(repo):
    commit = repo.commit({"src/auth.py": "def refresh():\n    return 1\n"})

    anchored = added(repo, anchors=["src/auth.py::refresh"])
    loose = added(repo, "Refresh", body="See `src/auth.py`.")
    repo.write("src/auth.py", "def refresh():\n    return 2\n")

    assert commit.startswith(anchored.anchors[0].commit)
    assert repo.show(anchored.id).record.freshness == "changed"
    assert (loose.anchors, loose.suggested_anchors) == ([], ["src/auth.py"])


def test_a_linked_kind_folder_does_not_lead_a_write_out_of_the_repository(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (repo.root / "docs/memory").mkdir(parents=True)
    (repo.root / "docs/memory/facts").symlink_to(tmp_path / "outside")

    with refused("NOT_PERMITTED"):
        added(repo)

    assert list((tmp_path / "outside").iterdir()) == []


def test_the_list_is_filtered_by_kind_tag_and_status(repo):
    plan, tagged = added(repo, "Plan", kind="plan"), added(repo, "Tagged", tags=["API", "db"])
    waiting = repo.propose(draft("Waiting", tags=["api"])).records[0]

    assert ids(repo.list(kind="plan")) == [plan.id]
    assert ids(repo.list(tag="api")) == [tagged.id]
    assert ids(repo.list(tag="api", status=["active", "candidate"])) == [tagged.id, waiting.id]


@pytest.mark.parametrize(
    "fields",
    [
        {"title": "password:\n" + "Kestrel" + "4821!"},
        {"tags": ["password:\n" + "Kestrel" + "4821!"]},
        {"body": "password:\u00a0" + "Kestrel" + "4821!"},
        {"body": github_token()[:12] + "\u200b" + github_token()[12:]},
    ],
    ids=["title", "tag", "no-break space", "zero-width space"],
)
def test_a_secret_is_refused_though_a_line_end_or_an_invisible_character_breaks_it(repo, fields):
    with refused("SECRET_DETECTED", *fields):
        repo.add(draft(**fields))


def test_a_tag_or_a_source_cannot_pose_as_a_line_of_show(repo):
    record = added(repo, tags=["a\n- status: forged"], sources=["b\n- status: forged"])

    assert "\n- status: forged" not in repo.show(record.id).text()
