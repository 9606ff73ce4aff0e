import pytest

from holdfast.model.errors import HoldfastError

CODE = "def retry_limit(client):\n    return min(client.attempts, 3) + client.extra_attempts\n"
HEAD = "---\nlayout: page  # kept\nstatus: stable\nanchors:\n  - src/net.py::retry_limit\n---\n"
BODY = "# Retries\n\nThe retry limit is 3 attempts.\n\n```sh proof\ntouch ran\n```\n"


@pytest.fixture
def guide(repo):
    repo.commit({"src/net.py": CODE, "docs/retries.md": HEAD + BODY})
    repo.check(fix=True)
    repo.commit()
    return "docs/retries.md"


def test_a_document_with_anchors_is_checked_and_confirmed(repo, guide):
    assert [(each.id, each.standing) for each in repo.check(run=True).records] == [(guide, "unchanged")]
    assert not (repo.root / "ran").exists()
    repo.commit({"src/net.py": CODE.replace("3", "5")})

    assert repo.check(fail_on="doubted", since="HEAD^").failure()
    assert repo.query("retry limit attempts", mode="keyword").hits[0].standing == "doubted"
    with pytest.raises(HoldfastError, match="only a person"):
        repo.agent.confirm([guide])
    repo.confirm([guide])

    assert repo.check([guide]).records[0].freshness == "fresh"
    assert repo.read(guide).startswith("---\nlayout: page  # kept\nstatus: stable\nanchors:")
    assert repo.read(guide).endswith(BODY)


def test_fix_follows_a_documents_anchor(repo, guide):
    repo.git("mv", "src/net.py", "src/http.py")

    assert [each.now for each in repo.check(fix=True).fixed] == ["src/http.py::retry_limit"]
    assert [each.id for each in repo.why("src/http.py").records] == [guide]


def test_a_site_generators_anchors_and_a_retired_document_are_not_checked(repo):
    retired = HEAD.replace("stable", "deprecated") + BODY
    repo.commit({"a.md": "---\nanchors: [Intro, '#usage']\n---\nText\n", "b.md": retired})

    assert repo.check().records == []


def test_why_points_to_the_current_adrs_that_name_a_file(repo):
    def adr(title, status, names="`src/net.py`"):
        return f"# {title}\n\n## Status\n\n{status}\n\n## Decision\n\nSee {names}.\n"

    adrs = {
        "docs/adr/0001-a.md": adr("Retry forever", "Accepted"),
        "docs/adr/0002-b.md": adr("Never retry", "Rejected"),
        "docs/adr/0003-c.md": adr("Retry thrice", "Accepted\n\nSupersedes [1](0001-a.md)", "[it](../../src/net.py)"),
        "docs/adr/0004-d.md": adr("Another file", "Accepted", "`tests/src/net.py`"),
    }
    repo.commit({"src/net.py": CODE, "docs/guide.md": "See `src/net.py`.\n", **adrs})

    assert "ADRs that name this file: `docs/adr/0003-c.md` (Retry thrice)" in repo.why("src/net.py").text().split("\n")
