"""The rules that a conversation is told of by title when it starts."""

from holdfast.model.tokens import estimate
from tests.hooks.chat import AUTH, Chat, fact


def rule(title, *anchors, **fields):
    return fact(title, f"The reason for {title.lower()}.", *anchors, **fields) | {"kind": "decision"}


def test_wide_rules_and_those_of_the_files_in_play_are_listed_in_place_of_folders(repo, chat):
    repo.commit({"src/auth.py": AUTH, "src/db/pool.py": "SIZE = 4\n"})
    repo.add([rule("Everywhere"), rule("All sources", "src/"), rule("All Python", applies=["**/*.py"])])
    repo.add([rule("In play", "src/auth.py::sign_out"), rule("Far away", "src/db/"), fact("A plain fact")])
    repo.add([rule("For people", access="human"), rule("Expired", expires="2001-01-01")])
    loop = {"title": "Retry", "nextAction": "Add jitter", "relatedFiles": ["src/auth.py"]}
    repo.wrap(goal="Fix auth", summary="Halfway", open_loops=[loop])
    repo.ingest(mode="keyword")

    said = chat.start()

    titles = [line.partition("] ")[2] for line in said.splitlines() if line.startswith("- [")]
    assert titles[0] == "In play" and sorted(titles[1:]) == ["All Python", "All sources", "Everywhere"]
    assert "The reason" not in said and "decisions/" not in said


def test_many_rules_keep_to_their_tokens(repo, chat):
    repo.add([rule(f"Service {number} is deployed by its own pipeline") for number in range(80)])
    repo.ingest(mode="keyword")

    section = chat.start().partition("# Rules on record")[2].removesuffix("</holdfast-memory>")

    assert 300 < estimate(section) <= 400 and "There are more" in section


def test_a_rule_whose_code_is_gone_is_marked(repo, chat):
    repo.commit({"src/auth.py": AUTH})
    repo.add(rule("All sources", "src/"))
    repo.git("rm", "-r", "src")

    assert "All sources (doubted: check it first)" in chat.start()


def test_a_subagent_gets_the_constraints_and_the_titles_but_not_its_parents_task(repo):
    repo.add(rule("Everywhere"))
    repo.wrap(goal="Fix auth", summary="Halfway", constraints=["Keep the API"], next_actions=["Deploy"])

    said = Chat(repo, agent_id="helper").start()

    assert "- Keep the API" in said and "Everywhere" in said
    assert "Fix auth" not in said and "Deploy" not in said
