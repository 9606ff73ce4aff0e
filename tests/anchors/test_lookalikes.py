"""Code that a parser or scanner can take for a comment, for layout or for something else. Editing it is a change."""

import pytest

from holdfast.anchors import passages, symbols, whole_files
from holdfast.anchors.file import File
from holdfast.anchors.kinds import kind_of
from holdfast.model.anchors import parse_target

EXPORTS = '{"exports": {".": {"import": "./a.js"}, "./util": "./u.js"}}'
QUERY = 'def f(db):\n    """Doc."""\n    db.execute(\n        """\n        SELECT a FROM t\n        """\n    )\n'
MACRO = '#define RUN(a) \\\n  do { \\\n    f(a, "/* s */"); /* why */ \\\n    g(1); \\\n  } while (0)\n'
OUTDENTED = 'def f(a):\n    x = (a.  # (one\nb("#("))\n    return 1\n'
KOTLIN = """\
@RestController
@RequestMapping("/users")
class Users {
    fun list() {
        load(1)
    }
}

@Deprecated("old")
fun first(): Int {
    return 2
}

@Suppress("x")
@JvmName("y")
private fun second() = 3

data class User(val id: Int)
"""


def state(text, before, after, version=2):
    target = parse_target(text)
    file = File(target.path, before.encode(), version)
    if target.symbol:
        [symbol] = file.outline.named(target.symbol, abbreviated=False)
        pinned = symbols.take(target, file, file.outline, symbol)
    else:
        pinned = (passages if target.lines else whole_files).take(target, file)
    assert after != before
    return kind_of(target).judge(target, pinned, File(target.path, after.encode())).state


@pytest.mark.parametrize(
    ("target", "source", "old", "new"),
    [
        ("p.json::exports", EXPORTS, "u.js", "v.js"),
        ("p.json::exports", EXPORTS, "a.js", "b.js"),
        ("p.json::packages", '{"packages": {"": {"v": 1}, "n": {"v": 2}}}', "2", "3"),
        ("p.json::a.b", '{"a": {"b": 1}, "a.b": 2}', "1", "3"),
        ("p.json::a.b", '{"a": {"b": 1}, "a.b": 2}', "2", "3"),
        ("a.py:1-7", QUERY, "SELECT a", "SELECT b"),
        ("a.py::f", OUTDENTED, "1", "2"),
        ("a.py:1-2", 'sql = \\\n    """SELECT a"""\n', " a", " b"),
        ("a.ts:1-2", "const url = `${scheme}://host/v1/${id}`\nget(url)\n", "v1", "v2"),
        ("a.js:1-3", "const glob = `src/*.js`\nconst n = 1\nrun(glob)\n", "1", "2"),
        ("a.js:1-2", 'const s = t.replace(/https?:\\/\\//, "a")\nrun(s)\n', '"a"', '"b"'),
        ("a.go:1-2", "package a\nvar glob = `a/*.v1`\n", "v1", "v2"),
        ("a.tf", "script = <<EOF\ncurl https://host/v1\nEOF\n", "v1", "v2"),
        ("a.sh", 'echo "$HOME"\n', '"', "'"),
        ("a.sql", 'select "name" from t;\n', '"', "'"),
        ("a.ini", "[theme]\ncolour = #ff0000\n", "ff", "00"),
        ("a.c::RUN", MACRO, "g(1)", "g(2)"),
        ("a.h::RUN", MACRO, "/* s */", "/* t */"),
        ("a.kt::Users", KOTLIN, "/users", "/people"),
        ("a.kt::Users.list", "package a\n\nimport b.C\n\n" + KOTLIN, "(1)", "(2)"),
        ("a.kt::first", KOTLIN, "old", "older"),
        ("a.kt::first", KOTLIN + "class One { fun line() = 1 }\n", "old", "older"),
        ("a.kt::second", KOTLIN, "3", "4"),
        ("a.ts::default", "export default defineConfig({ server: { port: 1 } })\n", "1", "2"),
        ("a.ts::server.port", "export default defineConfig({ server: { port: 1 } })\n", "1", "2"),
    ],
)
def test_an_edit_is_a_change(target, source, old, new):
    assert state(target, source, source.replace(old, new)) == "changed"


@pytest.mark.parametrize(
    ("target", "source", "old", "new"),
    [
        ("a.py:1-7", QUERY, "Doc.", "More."),
        ("a.py::f", OUTDENTED, "  # (one\n", ""),
        ("a.ts:1", "const s = `a` // One.\n", "One", "Two"),
        ("a.sh", 'echo "plain"\n', '"', "'"),
        ("a.yml:1", 'run: "$HOME"\n', '"', "'"),
        ("a.ini", "[theme]\n  # One.\ncolour = red\n", "One", "Two"),
        ("a.c::RUN", MACRO, "/* why */", ""),
        ("a.kt::first", KOTLIN, KOTLIN.partition("@Deprecated")[0], ""),
        ("a.kt::first", KOTLIN, KOTLIN.partition("return 2\n}\n")[2], ""),
    ],
)
def test_real_comments_layout_and_neighbours_change_nothing(target, source, old, new):
    assert state(target, source, source.replace(old, new)) == "fresh"
