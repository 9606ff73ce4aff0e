"""A decision that names the version it was made on is refused for any other."""

import pytest

from holdfast import HoldfastError

CODE = "import os\nimport sys\n\nRETRIES = 3\nTIMEOUT = 60\n\n\ndef wait():\n    return TIMEOUT\n"
FACT = {"kind": "fact", "title": "It waits a minute", "body": "See the code.", "sources": ["#1"]}
DECISIONS = {
    "approve": lambda repo, name, version: repo.approve([name], based_on=[version]),
    "reject": lambda repo, name, version: repo.reject([name], based_on=[version]),
    "confirm": lambda repo, name, version: repo.confirm([name], based_on=[version]),
    "archive": lambda repo, name, version: repo.archive([name], based_on=[version]),
    "supersede": lambda repo, name, version: repo.supersede(name, body="Otherwise.", based_on=version),
}


def version(repo, record):
    return repo.show(record.id).record.version


def reason_for(decide, *arguments, **fields):
    with pytest.raises(HoldfastError) as refusal:
        decide(*arguments, **fields)
    assert refusal.value.code == "CONFLICT"
    return refusal.value.reason.name, refusal.value.reason.record


@pytest.mark.parametrize("decision", DECISIONS)
def test_changed_text_or_code_is_refused_until_it_has_been_read(repo, decision):
    repo.commit({"c.py": CODE})
    write = repo.agent.propose if decision in ("approve", "reject") else repo.add
    (record,) = write(**FACT, anchors=["c.py::wait"]).records
    decide = DECISIONS[decision]

    seen = version(repo, record)
    repo.edit(record.id, title="It never waits")
    assert reason_for(decide, repo, record.id, seen) == ("text changed", record.id)
    seen = version(repo, record)
    repo.write("c.py", CODE.replace("60", "5"))
    assert reason_for(decide, repo, record.id, seen) == ("code changed", record.id)
    assert repo.log().entries[0].action == "edit"

    decide(repo, record.id, version(repo, record))
    assert repo.log(actions=[decision]).entries


def test_a_constant_in_another_file_is_part_of_the_code(repo):
    repo.commit(
        {"limits.py": "TIMEOUT = 60\n", "c.py": "from limits import TIMEOUT\n\ndef wait():\n    return TIMEOUT\n"}
    )
    (record,) = repo.add(**FACT, anchors=["c.py::wait"]).records
    seen = version(repo, record)
    repo.write("limits.py", "TIMEOUT = 5\n")

    assert reason_for(repo.confirm, [record.id], based_on=[seen]) == ("code changed", record.id)
    assert repo.edit(record.id, tags=["time"], based_on=seen).records[0].tags == ["time"]


def test_a_batch_needs_the_version_of_each_and_of_what_it_replaces(repo):
    (old,) = repo.add(**FACT).records
    (new,) = repo.agent.propose(**FACT | {"title": "It waits an hour"}, supersedes=[old.id]).records
    (other,) = repo.agent.propose(**FACT | {"title": "Logs go to stderr"}).records
    seen = [version(repo, each) for each in (other, new)]

    assert reason_for(repo.approve, [new.id, other.id], based_on=seen[1:]) == ("text changed", other.id)
    repo.edit(old.id, body="Two minutes, in fact.")
    assert reason_for(repo.approve, [new.id, other.id], based_on=seen) == ("subject changed", new.id)
    assert len(repo.inbox().records) == 2
    assert (
        repo.cli("approve", new.id, other.id, "--based-on", seen[0], "--based-on", version(repo, new)).returncode == 0
    )


def test_a_replaced_record_that_arrives_after_the_look_is_a_change(repo):
    (old,) = repo.add(**FACT).records
    (new,) = repo.agent.propose(**FACT | {"title": "It waits an hour"}, supersedes=[old.id]).records
    text = repo.read(old.path)
    (repo.root / old.path).unlink()
    seen = version(repo, new)
    repo.write(old.path, text)

    assert reason_for(repo.approve, [new.id], based_on=[seen]) == ("subject changed", new.id)


def test_a_document_has_a_version_and_needs_none_beside_a_records(repo):
    repo.commit({"c.py": CODE, "docs/waits.md": "---\nanchors: [c.py::wait]\n---\nIt waits.\n"})
    (record,) = repo.add(**FACT, anchors=["c.py::wait"]).records
    seen = repo.show("docs/waits.md").record.version
    repo.write("c.py", CODE.replace("60", "5"))

    assert reason_for(repo.confirm, ["docs/waits.md"], based_on=[seen]) == ("code changed", "docs/waits.md")
    assert len(repo.confirm([record.id, "docs/waits.md"], based_on=[version(repo, record)]).records) == 2


def test_one_approval_gives_each_its_own_scope(repo):
    ids = [repo.agent.propose(**FACT | {"title": title}).records[0].id for title in ("It waits", "Logs go to stderr")]

    for wrong in ({"each_scope": ["local"]}, {"each_scope": ["local", "local"], "scope": "global"}):
        with pytest.raises(HoldfastError, match="INVALID_INPUT"):
            repo.approve(ids, **wrong)
    done = repo.json("approve", *ids, "--each-scope", "local", "--each-scope", "project")
    assert [(each["id"], each["scope"]) for each in done["data"]["records"]] == [(ids[0], "local"), (ids[1], "project")]


def test_a_report_is_closed_only_at_the_version_that_was_read(repo):
    (old,) = repo.add(**FACT).records
    repo.agent.feedback(old.id, wrong=True, reason="It does not.")
    (report,) = repo.inbox().records
    answer = {"body": "No.", "report": report.id, "report_based_on": version(repo, report)}
    repo.edit(old.id, body="Two minutes, in fact.")

    assert reason_for(repo.supersede, old.id, **answer) == ("subject changed", report.id)
    repo.supersede(old.id, **answer | {"report_based_on": version(repo, report)})
    assert repo.inbox().records == []


def test_a_correction_in_the_editor_starts_where_the_code_is_now(repo):
    repo.commit({"c.py": CODE, "old.py": "def spare():\n    return 1\n"})
    (old,) = repo.add(**FACT, anchors=["c.py:4-5", "old.py::spare"]).records
    repo.git("rm", "--quiet", "old.py")
    repo.commit({"c.py": "import a\nimport b\nimport c\nimport d\n" + CODE.replace("60", "90")})

    (warning,) = repo.supersede(old.id, body="Longer.", dry_run=True).warnings
    assert "c.py:8-9, old.py::spare (gone)" in warning
    done = repo.json("supersede", old.id, env={"VISUAL": "true"})
    assert [anchor["target"] for anchor in done["data"]["records"][0]["anchors"]] == ["c.py:8-9"]
    assert "old.py::spare" in done["warnings"][0]


def test_only_a_person_closes_a_report_and_only_with_its_record(repo):
    old, other = (repo.add(**FACT | {"title": title}).records[0] for title in ("It waits", "Logs go to stderr"))
    repo.agent.feedback(old.id, wrong=True, reason="It does not.")
    (report,) = repo.inbox().records

    for api, record, code in ((repo.agent, old, "NOT_PERMITTED"), (repo, other, "INVALID_INPUT")):
        with pytest.raises(HoldfastError, match=code):
            api.supersede(record.id, body="No.", sources=["#2"], report=report.id)
    assert [each.id for each in repo.inbox().records] == [report.id]
    assert repo.supersede(old.id, body="No.", report=report.id).warnings == []
    assert repo.inbox().records == []


def test_showing_a_document_gives_no_secret_and_nothing_that_is_for_people(repo):
    secret = "ghp_" + "k3Jd82LmQz07XbVn41RtYw95HsEc68PaUo2F"
    text = f"anchors: [c.py::wait]\n---\nUse {secret}.\n"
    repo.commit({"c.py": CODE, "docs/open.md": f"---\n{text}", "docs/closed.md": f"---\naccess: human\n{text}"})

    assert repo.agent.show("docs/open.md").record.body == "Use [REDACTED]."
    assert repo.show("docs/closed.md").record.access == "human"
    with pytest.raises(HoldfastError, match="NOT_FOUND"):
        repo.agent.show("docs/closed.md")
