import os

import pytest

from tests.model.made_secrets import github_token
from tests.records.drafts import added, proposed, refused

FILES = {
    "docs/memory/MEMORY.md": "# Map\n",
    "docs/memory/Style.MD": "---\nname: style\ndescription: How we write\n---\nUse tabs, café.\n",
    "docs/memory/api.md": "Port 7100.\n",
    "docs/memory/notes/deploys.md": "# Deploys\nWalrus detail.\n",
}


def listed(result):
    return [file.title for folder in result.folders for file in folder.files]


def test_root_files_of_every_store_are_loaded_in_order_and_folders_only_listed(repo, tmp_path):
    repo.commit(FILES)
    repo.core_write("me.md", text="Short answers.", scope="global")
    (tmp_path / "handbook").mkdir()
    (tmp_path / "handbook/rules.md").write_text("Every service has an owner.")
    repo.attach(str(tmp_path / "handbook"))

    text = repo.json("core")["data"]["text"]

    parts = ["Short answers", "# Map", "How we write", "Use tabs", "Port 7100", "(attached: handbook)", "`deploys.md`"]
    assert sorted(parts, key=text.index) == parts
    assert "Walrus" not in text and "name: style" not in text
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_same_files_give_the_same_bytes_in_any_clone(repo, encoding):
    repo.commit(FILES)
    other = repo.clone("other")
    for path, text in reversed(FILES.items()):
        os.utime(other.write(path, text.rstrip("\n").replace("\n", "\r\n").encode(encoding)), (1, 1))
    (other.root / "docs/memory/emptied").mkdir()
    other.wrap(goal="Auth", summary="s"), proposed(other)

    assert other.cli("core", "--cwd", "docs", env={"LC_ALL": "C"}).stdout == repo.core().text


def test_the_listing_is_live_and_has_only_what_an_agent_may_retrieve(repo):
    old, archived = added(repo, "Old port"), added(repo, "Archived")
    added(repo, "New port", supersedes=[old.id]), added(repo, "Salaries", access="human")
    added(repo, "Expired", expires="2001-01-01"), proposed(repo, "Unreviewed"), added(repo, "Mine", scope="local")
    repo.archive(archived.id)
    assert listed(repo.agent.core()) == ["New port"]

    repo.write("docs/memory/facts/hand.md", "# By hand\n")

    assert listed(repo.agent.core()) == ["By hand", "New port"]
    assert "Salaries" not in repo.agent.core_read("facts").content
    for hidden in (old, archived):
        with refused("NOT_FOUND"):
            repo.agent.core_read(hidden.path)


def test_one_bad_or_private_file_never_costs_the_rest(repo):
    repo.write("docs/memory/good.md", f"HTTP status: 200, with {github_token()}\n")
    repo.write("docs/memory/merged.md", "<<<<<<< ours\nWalrus\n=======\nb\n>>>>>>> theirs\n")
    repo.write("docs/memory/huge.md", "Walrus " * 400_000)
    repo.write("docs/memory/people.md", "---\naccess: human\n---\nWalrus\n")
    repo.write("docs/memory/nested.md", "---\nmetadata: {access: human}\n---\nWalrus\n")
    repo.write("docs/memory/low.md", "<!-- pay -->\n---\naccess: human\n---\nWalrus\n")
    repo.write("docs/memory/draft.md", "---\nstatus: candidate\n---\nWalrus\n")

    result = repo.agent.core()

    assert [file.path for file in result.files] == ["docs/memory/good.md"]
    assert "Walrus" not in result.text and github_token() not in result.text
    assert ["huge.md" in result.warnings[0], "merged.md" in result.warnings[1], len(result.warnings)] == [1, 1, 2]


def test_root_compiles_any_folder_and_writes_nothing_there(repo, tmp_path):
    repo.commit(FILES)
    folder = tmp_path / "letta"
    (folder / "people").mkdir(parents=True)
    (folder / "MEMORY.md").write_text("See [people](people/MEMORY.md).\n")
    (folder / "people/ann.md").write_text("---\nname: Ann\ndescription: A colleague\n---\nLikes tea.\n")
    before = {path: path.stat().st_mtime_ns for path in (folder, *folder.rglob("*"))}

    for cwd in (repo.root, folder):
        text = repo.json("core", "--root", folder, "--cwd", cwd)["data"]["text"]
        assert "See [people]" in text and "ann.md" in text and "Port 7100" not in text

    assert "Likes tea" in repo.core_read("people/ann.md", root=str(folder)).content
    assert {path: path.stat().st_mtime_ns for path in (folder, *folder.rglob("*"))} == before
    with refused("INVALID_INPUT", "not a folder"):
        repo.core(root="nowhere")


def test_no_link_is_read_through(repo, tmp_path):
    repo.commit(FILES)
    (outside := tmp_path / "outside").mkdir()
    (outside / "diary.md").write_text("# Narwhal\n")
    for name, target in (("diary.md", "diary.md"), ("notes/diary.md", "diary.md"), ("linked", "")):
        (repo.root / "docs/memory" / name).symlink_to(outside / target)

    assert "Narwhal" not in repo.core().text
    for path in ("diary.md", "notes/diary.md", "linked/diary.md", "linked"):
        with refused("NOT_PERMITTED", "link"):
            repo.core_read(path)
    for path in ("../../README.md", str(outside / "diary.md")):
        with refused("INVALID_INPUT"):
            repo.core_read(path)


def test_an_index_that_nobody_has_written_in_costs_an_agent_nothing(repo):
    repo.init(mode="keyword")
    assert repo.core().text == ""

    repo.write("docs/memory/MEMORY.md", repo.read("docs/memory/MEMORY.md") + "\nDeploys are in notes/.\n")
    assert "# Memory\n\nDeploys are in notes/." in repo.core().text


def test_every_core_command_gives_the_text_its_cost_and_the_budget(repo):
    results = [repo.core_write("api.md", text="Port 7100."), repo.core_index(), repo.core_check(), repo.core()]

    for data in (result.to_json() for result in results):
        assert "Port 7100." in data["text"] and 0 < data["tokens"] < data["budget"] and "files" in data


def test_a_hits_citation_can_be_read(repo):
    repo.core_write("api.md", text="The walrus port is 7100.")
    record = added(repo, "Narwhal")
    repo.commit()

    page, found = (repo.query(word, mode="keyword").hits[0].citation for word in ("walrus", "narwhal"))

    assert "7100" in repo.agent.core_read(page).content
    assert repo.agent.show(found).record.id == record.id
