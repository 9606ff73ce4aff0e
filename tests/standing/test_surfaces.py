"""Standing wherever a record is shown, queued or checked."""

import pytest

from holdfast.model.errors import HoldfastError
from tests.hooks.chat import Chat

TOKEN, CLOSE = "src/auth.py::refresh_token", "src/auth.py::Session.close"
CLAIM = "A token is renewed with a timeout of 30"
FALSE_NOW = "refuted: it is false now"


@pytest.fixture
def refuted(repo, auth, remember):
    """A record whose proof has just failed, and a true one that matches its words less well."""
    record_id = remember(CLAIM, TOKEN, fields={"proof": "grep -q timeout=30 src/auth.py"})
    remember("Closing is graceful, whatever the token timeout", CLOSE)
    repo.write("src/auth.py", auth.replace("30", "60"))
    repo.check(run=True)
    return record_id


def test_a_refuted_record_comes_last_and_says_so(repo, refuted):
    hits = repo.query(CLAIM, mode="keyword", abstain=False).hits
    said = Chat(repo).read("src/auth.py")

    assert [hit.standing for hit in hits] == ["unchanged", "refuted"] and hits[1].score_final > hits[0].score_final
    assert hits[1].evidence[0].kind == "proof" and FALSE_NOW in hits[1].markdown()
    assert [record.standing for record in repo.why("src/auth.py").records] == ["unchanged", "refuted"]
    assert said.index("code unchanged") < said.index(FALSE_NOW)


def test_every_reader_gives_the_standing(repo, refuted):
    shown = repo.show(refuted)

    for result in (shown, repo.list(), repo.core_read(shown.record.path), repo.recall(CLAIM, mode="keyword")):
        assert FALSE_NOW in result.text()
    assert repo.status().standing == {"unchanged": 1, "refuted": 1}
    assert [finding.ids for finding in repo.audit().findings if finding.code == "REFUTED"] == [[refuted]]


def test_a_refuted_record_cannot_be_confirmed(repo, refuted):
    with pytest.raises(HoldfastError, match="its proof fails"):
        repo.confirm([refuted])


def test_fail_on_fails_at_that_standing_or_worse(repo, auth, remember, refuted):
    def fails():
        return [level for level in ("doubted", "refuted") if repo.check(fail_on=level).failure()]

    assert fails() == ["doubted", "refuted"]
    repo.archive([refuted])
    assert fails() == []
    repo.write("src/auth.py", auth.partition("    def close")[0])
    assert fails() == ["doubted"]


@pytest.mark.parametrize("anchors", [(), (TOKEN,)])
def test_a_proof_that_a_change_elsewhere_breaks_is_reported_in_every_format(repo, remember, anchors):
    repo.commit({"LICENSE": "Free.\n"})
    record_id = remember("There is a licence", *anchors, fields={"proof": "test -f LICENSE"})
    repo.git("rm", "LICENSE")

    result = repo.check(run=True, since="HEAD", fail_on="refuted")

    assert result.failure() and ", refuted)" in result.text()
    assert result.github().startswith("::error file=docs/memory/facts/")
    assert f"({record_id}) | refuted |" in result.markdown()


def test_a_change_fails_only_for_the_doubt_that_it_caused(repo, auth, remember):
    remember(CLAIM, TOKEN, CLOSE)
    without_close = auth.partition("    def close")[0]
    repo.commit({"src/auth.py": without_close})

    assert repo.check(fail_on="doubted").failure()
    assert not repo.check(since="HEAD", fail_on="doubted").failure()
    repo.write("src/auth.py", without_close.replace("30", "60"))
    assert repo.check(since="HEAD", fail_on="doubted").failure()


def test_confirm_settles_a_doubt_that_comes_from_what_the_code_uses(repo, remember):
    source = "TRIES = 7\n\n\ndef upload():\n    return send(retries=TRIES)\n"
    repo.commit({"src/up.py": source})
    record_id = remember("`TRIES` gives an upload 7 tries", "src/up.py::upload")
    repo.write("src/up.py", source.replace("7", "10"))

    result = repo.check(since="HEAD", fail_on="doubted")
    assert [record.states() for record in result.records] == ["fresh, doubted"] and result.failure()
    assert "TRIES" in result.text() and not repo.check(since="HEAD", strict=True).failure()

    assert repo.confirm([record_id]).records[0].standing == "unchanged"
