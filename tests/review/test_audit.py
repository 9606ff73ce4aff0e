import json
import shlex
import time

from tests.model.made_secrets import github_token


def by_hand(repo, name, body="It is so.", **fields):
    matter = "".join(f"{key}: {value}\n" for key, value in ({"id": name, "title": name} | fields).items())
    return repo.write(f"docs/memory/facts/{name}.md", f"---\n{matter}---\n{body}\n")


def only_finding(repo, code):
    (finding,) = repo.audit().findings
    assert finding.code == code
    return finding


def assert_fixed_by_its_command(repo, finding, *more):
    assert repo.cli(*shlex.split(finding.fix)[1:], *more).returncode == 0
    assert repo.audit().findings == []


def test_a_healthy_store_has_no_findings(repo, add):
    commit = repo.commit({"docs/auth guide.md": "# Auth\n"})
    sources = [commit[:9], "#4", "https://example.com/gone", {"kind": "document", "reference": "The vendor's manual"}]
    sources += [{"kind": "document", "reference": f"docs/auth guide.md{place}"} for place in ("", "#auth", ":1-2")]
    old = add("The API listens on 7100", sources=sources)
    add("The API listens on 7200", sources=sources, supersedes=[old])

    assert repo.cli("audit", "--strict").stdout == "Nothing to fix in 2 records.\n"


def test_two_active_records_that_disagree_are_paired(repo, add):
    ids = {add("The API listens on 7100"), add("The API listens on 7200")}

    finding = only_finding(repo, "CONTRADICTION")

    assert set(finding.ids) == ids
    assert (repo.cli("audit").returncode, repo.json("audit", "--strict")["error"]["code"]) == (0, "CHECK_FAILED")
    assert_fixed_by_its_command(repo, finding)


def test_two_branches_that_superseded_one_record_make_a_fork(repo, add):
    old = add("The API listens on 7100")
    repo.commit()
    repo.git("switch", "--quiet", "-c", "other")
    theirs = add("The API listens on 7200", supersedes=[old])
    repo.commit()
    repo.git("switch", "--quiet", "main")
    ours = add("The API listens on 7300", supersedes=[old])
    repo.commit()
    repo.git("merge", "--quiet", "--no-edit", "other")

    finding = only_finding(repo, "FORK")

    assert set(finding.ids) == {old, ours, theirs}
    assert_fixed_by_its_command(repo, finding)


def test_a_fork_lasts_until_one_record_replaces_both_branches(repo):
    by_hand(repo, "root")
    for name, old in (("left", "root"), ("right", "root"), ("later", "left")):
        by_hand(repo, name, supersedes=f"[{old}]")
    assert set(only_finding(repo, "FORK").ids) == {"root", "right", "later"}

    by_hand(repo, "joined", supersedes="[later, right]")

    assert repo.audit().findings == []


def test_links_to_nothing_and_in_a_circle_are_broken(repo):
    by_hand(repo, "dangling", supersedes="[nowhere]")
    by_hand(repo, "orphan", status="superseded")
    by_hand(repo, "chicken", supersedes="[eggs]")
    by_hand(repo, "eggs", supersedes="[chicken]")

    found = sorted((finding.code, *finding.ids) for finding in repo.audit().findings)

    assert found == [("BROKEN_LINK", name) for name in ("chicken", "dangling", "eggs", "orphan")]


def test_a_link_to_a_forgotten_record_is_not_broken(repo, add):
    old = add("The API listens on 7100")
    add("The API listens on 7200", supersedes=[old])
    repo.forget(old, yes=True)

    assert repo.audit().findings == []


def test_a_deleted_document_and_an_unknown_commit_are_broken_sources(repo, add):
    repo.commit({"docs/auth.md": "# Auth\n"})
    add("Refresh first", sources=["docs/auth.md#refresh", "abc1234"])
    repo.git("rm", "--quiet", "docs/auth.md")

    findings = repo.audit().findings

    assert [finding.code for finding in findings] == ["BROKEN_SOURCE"] * 2
    assert "abc1234" in findings[0].message and "docs/auth.md" in findings[1].message
    assert_fixed_by_its_command(repo, findings[0], "--source", "#12")


def test_a_shallow_clone_is_not_blamed_for_the_commits_that_it_lacks(repo, add):
    add("Refresh first", sources=[repo.commit()])
    repo.commit()

    assert repo.clone("shallow", "--depth=1").audit().findings == []


def test_an_expired_record_is_to_be_archived(repo):
    by_hand(repo, "freeze", expires="2020-01-01")

    assert_fixed_by_its_command(repo, only_finding(repo, "EXPIRED"))


def test_checkpoints_and_candidates_grow_old(repo, add, propose, monkeypatch):
    checkpoint, candidate = add("Parser work", kind="checkpoint"), propose("Retries are capped")
    assert repo.audit().findings == []
    later = time.time() + 40 * 24 * 60 * 60
    monkeypatch.setattr(time, "time", lambda: later)

    found = [(finding.code, finding.ids) for finding in repo.audit().findings]

    assert found == [("OLD_CHECKPOINT", [checkpoint]), ("OLD_CANDIDATE", [candidate])]
    assert "Retries" not in repo.agent.audit().text()


def test_a_secret_typed_into_any_file_of_the_store_is_found_and_never_echoed(repo):
    by_hand(repo, "deploy", title=f"Use {github_token()}", expires="2020-01-01")
    repo.write("docs/memory/team.md", f"# Team\n\n{github_token()}\n".encode("utf-16"))

    result = repo.json("audit")

    secrets = [finding for finding in result["data"]["findings"] if finding["code"] == "SECRET"]
    assert [finding["fix"] for finding in secrets] == ["holdfast edit deploy", "$EDITOR docs/memory/team.md"]
    assert all("line 3" in finding["message"] for finding in secrets)
    assert github_token() not in json.dumps(result)


def test_conflict_markers_and_a_copied_file_are_found(repo):
    by_hand(repo, "merged", "<<<<<<< HEAD\none\n=======\ntwo\n>>>>>>> other")
    repo.write("docs/memory/facts/ports copy.md", by_hand(repo, "ports").read_bytes())

    assert [finding.code for finding in repo.audit().findings] == ["UNREADABLE", "SHARED_ID"]


def test_an_approved_record_that_git_clean_removed_can_be_restored(repo, propose):
    record = propose("Retries are capped")
    repo.approve(record)
    repo.git("clean", "-fdxq")

    assert_fixed_by_its_command(repo, only_finding(repo, "VANISHED"))
    assert repo.show(record).record.status == "active"


def test_a_record_that_is_often_served_is_listed_until_it_helps(repo, add):
    record = add("The API listens on 7100")
    for _ in range(5):
        repo.agent.query("API listens")
    assert only_finding(repo, "NEVER_USEFUL").ids == [record]

    repo.agent.feedback(record, useful=True)

    assert repo.audit().findings == []


def test_a_repeated_search_that_found_nothing_is_listed_with_a_command_that_is_safe_to_paste(repo, add):
    add("The API listens on 7100")
    query = "kafka's $(retention)"
    repo.agent.query(query)
    assert repo.audit().findings == []
    repo.agent.query(query)

    assert shlex.split(only_finding(repo, "UNANSWERED").fix)[-1] == f"--title={query}"


def test_an_agent_learns_nothing_of_records_for_people(repo):
    by_hand(repo, "payroll", f"The API listens on 7100. {github_token()}", access="human", sources="[docs/gone.md]")
    by_hand(repo, "merger", access="human", expires="2020-01-01")
    by_hand(repo, "layoffs", access="human")
    by_hand(repo, "bonuses", "<<<<<<< HEAD\none\n=======\ntwo\n>>>>>>> other", access="human")
    by_hand(repo, "ports", "The API listens on 7200.", supersedes="[layoffs]")

    assert len(repo.audit().findings) == 5
    result = repo.agent.audit()
    assert (result.findings, result.warnings, result.checked) == ([], [], 1)
