"""How much of a record a result shows, and which package of a monorepo comes first."""

import pytest

from holdfast.model.tokens import estimate
from tests.hooks.chat import Chat, fact

BODY = "Uploads are retried three times. " + "The gateway drops idle connections without a word. " * 5 + "Never more."


@pytest.mark.parametrize("reader", ["recall", "context_pack"])
def test_a_short_record_is_whole_only_while_the_budget_has_room(repo, reader):
    repo.commit({"README.md": "# Shop\n"})
    repo.add(fact("Uploads are retried", BODY))

    def read(**options):
        result = getattr(repo.agent, reader)("uploads retried", mode="keyword", **options)
        assert estimate(result.text()) == result.used_tokens <= result.budget
        return result

    roomy = read()
    tight = read(budget=roomy.used_tokens - 10).text()

    assert BODY in roomy.text() and BODY not in read(view="minimal").text()
    assert "Uploads are retried" in tight and BODY not in tight


@pytest.mark.parametrize(("here", "there"), [("web", "api"), ("api", "web")])
def test_records_about_the_package_that_the_agent_is_in_come_first(repo, here, there):
    repo.commit({f"packages/{name}/{file}": "{}" for name in (here, there) for file in ("package.json", "src/a.js")})
    repo.add(fact("Unit tests run with vitest", "Unit tests need a browser.", "packages/web/src/"))
    repo.add(fact("Unit tests run with jest", "Unit tests need Postgres.", applies=["packages/api/**"]))
    folder = str(repo.root / "packages" / here / "src")

    hits = repo.json("query", "unit tests run", "--mode", "keyword", "--cwd", folder)["data"]["hits"]
    said = Chat(repo, cwd=folder).prompt("how do the unit tests run with vitest or jest")

    assert [hit["package"] for hit in hits] == [f"packages/{here}", f"packages/{there}"]
    assert f"in `packages/{here}`" in next(line for line in said.splitlines() if line.startswith("- ["))
