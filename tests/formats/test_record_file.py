import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from holdfast.formats.front_matter import read_front_matter
from holdfast.formats.record_file import read_record, render_record
from holdfast.model.access import may_retrieve
from holdfast.model.records import Anchor, Record, Source, file_name

PATH = "docs/memory/facts/port.md"
CLEAN = "---\nid: k7m2q9x4tb\nkind: fact\ntitle: Café port\nstatus: active\ntags: [api]\n---\nIt is 7100.\n\nAlways.\n"


def reading(header, body="The body."):
    return read_record(f"---\n{header}\n---\n{body}\n".encode(), PATH)


def agents_get(record):
    return may_retrieve(record, is_agent=True, now=1_800_000_000)


@pytest.mark.parametrize(
    ("header", "field", "value"),
    [
        ("title: 2031-04-05", "title", "2031-04-05"),
        ("title: Cache: cold start", "title", "Cache: cold start"),
        ("title: Fix #412 first # a comment", "title", "Fix #412 first"),
        ("title: [WIP] Cache", "title", "[WIP] Cache"),
        ("title: != is slow", "title", "!= is slow"),
        ("title: [WIP]", "title", "[WIP]"),
        ("title: `make` is required", "title", "`make` is required"),
        ("title: *.lock files are generated", "title", "*.lock files are generated"),
        ('title: "Fast" builds', "title", '"Fast" builds'),
        ("title: 'It''s so'", "title", "It's so"),
        ("title: >-\n  Two\n  lines", "title", "Two lines"),
        ("title: Two\n  lines", "title", "Two lines"),
        ("Title: Upper\nKIND: Decision", "kind", "decision"),
        ("type: adr", "kind", "decision"),
        ("tags: [no, 1.10]", "tags", ["no", "1.10"]),
        ("tags: a, b", "tags", ["a", "b"]),
        ("tags:\n- a\n# why\n- 'b c'", "tags", ["a", "b c"]),
        ("tags:\n\t- a\n\t- b", "tags", ["a", "b"]),
        ("tags: [a,\n  b]  # two", "tags", ["a", "b"]),
        ("base: &shared [a, b]\ntags: *shared", "tags", ["a", "b"]),
        ("status:Archived", "status", "archived"),
        ("status: Accepted", "status", "active"),
        ("status: proposed", "status", "candidate"),
        ("  title: Indented\n  access: human", "access", "human"),
        ('{"title": "JSON", "status": "archived"}', "status", "archived"),
        ("supersedes: B41X8N2C7D", "supersedes", ["b41x8n2c7d"]),
        ("sources: [docs/a.md, '#4']", "sources", [Source("document", "docs/a.md"), Source("issue", "#4")]),
        ("sources:\n  - kind: url\n    reference: wiki", "sources", [Source("url", "wiki")]),
        ("sources:\n  - issue: 412", "sources", [Source("issue", "412")]),
        ("anchors: [src/a.py::f, deploy.yml:4-5]", "anchors", [Anchor("src/a.py::f"), Anchor("deploy.yml:4-5")]),
    ],
)
def test_hand_written_front_matter_is_read_as_meant(header, field, value):
    found = reading(header)

    assert found.problem is None
    assert getattr(found.record, field) == value


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("cp1252"),
        CLEAN.rstrip().encode(),
        CLEAN.replace("---\n", "---  \n").encode(),
    ],
)
def test_however_a_record_was_saved_it_reads_the_same(data):
    assert read_record(data, PATH) == read_record(CLEAN.encode(), PATH)


def test_a_bare_markdown_file_is_an_active_record_with_a_steady_id():
    here = read_record(b"# Deploy\n\nRun it.\n", "docs/memory/procedures/deploy.md").record
    edited_elsewhere = read_record(b"Run it twice.", "notes/procedures/deploy.md").record

    assert (here.title, here.kind, here.status) == ("Deploy", "procedure", "active")
    assert (edited_elsewhere.id, edited_elsewhere.title) == (here.id, "deploy")


def test_prose_between_horizontal_rules_is_not_front_matter():
    assert read_record(b"---\nJust words.\n---\nMore.", PATH).record.body.startswith("---\nJust words.")


def test_a_broken_entry_is_named_by_line_and_costs_only_itself():
    found = reading("title: Port\ntags: [a, b\nstatus: active")

    assert str(found.problem) == f"{PATH}:3: `tags` is not valid YAML"
    assert found.record.title == "Port"
    assert agents_get(found.record)


@pytest.mark.parametrize(
    "header",
    [
        "status: [active",
        "status: actve",
        "status: active\nstatus: archived",
        "status: active\naccess human",
        "title: Port\n access: human",
        "access: [human]",
        "access: private",
        "base: &base {access: human}\n<<: *base",
    ],
)
def test_agents_do_not_get_a_record_whose_status_or_access_is_unreadable(header):
    found = reading(header)

    assert "agents do not get it" in found.problem.reason
    assert not agents_get(found.record)


def test_front_matter_that_never_closes_keeps_its_access():
    found = read_record(b"---\ntitle: Pay\n\naccess: human\nThe body.", PATH)

    assert found.problem.line == 1
    assert not agents_get(found.record)


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        (CLEAN + "<<<<<<< HEAD\n7100\n=======\n7200\n>>>>>>> other\n", "RECORD_INVALID", 11),
        (CLEAN.replace("id:", "format: 2\nid:"), "FORMAT_UNSUPPORTED", 2),
        (CLEAN + "x" * 70_000, "LIMIT_EXCEEDED", 1),
    ],
    ids=["conflict", "newer", "large"],
)
def test_some_files_are_not_records_at_all(text, code, line):
    found = read_record(text.encode(), PATH)

    assert (found.record, found.problem.code, found.problem.line) == (None, code, line)


def test_aliases_and_nesting_are_bounded():
    bomb = "\n".join(["a0: &a0 [x, x]", *(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]" for n in range(30))])

    assert reading(bomb).problem
    assert reading("tags: " + "[" * 20_000 + "]" * 20_000).problem
    assert reading("tags:\n" + "- " * 500 + "x").problem


words = st.text(st.characters(exclude_categories=["Cs"]), min_size=1, max_size=12) | st.sampled_from(
    ["no", "1.10", "null", "a: b", "#4", "a #b", "[x]", "- x", "2031-04-05", "a, b", "it's", "\\", "---", "7"]
)
lines = words.map(lambda text: " ".join(text.split())).filter(bool)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(title=lines, tags=st.lists(lines, max_size=3), reference=words, target=words)
def test_what_is_written_reads_back_here_and_in_a_yaml_library(title, tags, reference, target):
    record = Record("k7m2q9x4tb", "fact", title, "Body.", path=PATH, tags=tags).replace(
        sources=[Source("issue", reference)], anchors=[Anchor(target, "12345678", "v1:0a.1b")]
    )
    text = render_record(record)
    library = YAML(typ="safe", pure=True).load(text.removesuffix("---\nBody.\n"))

    assert read_record(text.encode(), PATH).record == record
    assert (library["title"], library.get("tags", [])) == (title, tags)
    assert library["anchors"] == [record.anchors[0].to_json()]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(
        st.sampled_from([*"\n\n :-[]{},\"'#&*!|>?\\\t", "a", "status", "tags: ", "title: ", "sources:", "\\ud800"])
    )
)
def test_no_front_matter_makes_the_reader_fail(pieces):
    found = reading("".join(pieces))

    assert render_record(found.record).encode()


def test_the_body_line_points_at_the_body():
    text = "\n---\ntitle: T\n---\n\n\nFirst words.\n"

    assert text.split("\n")[read_record(text, PATH).body_line - 1] == "First words."
    assert read_front_matter("No front matter.").body_line == 1


def test_an_ordinary_record_is_read_without_a_yaml_library():
    record = Record("k7m2q9x4tb", "fact", 'A: "b"', "c", tags=["no"], anchors=[Anchor("a.py::f", "1e3", "v1:0.1")])
    script = (
        "import sys; from holdfast.formats.record_file import *; read_record(sys.argv[1], 'b.md'); print(*sys.modules)"
    )

    assert "ruamel" not in subprocess.check_output([sys.executable, "-c", script, render_record(record)], text=True)


@pytest.mark.parametrize(
    ("title", "stem"),
    [
        *[("CI/CD: v2.1?", "ci-cd-v2-1"), ("CON", "con"), ("缓存", "fact"), ("Café", "cafe"), ("x" * 300, "x" * 48)],
        ("x" * 40 + " ranked by keywords", "x" * 40 + "-ranked"),
        ("x" * 40 + " ranking by keywords", "x" * 40 + "-ranking"),
        ("x" * 40 + " rankings", "x" * 40),
    ],
)
def test_file_names_are_legal_everywhere(title, stem):
    assert file_name(Record("k7m2q9x4tb", "fact", title, "")) == f"facts/{stem}-k7m2q9x4tb.md"
