"""`proof`, `applies`, `triggers` and `guard` on every write path."""

import json

import pytest

from holdfast import HoldfastError
from holdfast.formats.record_file import read_record
from holdfast.model.proofs import proof_in, with_proof, without_proof
from holdfast.model.records import Triggers
from tests.scratch import Repo

CLAIM = {"kind": "fact", "title": "Releases go through CI", "body": "Never upload by hand.", "sources": ["#1"]}
FIELDS = {
    "proof": "test -f release.yml\ngrep -q zebra release.yml",
    "applies": ["scripts/**", "*.toml"],
    "triggers": {"commands": ["twine upload", "npm publish *"], "errors": ["Error: 403, [denied]"]},
    "guard": True,
}


def fields_of(repo, record_id):
    shown = repo.show(record_id).record.to_json()
    return {name: shown[name] for name in FIELDS if name in shown}


def approved(repo, record_id):
    assert fields_of(repo, record_id) == FIELDS
    repo.approve([record_id])
    return record_id


WRITERS = {
    "add": lambda repo: repo.add(**CLAIM, **FIELDS).records[0].id,
    "batch": lambda repo: repo.add([CLAIM | FIELDS]).records[0].id,
    "propose": lambda repo: approved(repo, repo.agent.propose(**CLAIM, **FIELDS).records[0].id),
    "supersede": lambda repo: repo.supersede(repo.add(**CLAIM).records[0].id, **CLAIM, **FIELDS).records[0].id,
    "edit": lambda repo: repo.edit(repo.add(**CLAIM).records[0].id, **FIELDS).records[0].id,
    "promote": lambda repo: repo.promote([CLAIM | FIELDS]).records[0].id,
    "wrap": lambda repo: approved(
        repo, repo.wrap(goal="g", summary="s", promotion_candidates=[CLAIM | FIELDS]).candidate_ids[0]
    ),
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_every_write_path_keeps_the_fields(repo, write):
    record_id = write(repo)

    assert fields_of(repo, record_id) == FIELDS
    text = repo.read(repo.show(record_id).record.path)
    assert text.endswith(f"Never upload by hand.\n\n```sh proof\n{FIELDS['proof']}\n```\n")
    assert "\nguard: true\n" in text


def test_an_archive_carries_the_fields_of_records_and_proposals(repo, tmp_path):
    ids = [WRITERS["add"](repo), repo.agent.propose(**CLAIM | {"title": "Another"}, **FIELDS).records[0].id]
    repo.export(str(tmp_path / "all.json"))
    other = Repo.create(tmp_path / "other")

    assert other.import_(str(tmp_path / "all.json")).skipped == []
    assert [fields_of(other, record_id) for record_id in ids] == [FIELDS, FIELDS]


def test_a_replacement_that_leaves_the_fields_out_is_warned_of(repo):
    [warning] = repo.supersede(WRITERS["add"](repo), body="Upload freely.", proof="").warnings

    assert "lacks the `applies`, `triggers`, `guard` of" in warning


def test_hand_written_globs():
    record = read_record("---\napplyTo: **/*.{ts, tsx}, /lib\n---\nText.\n", "facts/a.md").record

    assert record.applies == ["**/*.ts", "**/*.tsx", "lib"]


def test_an_unquoted_proof_key_is_read_as_typed():
    for script in ("[ -f x ]", 'grep -q "a # b" f', "! git grep -q a: src"):
        assert read_record(f"---\nproof: {script}\n---\nText.\n", "facts/a.md").record.proof == script


def test_a_proposal_that_uses_none_has_no_new_key(repo):
    (record,) = repo.agent.propose(**CLAIM, applies=[], triggers={}, guard=False, proof="").records

    assert not json.loads(repo.read(record.path))["record"].keys() & FIELDS.keys()


def test_edit_changes_only_what_is_given_and_removes_what_is_empty(repo):
    record_id = WRITERS["add"](repo)

    repo.edit(record_id, body="Only CI uploads.")
    assert fields_of(repo, record_id) == FIELDS
    repo.edit(record_id, trigger_commands=[], proof="", applies=[])
    assert fields_of(repo, record_id) == {"triggers": FIELDS["triggers"] | {"commands": []}}
    assert repo.show(record_id).record.body == "Only CI uploads."


def test_an_agent_reads_none_of_them_before_review(repo):
    (record,) = repo.agent.propose(**CLAIM, **FIELDS).records

    assert fields_of(repo.agent, record.id) == {}
    assert "guards the commands `twine upload`" in repo.inbox().text()
    assert "grep -q zebra" in repo.inbox().text()


def test_the_proof_is_not_searched_or_excerpted(repo):
    WRITERS["add"](repo)
    repo.commit()

    assert repo.query("zebra", mode="keyword").hits == []
    assert "zebra" not in repo.query("upload by hand", mode="keyword", view="full").text()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"guard": True}, "no command to guard"),
        ({"applies": ["../other"]}, "applies must be a relative path"),
        ({"triggers": {"commands": ["*"]}}, "every command"),
        ({"triggers": {"comands": ["make"]}}, "triggers.comands is not a field"),
        ({"triggers": {"errors": ["one\ntwo"]}}, "several lines"),
        ({"proof": "true\x1b[2K"}, "control character"),
        ({"proof": "true", "body": "```\nopen"}, "fence open"),
        ({"proof": "T=ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF1hJ3"}, "proof, line 1"),
        ({"triggers": {"errors": ["ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF1hJ3"]}}, "triggers.errors"),
    ],
)
def test_bad_fields_are_refused(repo, fields, cause):
    with pytest.raises(HoldfastError, match=cause):
        repo.add(**CLAIM | fields)


@pytest.mark.parametrize(
    "header",
    [
        "applies: src\ntriggers: {commands: [make all], errors: [boom]}\nguard: true\nproof: make test",
        "applies_to: [src]\ntriggers:\n  commands:\n  - make all\n  errors:\n    - boom\nguard: Yes"
        "\nproof: |\n  make test",
        "appliesTo:\n  - src\ntriggers:\n  - command: make all\n  - error: 'boom'\nGuard: on\nproof: 'make test'",
    ],
)
def test_hand_written_spellings(header):
    reading = read_record(f"---\n{header}\n---\nText.\n".replace("\n", "\r\n").encode(), "facts/a.md")
    record = reading.record

    assert reading.problem is None
    assert (record.applies, record.triggers, record.guard) == (["src"], Triggers(["make all"], ["boom"]), True)
    assert (record.proof, record.prose) == ("make test", "Text.")


def test_editing_a_hand_written_file_replaces_its_own_spellings(repo):
    repo.write("docs/memory/facts/a.md", "---\nid: abcd\napplies_to: src\nproof: make test\n---\nText.\n")

    repo.edit("abcd", applies=["lib"], proof="make check")

    assert fields_of(repo, "abcd") == {"applies": ["lib"], "proof": "make check"}


def test_a_block_is_found_anywhere_but_inside_another():
    assert proof_in("A.\n\n~~~ Bash proof\nmake\n~~~\n\nB.") == "make"
    assert without_proof("A.\n\n```sh proof\nmake\n```\n\nB.") == "A.\n\nB."
    assert proof_in("````md\n```sh proof\nmake\n```\n````") is None
    assert proof_in(with_proof("A.", "cat <<E\n```\nE")) == "cat <<E\n```\nE"
