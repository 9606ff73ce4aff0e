"""Standing without a proof: which changes doubt a record, and the evidence that is given."""

import re
import shutil

import pytest

from holdfast.records.catalog import StoredRecords
from holdfast.standing.assess import CACHED_OR_CHEAP, assess

RETRY = """from app.limits import MAX_ATTEMPTS


def pause(attempt):
    return min(2**attempt, 30)


def deliver(message, timeout=5):
    log("sending")
    count = 0
    started = clock()
    while count < MAX_ATTEMPTS:
        if send(message, timeout):
            return started
        count += 1
        sleep(pause(count))
    raise GaveUp(message)


def unrelated():
    return 1
"""
FILES = {"app/__init__.py": "", "app/limits.py": "MAX_ATTEMPTS = 7\nPORT = 80\n", "app/retry.py": RETRY}
TITLE = "Delivery gives up after 7 attempts"


def remember(repo, title=TITLE, anchor="app/retry.py::deliver", body="The caller must queue it again."):
    return repo.add({"kind": "fact", "title": title, "body": body, "anchors": [anchor]}).records[0].id


def judged(repo):
    [record] = repo.check().records
    return record.standing, [line.text for line in record.evidence]


def edit(repo, path, old, new):
    assert old in repo.read(path)
    repo.write(path, repo.read(path).replace(old, new))


@pytest.fixture
def record(repo):
    repo.commit(FILES)
    name = remember(repo)
    repo.commit()
    return name


def test_an_imported_constant_doubts_a_fresh_record_until_it_is_confirmed(repo, record):
    commit = repo.commit({"app/limits.py": "MAX_ATTEMPTS = 10\nPORT = 80\n"}, "Raise the retry budget")
    repo.commit({"app/limits.py": "MAX_ATTEMPTS = 10\nPORT = 81\n"}, "Move the port")

    [checked] = repo.check().records
    assert (checked.freshness, checked.standing) == ("fresh", "doubted")
    [line] = checked.evidence
    assert line.text == f"`MAX_ATTEMPTS` went from 7 to 10 in {commit[:7]}, 'Raise the retry budget'"
    assert (line.kind, line.commit, line.path) == ("value", commit, "app/limits.py")

    repo.confirm([record])
    assert judged(repo) == ("unchanged", [])


def test_code_that_the_anchor_does_not_use_changes_nothing(repo, record):
    edit(repo, "app/retry.py", "return 1", "return 2")
    repo.commit({"app/limits.py": "MAX_ATTEMPTS = 7  # Enough.\nPORT = 81\n"})

    assert judged(repo) == ("unchanged", [])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("(message, timeout=5):", "(message: Message, timeout: float = 5) -> Attempts:"),
        ("count", "attempts"),
        ("    count = 0\n    started = clock()\n", "    started = clock()\n    count = 0\n"),
    ],
    ids=["annotations", "a renamed local", "reordering"],
)
def test_a_cosmetic_edit_only_touches_whatever_its_message_says(repo, record, old, new):
    edit(repo, "app/retry.py", old, new)
    repo.commit(message="Tidy how delivery gives up after 7 attempts")

    standing, [line] = judged(repo)
    assert standing == "touched"
    assert "changed only in annotations" in line


def test_an_edit_that_is_about_something_else_only_touches(repo, record):
    edit(repo, "app/retry.py", '"sending"', '"posting"')
    commit = repo.commit(message="Reword a log line")

    line = f"""In `deliver`, `log("sending")` became `log("posting")` in {commit[:7]}, 'Reword a log line'"""
    assert judged(repo) == ("touched", [line])


def test_a_condition_that_the_record_is_about_doubts_it(repo, record):
    edit(repo, "app/retry.py", "count < MAX_ATTEMPTS", "count <= MAX_ATTEMPTS")
    repo.commit()

    standing, [line] = judged(repo)
    assert standing == "doubted"
    assert "`while count < MAX_ATTEMPTS:` became `while count <= MAX_ATTEMPTS:`" in line


def test_a_default_and_a_helper_doubt_only_the_records_about_them(repo):
    repo.commit(FILES)
    timeout, wait = (
        remember(repo, "The timeout is 5 seconds"),
        remember(repo, "The pause between attempts is capped at 30 seconds"),
    )
    edit(repo, "app/retry.py", "30)", "60)")
    repo.commit()
    assert {each.id: each.standing for each in repo.check().records} == {timeout: "touched", wait: "doubted"}

    edit(repo, "app/retry.py", "timeout=5", "timeout=9")
    [checked] = repo.check([timeout]).records
    assert checked.standing == "doubted"
    assert checked.evidence[0].text == "In `deliver`, `timeout` went from 5 to 9 in uncommitted work"


@pytest.mark.parametrize(
    ("files", "message", "kind"),
    [
        ({}, "Fix it\n\nDelivery no longer gives up after the last attempt.", "message"),
        (
            {"CHANGELOG.md": "- Faster start.\n- Delivery never gives up, however many attempts fail.\n"},
            "Fix",
            "changelog",
        ),
        (
            {"tests/test_retry.py": "def test_delivery_gives_up_after_7_attempts():\n    assert deliver(1)\n"},
            "Fix",
            "test",
        ),
    ],
)
def test_what_the_author_wrote_doubts_an_edit_with_none_of_the_records_words(repo, record, files, message, kind):
    repo.commit({"tests/test_retry.py": "def test_delivery_gives_up_after_7_attempts():\n    assert not deliver(1)\n"})
    edit(repo, "app/retry.py", "count += 1", "count += 0")
    repo.commit(files, message)

    [checked] = repo.check().records
    assert checked.standing == "doubted"
    assert [line.kind for line in checked.evidence] == ["code", kind]


def test_a_change_that_was_undone_is_no_change(repo, record):
    repo.commit({"app/limits.py": "MAX_ATTEMPTS = 10\n"})
    repo.commit({"app/limits.py": "MAX_ATTEMPTS = 7\n"})

    assert judged(repo) == ("unchanged", [])


def test_a_record_written_with_its_code_is_weighed_from_the_commit_of_both(repo):
    repo.commit(FILES | {"app/limits.py": "MAX_ATTEMPTS = 3\n"})
    repo.write("app/limits.py", "MAX_ATTEMPTS = 7\n")
    remember(repo)
    assert judged(repo) == ("unchanged", [])

    repo.commit(message="Give up delivery after 7 attempts")
    edit(repo, "app/retry.py", '"sending"', '"posting"')
    assert judged(repo)[0] == "touched"


def test_an_uncommitted_change_can_be_confirmed(repo, record):
    repo.write("app/limits.py", "MAX_ATTEMPTS = 8\n")
    assert judged(repo) == ("doubted", ["`MAX_ATTEMPTS` went from 7 to 8 in uncommitted work"])

    repo.confirm([record])
    assert judged(repo) == ("unchanged", [])


def test_evidence_names_the_commit_once_the_work_is_committed(repo, record):
    repo.write("app/limits.py", "MAX_ATTEMPTS = 8\n")
    judged(repo)
    commit = repo.commit(message="One more")

    assert judged(repo) == ("doubted", [f"`MAX_ATTEMPTS` went from 7 to 8 in {commit[:7]}, 'One more'"])


@pytest.mark.parametrize(("path", "old", "new"), [("app/retry.py", "sending", "posting"), ("app/limits.py", "7", "8")])
def test_without_the_old_code_a_change_is_doubted(repo, record, path, old, new):
    assert judged(repo.clone("before", "--depth=1")) == ("unchanged", [])
    edit(repo, path, old, new)
    repo.commit()

    standing, [line] = judged(repo.clone("after", "--depth=1"))
    assert standing == "doubted"
    assert line.endswith("no commit in this clone has the code as it was")


def test_after_a_squash_the_old_code_is_found_in_the_squashed_commit(repo):
    repo.git("switch", "-c", "topic")
    repo.commit(FILES)
    remember(repo)
    repo.commit()
    repo.git("switch", "main")
    repo.git("merge", "--squash", "topic")
    repo.commit(message="Give up delivery after 7 attempts")
    edit(repo, "app/retry.py", "sending", "posting")
    repo.commit()

    assert judged(repo.clone("fresh", "--single-branch"))[0] == "touched"


def test_following_a_move_does_not_vouch_for_a_changed_constant(repo, record):
    repo.git("mv", "app/retry.py", "app/delivery.py")
    repo.commit({"app/limits.py": "MAX_ATTEMPTS = 10\n"})

    assert repo.check(fix=True).fixed
    standing, [line] = judged(repo)
    assert (standing, line[:36]) == ("doubted", "`MAX_ATTEMPTS` went from 7 to 10 in ")


def test_a_constant_that_moves_to_another_file_is_unchanged(repo, record):
    edit(repo, "app/retry.py", "from app.limits import MAX_ATTEMPTS", "MAX_ATTEMPTS = 7")
    repo.commit({"app/limits.py": "PORT = 80\n"})

    assert judged(repo) == ("unchanged", [])


def test_an_anchor_from_before_uses_were_recorded_is_weighed_from_its_commit(repo, record):
    path = repo.show(record).record.path
    text = repo.read(path)
    repo.commit({path: text[: text.index(", uses:")] + text[text.index("}", text.index(", uses:")) :]})
    assert judged(repo) == ("unchanged", [])

    repo.commit({"app/limits.py": "MAX_ATTEMPTS = 10\n"})
    assert judged(repo)[0] == "doubted"


def test_a_hook_has_the_cached_judgement_and_never_waves_a_change_through(repo, record):
    stored = StoredRecords(repo.workspace()).select()

    def in_a_hook():
        [found] = assess(repo.workspace(), stored, patience=CACHED_OR_CHEAP)
        return found.standing, found.evidence[0].kind

    edit(repo, "app/retry.py", "sending", "posting")
    repo.commit()
    assert in_a_hook() == ("doubted", "unexamined")

    expected = judged(repo)
    assert in_a_hook() == ("touched", "code")
    shutil.rmtree(repo.workspace().cache_dir / "anchors")
    assert judged(repo) == expected


@pytest.mark.parametrize(
    ("anchor", "title"), [("app/limits.py", "At most 7 attempts"), ("app/limits.py:1", "At most 7 attempts")]
)
def test_files_and_passages_are_weighed_too(repo, anchor, title):
    repo.commit(FILES)
    remember(repo, title, anchor)
    repo.commit({"app/limits.py": "MAX_ATTEMPTS = 7\nPORT = 81\n"})
    assert judged(repo)[0] in ("touched", "unchanged")

    repo.commit({"app/limits.py": "MAX_ATTEMPTS = 9\nPORT = 81\n"})
    assert judged(repo)[0] == "doubted"


def test_a_commit_about_the_claim_counts_though_it_edits_other_code_in_the_file(repo, record):
    edit(repo, "app/retry.py", "return 1", "return 2")
    repo.commit(message="Return two")
    assert judged(repo) == ("unchanged", [])

    edit(repo, "app/retry.py", "return 2", "return deliver(1) or deliver(1)")
    commit = repo.commit(message="Never give up delivery after 7 attempts")
    said = f"A commit's message says 'Never give up delivery after 7 attempts' ({commit[:7]})"
    assert judged(repo) == ("doubted", [f"Code in `app/retry.py` changed. {said}"])

    repo.git("switch", "--detach", "HEAD~1")
    assert judged(repo) == ("unchanged", [])
    repo.git("switch", "-")
    repo.confirm([record])
    assert judged(repo) == ("unchanged", [])


def test_a_record_that_shares_no_word_with_its_code_is_doubted_by_any_edit(repo):
    repo.commit(FILES)
    remember(repo, "配信は七回で諦める", body="呼び出し側が再登録する。")
    edit(repo, "app/retry.py", "count += 1", "count += step()")
    repo.commit(message="Count in steps that the operator chooses")

    assert judged(repo)[0] == "doubted"


def test_evidence_quotes_no_secret(repo):
    old, new = "hV8wq2Lr" + "Zk91mPa7xT", "Qp3nB7yd" + "Kc52sWe9uF"
    repo.commit({"db.py": f'def connect():\n    return open_db(password="{old}")\n'})
    remember(repo, "The database needs a password", "db.py::connect")
    edit(repo, "db.py", old, new)

    standing, [line] = judged(repo)
    assert standing == "doubted"
    assert old not in line
    assert new not in line


# A function in each language: `{v}` is a local's name, `{t}` an annotation where there are any, and `{n}` the limit.
LANGUAGES = {
    "a.ts": "function upload(file{t}){t} {{\n  const {v}{t} = size(file);\n  return {v} < {n};\n}}\n",
    "a.go": "package a\n\nfunc upload(file File) bool {{\n\t{v} := size(file)\n\treturn {v} < {n}\n}}\n",
    "a.rs": "fn upload(file: File) -> bool {{\n    let {v} = size(file);\n    {v} < {n}\n}}\n",
    "A.java": "class A {{\n  boolean upload(F file) {{\n    int {v} = size(file);\n    return {v} < {n};\n  }}\n}}\n",
    "a.rb": "def upload(file)\n  {v} = size(file)\n  {v} < {n}\nend\n",
    "a.c": "int upload(char *file) {{\n  int {v} = size(file);\n  return {v} < {n};\n}}\n",
}


@pytest.mark.parametrize("path", LANGUAGES)
def test_other_languages_tell_a_rename_from_a_new_limit(repo, path):
    repo.commit({path: LANGUAGES[path].format(v="total", t="", n=25)})
    remember(repo, "An upload's total size is under 25 MB", f"{path}::upload")

    repo.write(path, LANGUAGES[path].format(v="amount", t=": any", n=25))
    [checked] = repo.check().records
    assert (checked.standing, checked.evidence[0].kind) == ("touched", "cosmetic")

    repo.write(path, LANGUAGES[path].format(v="amount", t=": any", n=50))
    standing, [line] = judged(repo)
    assert standing == "doubted"
    assert "< 25" in line
    assert "< 50" in line


def test_evidence_quotes_nothing_that_is_for_people_only(repo):
    private = "---\naccess: human\n---\n# Limits\n\nDelivery gives up after {} attempts\n"
    repo.commit(FILES | {"docs/limits.md": private.format(7), "docs/changes.md": private.format(7)})
    remember(repo, anchor="docs/limits.md")
    remember(repo, "Delivery gives up after some attempts", body="Count them.")
    edit(repo, "app/retry.py", "count += 1", "count += 2")
    repo.commit({"docs/limits.md": private.format("zebra"), "docs/changes.md": private.format("zebra")})

    result = repo.agent.check()
    assert all(record.evidence for record in result.records)
    assert "zebra" not in repr(result)


def test_the_summary_names_the_body_however_small_its_edit(repo, record):
    edit(repo, "app/retry.py", "timeout=5", "timeout=5, force=False")
    assert repo.check().records[0].anchors[0].detail == "its signature differs"

    edit(repo, "app/retry.py", "count < MAX", "count > MAX")
    assert repo.check().records[0].anchors[0].detail == "its signature and body differ"


def test_an_import_that_leads_elsewhere_is_a_change(repo, record):
    edit(repo, "app/retry.py", "import MAX_ATTEMPTS", "import PORT as MAX_ATTEMPTS")

    assert judged(repo) == ("doubted", ["`app/retry.py::deliver` no longer uses `app/limits.py::MAX_ATTEMPTS`"])


def test_a_helper_that_is_no_longer_called_doubts_nothing(repo, record):
    edit(repo, "app/retry.py", "sleep(pause(count))", "sleep(1)")
    repo.commit(message="Wait one second between sends")
    edit(repo, "app/retry.py", "2**attempt", "3**attempt")
    repo.commit(message="Triple the unused pause")

    assert judged(repo)[0] == "touched"


def test_cached_evidence_does_not_quote_a_document_that_has_since_become_human_only(repo):
    text = "# Limits\n\nDelivery gives up after {} attempts\n"
    repo.commit(FILES | {"docs/limits.md": text.format(7)})
    remember(repo, anchor="docs/limits.md")
    remember(repo, "Delivery gives up after some attempts", body="Count them.")
    edit(repo, "app/retry.py", "count < MAX", "count <= MAX")
    repo.commit({"docs/limits.md": text.format("zebra"), "docs/changes.md": text.format("zebra")})
    assert all("zebra" in repr(record) for record in repo.agent.check().records)

    private = "---\naccess: human\n---\n" + text.format("zebra")
    repo.commit({"docs/limits.md": private, "docs/changes.md": private})

    result = repo.agent.check()
    assert all(record.evidence for record in result.records)
    assert "zebra" not in repr(result)


def test_an_earlier_release_s_anchor_is_examined_once_the_history_arrives(repo, record):
    [file] = repo.root.glob(f"docs/memory/*/*-{record}.md")
    pinned = file.read_text()
    file.write_text(re.sub(r"(?m)^ +uses: .*\n|, uses: [^,}]+", "", pinned))
    assert file.read_text() != pinned
    repo.commit({"app/limits.py": "MAX_ATTEMPTS = 10\n", "app/retry.py": RETRY.replace("return 1", "return 2")})
    clone = repo.clone("shallow", "--depth=1")
    judged(clone)

    clone.git("fetch", "--unshallow")

    assert judged(clone)[0] == "doubted"


def test_work_is_weighed_again_once_it_has_a_message(repo):
    helper, _, rest = RETRY.partition("def deliver")
    repo.commit(FILES | {"app/wait.py": helper, "app/retry.py": f"from app.wait import pause\n\n\ndef deliver{rest}"})
    remember(repo)
    repo.commit()
    edit(repo, "app/retry.py", "sending", "posting")
    repo.commit(message="wip")
    edit(repo, "app/wait.py", "2**attempt", "attempt")
    assert judged(repo)[0] == "touched"

    repo.commit(message="Delivery no longer gives up after 7 attempts")

    assert judged(repo)[0] == "doubted"
