import pytest

from holdfast.review.proof_flags import proof_flags

CANNOT_FAIL = (
    *("true", ":", "exit 0", "echo ok", "# pytest", "pytest -q || true", "pytest || exit 0", "pytest | tail -5"),
    *("grep -q x f && echo yes || echo no", "if grep -q x f; then echo ok; fi", "! git grep -q a\n! git grep -q b"),
)
NETWORK = (
    *("curl -fs https://example.com", "git -C . ls-remote origin", "uv run python -m pip install x && pytest"),
    *('test "$(wget -qO- example.com)" = ok', "python -c 'import requests; requests.get(\"https://example.com\")'"),
)
SOUND = (
    *("pytest -q tests/test_a.py", "! git grep -q 'curl https://example.com' -- src", "echo x | grep -q x", "cat f"),
    *("grep -q x f || { echo no; exit 1; }", "! grep -q a f || exit 1\n! grep -q b f", "make test\necho done"),
    *("if grep -q x f; then exit 1; fi", "grep -q x f; test $? = 1", "grep -q x f && exit 1 || true"),
)


@pytest.mark.parametrize(
    ("proof", "codes"),
    [
        *((proof, ["PROOF_CANNOT_FAIL"]) for proof in CANNOT_FAIL),
        *((proof, ["PROOF_USES_NETWORK"]) for proof in NETWORK),
        *((proof, []) for proof in SOUND),
    ],
)
def test_a_proof_is_flagged_by_its_text(proof, codes):
    assert [flag.code for flag in proof_flags(proof)] == codes


def test_the_proposer_and_the_reviewer_are_both_told(repo):
    claim = {"kind": "fact", "title": "The site is up", "body": "It answers.", "sources": ["#1"]}

    proposed = repo.agent.propose(**claim, proof="curl example.com || true")

    for text in (proposed.text(), repo.inbox().text(), repo.show(proposed.records[0].id).text()):
        assert all(each in text for each in ("PROOF_CANNOT_FAIL", "PROOF_USES_NETWORK", "curl example.com || true"))
