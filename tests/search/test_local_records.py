"""Local records are not in the index, and are ranked on one scale with what is."""

from tests.records.drafts import added, draft


def recalled(repo, goal):
    return [hit.id for hit in repo.recall(goal=goal, mode="keyword").retrieved_hits]


def test_a_local_record_that_mentions_a_word_follows_records_that_are_about_it(repo):
    repo.add([draft(f"Billing rule {number}") for number in range(3)])
    aside = added(repo, "My laptop", scope="local", body="The fan is loud, and the dock hides the billing printer.")

    assert recalled(repo, "billing").index(aside.id) == 3


def test_a_local_record_that_is_about_a_word_leads_records_that_mention_it(repo):
    repo.add([draft(f"Rule {number}", body=f"Job {number} runs at night, after billing.") for number in range(25)])
    mine = added(repo, "Billing sandbox", scope="local")

    assert recalled(repo, "billing")[0] == mine.id
