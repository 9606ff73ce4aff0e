import pytest

from holdfast.model.records import Record
from holdfast.review.flags import flags_for
from tests.model.made_secrets import github_token

DEPLOYS = """# Deploys

Releases are cut on Tuesdays. Database migrations must run before the new workers start, or they crash on boot.
Ask in the release channel when in doubt.
"""


def flags(repo):
    return {flag.code: flag for flag in repo.inbox().records[-1].flags}


def test_a_candidate_that_repeats_the_docs_is_shown_with_the_passage(repo, propose):
    repo.commit({"docs/deploys.md": DEPLOYS})
    propose("Migrate first", "Run database migrations before starting new workers. They crash on boot otherwise.")

    flag = flags(repo)["REPEATS_DOCS"]

    assert flag.path == "docs/deploys.md"
    assert flag.passage == "Database migrations must run before the new workers start, or they crash on boot."
    assert flag.passage in repo.cli("inbox").stdout


def test_a_retired_document_does_not_already_say_anything(repo, propose):
    repo.commit({"docs/deploys.md": f"---\nstatus: deprecated\n---\n{DEPLOYS}"})
    propose("Migrate first", "Run database migrations before starting new workers. They crash on boot otherwise.")

    assert flags(repo) == {}


def test_a_candidate_that_adds_to_the_docs_is_not_flagged(repo, add, propose):
    repo.commit({"docs/deploys.md": DEPLOYS})
    add("Workers are restarted nightly", "A cron job restarts them to free memory.")
    propose("Long migrations lock orders", "Database migrations that rewrite the orders table hold a lock for minutes.")

    assert flags(repo) == {}


@pytest.mark.parametrize("scope", ["project", "global", "local"])
def test_a_candidate_that_may_contradict_a_record_names_it(repo, add, propose, scope):
    old = add("The API listens on 7100", "Set in the service file.", scope=scope)
    propose("The API listens on 7200", "Seen in the logs.")

    flag = flags(repo)["MAY_CONTRADICT"]

    assert (flag.id, flag.passage) == (old, "The API listens on 7100")


def test_a_replacement_is_not_flagged_for_what_it_replaces(repo, add, propose):
    old = add("The API listens on 7100")
    propose("The API listens on 7200", supersedes=[old])

    assert flags(repo) == {}


def test_a_candidate_that_resembles_a_record_names_it(repo, add, propose):
    old = add("Refresh outside snapshot writes", "A token refresh inside a snapshot write deadlocks the store.")
    propose("Snapshot deadlock", "The store deadlocks on a token refresh inside snapshot writes.")

    assert flags(repo)["SIMILAR"].id == old


@pytest.mark.model
def test_with_the_model_a_paraphrase_is_flagged_too(repo, add, propose):
    old = add("Tests must not use the network", "Unit tests should never make real HTTP requests; mock them.")
    repo.ingest()
    propose(
        "No internet access in unit testing", "Stub out HTTP calls in the test suite instead of hitting the network."
    )

    assert [flag.id for flag in flags(repo).values()] == [old]


def test_a_checkpoint_that_repeats_a_status_file_is_flagged(repo, propose):
    repo.write("TODO.txt", f"- parser rewrite finished\n- lexer benchmarks pending {github_token()}\n- release blocked")
    propose("Parser work", "Parser rewrite finished. Lexer benchmarks pending. Release blocked.", kind="checkpoint")

    flag = flags(repo)["REPEATS_STATUS_FILE"]

    assert flag.path == "TODO.txt"
    assert github_token() not in flag.passage


def test_a_global_candidate_that_names_this_projects_files_is_flagged(repo, propose):
    repo.commit({"src/billing/tax.py": "RATE = 1\n", "README.md": "# Shop\n"})
    propose("Rounding", "Round in `src/billing/tax.py::RATE`, and/or in other/app.py.", scope="global")

    assert flags(repo)["GLOBAL_NAMES_PROJECT"].message.endswith("this one's src/billing/tax.py")


def test_global_advice_may_name_a_file_that_every_project_has(repo, propose):
    repo.commit({"README.md": "# Shop\n"})
    propose("Read first", "Always open README.md, never ../project/README.md, before editing.", scope="global")

    assert flags(repo) == {}


def test_an_agent_is_not_told_of_a_record_for_people_by_a_flag(repo, add):
    add("The API listens on 7100", access="human")
    candidate = Record("abcd", "fact", "The API listens on 7200", "Seen in the logs.")

    assert flags_for(repo.workspace("agent"), [candidate]) == [[]]
    assert flags_for(repo.workspace(), [candidate]) != [[]]
