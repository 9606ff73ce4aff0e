"""What counts as a symbol, and how one is followed."""

import pytest

BODY = "    token = store.fetch(user, timeout=30)\n    return token.renew(clock.now())\n"
REFRESH = "def refresh(user):\n" + BODY
METHOD = "    def refresh(self, user):\n" + BODY.replace("    ", "        ")


@pytest.mark.parametrize(
    ("target", "source"),
    [
        ("a.py::f", "@overload\ndef f(a: int) -> HERE: ...\ndef f(a): return a\n"),
        ("a.py::A.x", "class A:\n    @property\n    def x(s): return 1\n    @x.setter\n    def x(s, v): s.v = HERE\n"),
        ("a.py::f", "if WINDOWS:\n    def f(): return HERE\nelse:\n    def f(): return 2\n"),
        ("a.py::f.<locals>.g", "def f():\n    with a:\n        def g(): return HERE\n"),
        ("a.py::f", "@cache(HERE)\ndef f(): return 1\n"),
        ("a.py::LIMIT", "try:\n    OTHER = LIMIT = HERE\nexcept E: pass\n"),
        ("a.py::A.size", "class A:\n    size: int = HERE\n"),
        ("a.py::refresh", "class A:\n    def refresh(s): return HERE\n"),
        ("a.js::x", "exports.x = function () { return HERE }"),
        ("a.js::module.exports.x", "module.exports = { x() { return HERE } }"),
        ("a.js::main", "module.exports = function main() { return HERE }"),
        ("a.js::A.prototype.x", "A.prototype.x = function () { return HERE }"),
        ("a.js::A.x", "A.prototype = { x: () => HERE }"),
        ("a.js::res.type", "res.contentType = res.type = function () { return HERE }"),
        ("a.js::inner", "(function () { function inner() { return HERE } })()"),
        ("a.js::outer.inner", "function outer() { const inner = () => HERE }"),
        ("a.js::default", "export default function () { return HERE }"),
        ("a.js::A.#x", "class A { #x = HERE; get x() { return this.#x } }"),
        ("a.jsx::Row", "export const Row = memo(() => <b>{HERE}</b>)"),
        ("a.js::typed", "// @flow\nfunction typed<T>(a: T): T { return HERE }"),
        ("a.ts::f", "export function f(a: HERE): void\nexport function f(a: any) {}"),
        ("a.ts::A.m", "class A { @Get(HERE)\n m() {} }"),
        ("a.ts::N.T", "namespace N { export type T = HERE }"),
        ("a.ts::f", "interface I {\n  <A>(a: A): A\n  /** Two. */\n  <B>(b: B): B\n}\nexport function f() { HERE }"),
        ("a.go::(*S).M", "package a\nfunc (s *S[T]) M() { HERE() }"),
        ("a.go::B", "package a\nconst (\n\tA = iota + HERE\n\tB\n)"),
        ("a.rs::S::fmt", "impl fmt::Display for S { fn fmt() { HERE } }"),
        ("a.rs::S", "#[derive(HERE)]\nstruct S;\nimpl S {}"),
        ("A.java::A.f", "class A { void f() {} void f(int a) { HERE(); } }"),
        ("a.c::MAX", "#define MAX(a) a + HERE\n"),
        ("a.h::point", "typedef struct { HERE x; } point;"),
        ("a.hpp::A::f", "class A { void f(HERE a); };"),
        ("a.h::A::f", "class LIB_API A final : public B { public: void f() { HERE(); } };"),
        ("a.js::A.[Symbol.for('k')]", 'class A { [Symbol.for("k")]() { HERE } }'),
        ("A.cs::A.Size", "class A { int Size { get => HERE; } }"),
        ("a.rb::A::B.make", "module A\n class B\n  def self.make = HERE\n end\nend"),
        ("a.rb::SQL", "SQL = <<~X\n HERE\nX\n"),
        ("a.php::A::TTL", "<?php class A { const TTL = HERE; }"),
        ("a.kt::A.make", "class A {\n companion object {\n  fun make() = HERE\n }\n}\n"),
        ("a.kt::slug", "fun String.slug() = HERE\n"),
        ("a.yaml::jobs.test.steps[0].run", "jobs:\n  test:\n    steps:\n      - run: HERE\n"),
        ("a.yaml::b", "a: &a {x: HERE}\nb: *a\n"),
        ("a.json::dependencies.lodash.get", '{"dependencies": {"lodash.get": "HERE"}}'),
        ("a.md::whats-new-in-v12", "# What's new in `v1.2`?\nHERE\n"),
        ("a.md::Linux.Usage", "# Mac\n## Usage\n# Linux\n## Usage\nHERE\n"),
    ],
)
def test_a_symbol_is_all_that_is_defined_under_its_name(story, target, source):
    assert story(target, source, "\n" + source) == "fresh"
    assert story(target, source, source.replace("HERE", "THERE")) == "changed"


def test_a_change_to_a_neighbour_leaves_a_symbol_fresh(story):
    assert story("a.py::refresh", REFRESH + "def g(): return 1\n", "import os\n" + REFRESH) == "fresh"


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ({"a.py": "", "b/c.py": REFRESH}, "moved b/c.py::refresh"),
        ({"a.py": REFRESH.replace("refresh", "renew")}, "moved a.py::renew"),
        ({"a.py": None, "b.py": REFRESH.replace("refresh", "reissue")}, "moved b.py::reissue"),
        ({"a.py": "", "b.py": REFRESH.replace("30", "60")}, "changed b.py::refresh"),
        ({"a.py": "", "b.py": "def refresh(user):\n    return other.timeout\n"}, "gone"),
        ({"a.py": "", "node_modules/b.py": REFRESH}, "gone"),
        ({"a.py": "", ".gitignore": "build/\n", "build/a.py": REFRESH}, "gone"),
        ({"a.py": "# " + REFRESH.replace("\n ", "\n# ")}, "gone"),
    ],
)
def test_a_function_is_followed(story, after, expected):
    assert story("a.py::refresh", REFRESH, after) == expected


def test_a_method_is_followed_to_another_class(story):
    before = "class A:\n" + METHOD

    assert story("a.py::A.refresh", before, "class A: pass\nclass B:\n" + METHOD) == "moved a.py::B.refresh"
    assert story("a.py::A.refresh", before, {"a.py": "class A: pass\n", "b.py": "class C:\n" + METHOD}) == (
        "moved b.py::C.refresh"
    )


def test_a_go_method_is_followed_when_its_receiver_is_renamed(story):
    source = "package a\nfunc (s *Session) Refresh() int { return s.token + 1 }\n"

    assert story("a.go::Session.Refresh", source, source.replace("Session", "Login")) == "moved a.go::Login.Refresh"


def test_a_rename_takes_recursion_with_it_but_not_another_objects_method(story):
    source = "def walk(node):\n    return [walk(child) for child in node.walk()]\n"

    assert (
        story("a.py::walk", source, source.replace(" walk(", " visit(").replace("[walk", "[visit"))
        == "moved a.py::visit"
    )


def test_code_is_followed_from_javascript_to_typescript(story):
    source = "export class A { async f(a, b = 1) { for (;;) await g(x => x + a, b) } }"

    assert story("a.js::A.f", source, {"a.js": None, "a.ts": "// Typed.\n" + source}) == "moved a.ts::A.f"


@pytest.mark.parametrize("body", ["pass", "return None", "raise NotImplementedError", "return self.name"])
def test_a_trivial_body_elsewhere_is_not_a_move(story, body):
    def owner(name, method="close"):
        return f"class {name}:\n    def {method}(self): {body}\n"

    others = {"b.py": owner("B"), "c.py": owner("C", "stop")}
    twins = owner("D") + owner("E", "shut")

    assert story("a.py::A.close", others | {"a.py": owner("A") + twins}, "class A: pass\n" + twins) == "gone"


def test_a_stub_is_not_taken_for_another_files_stub(story):
    stub = "def setup(): pass\n"

    assert story("a.py::setup", {"a.py": stub + "x = 1\n", "b.py": stub}, {"a.py": None}) == "gone"


def test_a_stub_is_followed_with_its_class_or_file(story):
    source = "class A:\n    def close(self): pass\n"

    assert story("a.py::A.close", source, {"a.py": "", "b.py": "import os\n" + source}) == "moved b.py::A.close"
    assert story("c.py::f", "def f(): pass\n", {"c.py": None, "d.py": "def f(): pass\n"}) == "moved d.py::f"


def test_a_copy_that_was_there_all_along_is_not_a_move(story):
    copy = REFRESH.replace("refresh", "refresh_again")

    assert story("a.py::refresh", REFRESH + copy, copy) == "gone"


@pytest.mark.parametrize("target", ["a.py::refresh", "a.py:1-3", "a.py"])
def test_a_copy_in_another_file_is_not_a_move_but_a_new_file_is(story, target):
    anchor = story.pin(target, {"a.py": REFRESH, "dist/a.py": REFRESH, "old.py": "# Built.\n" + REFRESH})

    story.edit({"a.py": None, "old.py": "\n\n" + REFRESH})
    assert story.code.verify(anchor).state == "gone"
    story.edit({"lib/b.py": REFRESH})
    assert story.code.verify(anchor).now == target.replace("a.py", "lib/b.py")


def test_an_outdated_copy_is_not_where_code_went(story):
    before = {"a.py": REFRESH, "dist/a.py": REFRESH.replace("30", "60")}

    assert story("a.py::refresh", before, {"a.py": ""}) == "gone"


def test_copies_are_known_in_a_large_batch_and_past_the_number_that_is_listed(story):
    source = "".join(REFRESH.replace("refresh", f"f{n}").replace("30", str(n)) for n in range(30))
    story.edit(
        {"a.py": source, "dist/a.py": source, "b.py": REFRESH} | {f"v{n}/b.py": f"#{n}\n{REFRESH}" for n in range(40)}
    )
    anchors = story.code.pin([*(f"a.py::f{n}" for n in range(30)), "b.py::refresh"])
    story.edit({"a.py": "", "b.py": ""})

    assert {found.state for found in story.code.verify_all(anchors[-3:])} == {"gone"}


def test_an_equal_value_under_another_key_is_not_a_move(story):
    assert story("a.toml::port", "port = 80\n", "width = 80\n") == "gone"


def test_a_renamed_heading_is_followed(story):
    source = "# Auth\n## Refresh\nRefresh first, then write.\n"

    assert story("a.md::Refresh", source, source.replace("## Refresh", "## Renewal")) == "moved a.md::Renewal"


def test_a_syntax_error_elsewhere_does_not_make_a_symbol_stale(story):
    assert story("a.py::refresh", REFRESH, "x = '''\ndef broken(:\n" + REFRESH) == "fresh"
    assert story("a.py::refresh", REFRESH, "x = '''\n" + REFRESH + "    more()\n") == "changed"


def test_a_data_file_that_no_longer_parses_is_unknown(story):
    assert story("a.json::a", '{"a": 1}', '{"a": 1') == "unknown"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("target", "before", "after", "expected"),
    [
        ("a.py::a", "a = 1", "a = " + "b = " * 1500 + "1", "changed"),
        ("a.yml::a", "a: 1", 'a: "\\UFFFFFFFF"', "unknown"),
        ("a.yml::a", "a: 1", "a: &x 1\nb: &x 2", "fresh"),
        ("a.toml::a", "a = 1", "a." * 30_000 + "a = 1", "unknown"),
    ],
    ids=["long chain", "impossible escape", "reused YAML anchor", "deep TOML key"],
)
def test_an_odd_file_gets_a_state_and_no_error(story, target, before, after, expected):
    assert story(target, before, after) == expected


def test_the_account_says_which_part_changed(story):
    anchor = story.pin("a.py::refresh", {"a.py": REFRESH})

    story.edit({"a.py": REFRESH.replace("(user):", "(user, force):")})
    assert story.code.verify(anchor).detail == "its signature differs"
    story.edit({"a.py": "def refresh(user, force):\n    token = cache.get(user)\n    return token\n"})
    assert story.code.verify(anchor).detail == "its signature and body differ"
    story.edit({"a.py": REFRESH + "    log()\n"})
    assert story.code.verify(anchor).detail == "its body differs, 3 lines then and 4 now"
