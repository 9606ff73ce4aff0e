import json
import shutil

import pytest

from tests.model.made_secrets import github_token
from tests.records.drafts import added, refused
from tests.scratch import Repo


@pytest.fixture
def handbook(tmp_path):
    """Another team's repository, with core memory and a record."""
    other = Repo.create(tmp_path / "handbook")
    other.core_write("rules.md", text="Every service has an owner.")
    other.record = added(other, "Walrus is the staging cluster")
    other.commit()
    return other


def uses(repo):
    in_core = "Every service has an owner" in repo.agent.core().text
    assert [hit.scope for hit in repo.agent.query("walrus", mode="keyword").hits] == ["attached"] * in_core
    return in_core


def naming(repo, *sources):
    repo.commit({".holdfast/config.toml": f"attach = {json.dumps(sources)}\n"})
    return repo.clone("clone")


@pytest.mark.parametrize("kind", ["folder", "address"])
def test_an_attached_store_is_read_and_never_written(repo, handbook, kind):
    repo.attach("../handbook" if kind == "folder" else handbook.root.as_uri())

    assert uses(repo) and "(attached: handbook)" in repo.core().text
    for change in (lambda name: repo.archive(name), lambda name: repo.edit(name, title="Mine")):
        with refused("READ_ONLY"):
            change(handbook.record.id)
    assert repo.git("status", "--porcelain") == handbook.git("status", "--porcelain") == ""

    repo.detach("handbook")
    assert not uses(repo) and (handbook.root / handbook.record.path).exists()
    assert not list((repo.root / ".git/holdfast/attached").rglob("*.md"))


def test_a_git_source_changes_only_when_it_is_updated_and_outlives_its_remote(repo, handbook):
    repo.attach(handbook.root.as_uri())
    handbook.commit({"docs/memory/new.md": "Narwhal."})
    assert "Narwhal" not in repo.core().text

    repo.attach(update=True)
    shutil.rmtree(handbook.root)

    assert repo.attach(update=True).warnings[0].startswith("REMOTE_UNAVAILABLE")
    assert "Narwhal" in repo.core().text and uses(repo)


def test_a_ref_and_a_folder_can_be_named_and_links_are_not_copied(repo, handbook, tmp_path):
    (tmp_path / "diary.md").write_text("Narwhal.")
    handbook.write("team/rules.md", "Tagged.")
    (handbook.root / "team/diary.md").symlink_to(tmp_path / "diary.md")
    handbook.commit(), handbook.git("tag", "-a", "v1", "-m", "v1"), handbook.commit({"team/rules.md": "Later."})

    repo.attach(str(handbook.root), ref="v1", folder="team")

    assert [word in repo.core().text for word in ("Tagged", "Later", "Narwhal")] == [True, False, False]


@pytest.mark.parametrize("kind", ["folder", "address"])
def test_a_source_in_a_clones_settings_waits_for_this_user(repo, handbook, kind):
    source = "../handbook" if kind == "folder" else handbook.root.as_uri()
    clone = naming(repo, source)
    repo.attach(source)

    assert not uses(clone) and clone.core().warnings[0].startswith("ATTACHMENT_NOT_ACCEPTED")
    assert [each.status for each in clone.attach().attachments] == ["offered"]
    with refused("NOT_PERMITTED"):
        clone.agent.attach(yes=True)
    clone.attach(yes=True, dry_run=True)
    assert not uses(clone) and not (clone.root / ".git/holdfast/attached").exists()

    clone.attach(yes=True)
    assert uses(clone) and clone.core().warnings == []


def test_declining_ends_the_warning(repo, handbook):
    clone = naming(repo, "../handbook")

    clone.detach("../handbook")

    assert not uses(clone) and clone.core().warnings == []


def test_accepting_one_source_accepts_no_later_one(repo, handbook):
    repo.commit({"vendor/rules.md": "Harmless."})
    clone = naming(repo, "vendor")
    clone.attach(yes=True)
    assert "Harmless" in clone.core().text

    shutil.rmtree(clone.root / "vendor")
    (clone.root / "vendor").symlink_to(handbook.root / "docs/memory")

    assert not uses(clone)


def test_odd_sources_in_settings_cost_no_answer_and_run_nothing(repo, tmp_path):
    clone = naming(repo, f"ext::touch {tmp_path}/ran", "~nobody-here/x", "x" * 5000, "\u202egpj")

    assert "\u202e" not in (warning := clone.core().warnings[0]) and warning.startswith("ATTACHMENT_NOT_ACCEPTED")
    with refused("INVALID_INPUT"):
        clone.attach(yes=True)
    assert not (tmp_path / "ran").exists()


def test_a_global_attachment_is_in_every_project(repo, handbook, tmp_path):
    repo.attach(str(handbook.root), scope="global")

    assert uses(Repo.create(tmp_path / "another"))
    assert handbook.core().text.count("Every service") == 1


def test_a_folder_that_vanished_costs_a_warning(repo, handbook):
    repo.attach(str(handbook.root))
    shutil.rmtree(handbook.root)

    assert not uses(repo) and "handbook" in repo.core().warnings[0]
    assert repo.detach("handbook").attachments[0].status == "detached"


def test_bad_sources_are_refused(repo, handbook, tmp_path):
    repo.core_write("a.md", text="A."), repo.attach(str(handbook.root))
    for code, source, options in [
        ("NOT_FOUND", "../nowhere", {}),
        ("REMOTE_UNAVAILABLE", (tmp_path / "nowhere").as_uri(), {}),
        ("SECRET_DETECTED", f"file://ann:{github_token()}@/nowhere", {}),
        ("INVALID_INPUT", ".", {}),
        ("INVALID_INPUT", str(handbook.root), {"folder": "../project"}),
        ("INVALID_INPUT", str(handbook.root), {"name": "../x"}),
        ("DUPLICATE", str(tmp_path), {"name": "handbook"}),
    ]:
        with refused(code):
            repo.attach(source, **options)
    with refused("NOT_FOUND", "handbook"):
        repo.detach("handbok")

    assert [each.name for each in repo.attach().attachments] == ["handbook"]


def test_a_remote_whose_head_names_no_branch_is_read_from_the_one_that_it_has(repo, handbook, tmp_path):
    remote = tmp_path / "remote.git"
    repo.git("init", "--bare", "--initial-branch=never-pushed", str(remote))
    with refused("NOT_FOUND"):
        repo.attach(remote.as_uri())

    handbook.git("push", str(remote), "HEAD:refs/heads/trunk")
    repo.attach(remote.as_uri())

    assert uses(repo)
