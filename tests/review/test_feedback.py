import pytest

from holdfast.model.errors import HoldfastError
from tests.model.made_secrets import github_token


@pytest.mark.parametrize("verdict", ["wrong", "stale"])
def test_a_report_waits_in_the_inbox_and_approving_it_archives_the_record(repo, add, verdict):
    record = add("The API listens on 7100")

    report = repo.json("feedback", record[:5], f"--{verdict}", "--reason", "It is 7200.", actor="agent")["data"]

    (waiting,) = repo.inbox().records
    assert (waiting.id, waiting.target, waiting.body) == (report["candidateId"], record, "It is 7200.")
    assert repo.show(record).record.status == "active"
    repo.approve(waiting.id)
    assert repo.show(record).record.status == "archived"


def test_useful_bothers_no_reviewer_and_leaves_git_clean(repo, add):
    record = add("The API listens on 7100")
    repo.commit()

    assert repo.agent.feedback(record, useful=True).recorded
    assert (repo.inbox().records, repo.git("status", "--porcelain")) == ([], "")


def test_a_dry_run_reports_nothing(repo, add):
    assert not repo.feedback(add("Ports"), wrong=True, dry_run=True).recorded
    assert repo.inbox().records == []


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({}, "INVALID_INPUT"),
        ({"useful": True, "wrong": True}, "INVALID_INPUT"),
        ({"wrong": True, "reason": github_token()}, "SECRET_DETECTED"),
        ({"useful": True}, "NOT_FOUND"),
        ({"stale": True}, "NOT_FOUND"),
    ],
)
def test_an_agents_bad_feedback_on_a_record_for_people_is_refused(repo, add, fields, code):
    record = add("Salaries", access="human")

    with pytest.raises(HoldfastError) as refusal:
        repo.agent.feedback(record, **fields)

    assert refusal.value.code == code


def test_with_the_log_off_nothing_is_noted(repo, add):
    repo.write(".holdfast/config.toml", "[usage]\nlog = false\n")
    record = add("The API listens on 7100")
    repo.query("API listens")

    result = repo.feedback(record, useful=True)

    assert result.warnings[0].startswith("USAGE_LOG_OFF")
    assert not list(repo.root.glob(".git/holdfast/usage*"))


def test_a_forgotten_record_leaves_the_log(repo, add):
    record = add("The API listens on 7100")
    repo.query("API listens")
    assert record in repo.read(".git/holdfast/usage.jsonl")

    repo.forget(record, yes=True)

    assert record not in repo.read(".git/holdfast/usage.jsonl")
