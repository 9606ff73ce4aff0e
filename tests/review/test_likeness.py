from random import Random

import pytest

from holdfast.model.records import Record
from holdfast.review.pairs import paired


def fact(number, title, body="", **fields):
    return Record(f"id{number:04}", "fact", title, body, created=f"2026-01-01T00:00:00.{number:04}Z", **fields)


def verdict(first, second):
    records = [fact(number, *text.split("|")) for number, text in enumerate((first, second))]
    return [finding.code for finding in paired(records)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The API listens on 7100", "The API listens on 7200"),
        ("API port|The API listens on 7100.", "Where to reach it|The API now listens on port 7200."),
        ("Port|The API listens on 7100. Nginx fronts it.", "Moved|The API listens on 7200. We needed the old one."),
        ("Uploads time out after 30s", "Uploads time out after 60 seconds"),
        ("Failed jobs are retried three times", "Failed jobs are retried 5 times"),
        ("Always squash commits on merge", "Never squash commits on merge"),
        ("Migrations run before the deploy", "Migrations run after the deploy"),
        ("The cache is enabled in tests", "The cache is disabled in tests"),
        ("Workers share a connection", "Workers don’t share a connection"),
        ("The job queue uses Redis", "The job queue uses Kafka"),
        ("Use pnpm for installs", "Use yarn for installs"),
        ("服务监听端口 7100", "服务监听端口 7200"),
    ],
)
def test_records_that_cannot_both_be_true_are_paired(first, second):
    assert verdict(first, second) == ["CONTRADICTION"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Refresh tokens before a snapshot write", "Tokens are refreshed before snapshot writes"),
        (
            "Deadlock|Refresh the token first, then write the snapshot.",
            "Order|Refresh the token first; write the snapshot.",
        ),
        ("The cache is not enabled in tests", "The cache is disabled in tests"),
    ],
)
def test_records_that_say_the_same_are_paired(first, second):
    assert verdict(first, second) == ["DUPLICATE"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The API listens on 7100", "The metrics exporter listens on 7200"),
        ("Billing stores invoices in Postgres", "Search stores documents in Postgres"),
        ("Deploys need a green build", "Deploys are announced in the release channel"),
        ("Never log request bodies", "Log the request id"),
    ],
)
def test_records_about_different_things_are_left_alone(first, second):
    assert verdict(first, second) == []


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("{0} samples traces via {1}", "The {0} service sends one span in a hundred to {1}, to keep the bill low."),
        ("{0} samples traces via {1}", "This was agreed at the platform review, and keeps the bill low."),
        ("Nightly backups of {0} are restored into staging", "The job checks row counts and then drops the copy."),
        ("Tracing", "One span in a hundred from {2} is sent on to the collector, to keep the bill low."),
        ("{0} keeps its logs in {1}", "They are deleted after {3} days."),
    ],
)
def test_records_of_one_pattern_are_not_duplicates_but_a_copy_among_them_is(title, body):
    services = "analytics cart search billing gateway mailer ledger catalog".split()  # noqa: SIM905
    tools = ["Jaeger", "Tempo", "Zipkin"]
    values = [(name, tools[at % 3], name.title(), 10 + at) for at, name in enumerate(services)]
    records = [fact(at, title.format(*each), body.format(*each)) for at, each in enumerate([*values, values[-1]])]

    assert [(finding.code, finding.ids) for finding in paired(records)] == [("DUPLICATE", ["id0007", "id0008"])]


def test_a_synonym_in_the_title_does_not_hide_a_copy():
    body = "Its lock file is the only one that the pipeline reads."

    assert verdict(f"Prefer pnpm for package installs|{body}", f"Choose pnpm for package installs|{body}") == [
        "DUPLICATE"
    ]


def test_a_numbered_series_is_no_contradiction():
    records = [fact(number, f"Error code {number} in billing", f"Means failure {number}.") for number in range(20)]

    assert list(paired(records)) == []


def test_one_contradiction_is_found_among_many_records_with_few_words():
    random = Random(1)
    words = "api listens deploy cache queue worker token schema index build retry lock batch port route shard".split()  # noqa: SIM905
    crowd = [
        fact(number, " ".join(random.sample(words, 7)), " ".join(random.sample(words, 9))) for number in range(1, 600)
    ]
    records = [fact(0, "The API listens on 7100"), *crowd, fact(600, "The API listens on 7200")]

    findings = list(paired(records))

    assert ["id0000", "id0600"] in [finding.ids for finding in findings if finding.code == "CONTRADICTION"]
    assert len(findings) < len(records)


def test_of_a_personal_and_a_shared_copy_the_personal_one_is_to_go():
    records = [fact(1, "Deploys need a green build"), fact(2, "A deploy needs a green build", scope="global")]

    assert [finding.fix for finding in paired(records)] == ["holdfast archive id0002"]
