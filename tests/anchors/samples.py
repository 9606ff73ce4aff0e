"""For each language: a target, its file, the file after a formatter and new comments, and edits that matter."""

# ruff: noqa: E501

from typing import NamedTuple


class Sample(NamedTuple):
    target: str
    source: str
    reformatted: str
    edits: list[tuple[str, str]]


SAMPLES = [
    Sample(
        "a.py::Session.refresh",
        '''class Session():
    @retry(times=0XFF)
    def refresh(self, token, scale=1.):
        """Old words."""
        if (token): self.log(u'it\\'s ' 'due', F'{token!r:>9} {{x}}')
        for (a, b) in self.pairs[0,]:
            self.total = (a + b) * scale
            self.seen += 1
        return a, b
''',
        """class Session:
  @retry(
    times=0xff,
  )
  def refresh(
    self, token, scale=1.0,
  ):
    # A comment.
    if token:
      self.log("it's due", f"{token!r:>9} " "{x}")
    for a, b in self.pairs[0,]:
      self.total = (
        ((a + b)) * \\
        scale
      ); self.seen += 1
    return (a, b)
""",
        [
            ("(a + b) * scale", "a + b * scale"),
            ("            self.seen", "        self.seen"),
            ("[0,]", "[0]"),
            ("times=0XFF", "times=0XFE"),
            ("scale=1.", "scale=1"),
            (">9", ">8"),
            ("F'{", "'{"),
            ("u'it\\'s ' 'due'", "b'it\\'s ' b'due'"),
            ("'s ' 'due'", "'s  ' 'due'"),
            ("def refresh", "async def refresh"),
            ("return a, b", "return [a, b]"),
        ],
    ),
    Sample(
        "a.js::Session.refresh",
        """class Session {
  async refresh(token) {
    const o = {'a': .50, 'b-c': 1E3}, f = x => x && (o.a && o.b)
    for (;token;) token = (token - 1) * 2
    if (o) return new Error
    return `a ${f('it\\'s')}`.match(/a b/mg)
  }
}
""",
        """class Session {
    /** Documented. */
    async refresh(
        token,
    ) {
        const o = { a: 0.5, "b-c": 1e3, },
            f = (x) => x && o.a && o.b;
        for (; token; ) token = (token - 1) * 2; // Twice.
        if (o) return (new Error());;
        return `a ${ f("it's") }`.match(/a b/gm);
    };
}
""",
        [
            ("(token - 1) * 2", "token - 1 * 2"),
            ("(;token;)", "(token;;)"),
            ("if (o) return", "if (o); return"),
            ("return new", "return\nnew"),
            ("`a ${", "`a  ${"),
            ("/a b/", "/ab/"),
            ("const", "let"),
            ("x && (o.a &&", "x && (o.a ||"),
        ],
    ),
    Sample(
        "a.ts::Session",
        "export interface Session {\n  'id': string, kind: 'a' | 'b'\n  all(): (A | B)[]\n}\n",
        'export interface Session {\n  id: string;\n  /** Which. */\n  kind:\n    | "a"\n    | "b";\n  all(): (A | B)[];\n}\n',
        [("(A | B)[]", "A | B[]"), ("kind:", "kind?:"), ("export ", "")],
    ),
    Sample(
        "a.tsx::Row",
        "const Row = ({a}: Props) => <p title='x'>Hello <b>{a}</b> and welcome back</p>\n",
        'const Row = ({ a }: Props) => (\n  <p title="x">\n    Hello{" "}\n    <b>{a}</b>{" "}\n    and welcome\n'
        "    back\n    {/* Done. */}\n  </p>\n);\n",
        [("Hello <b>", "Hello<b>"), ("welcome", "Welcome"), ("'x'", "'y'")],
    ),
    Sample(
        "a.go::Session.Refresh",
        'package a\nfunc (s *Session) Refresh(n int) int { if (n > 0X1) { log("a b", n) }; return (n + 1) * 2 }\n',
        "package a\n\n// Refresh renews.\nfunc (s *Session) Refresh(\n\tn int,\n) int {\n\tif n > 0x1 { // Why.\n"
        '\t\tlog(\n\t\t\t"a b",\n\t\t\tn,\n\t\t)\n\t}\n\treturn (n + 1) * 2\n}\n',
        [("(n + 1) * 2", "n + 1 * 2"), ("*Session", "Session"), ("a b", "a  b")],
    ),
    Sample(
        "a.rs::Session::refresh",
        "impl<T> Session<T> {\n#[inline]\nfn refresh(&self, n: u8) -> (u8,) where T: Copy {\n"
        'let f = |x| x + 1; match n { 0 => return (0,), _ => log!("a", n) } ((n + 1) * 2,) }\n}\n',
        "impl<T> Session<T> {\n    /// Renews.\n    #[inline]\n    fn refresh(\n        &self,\n        n: u8,\n"
        "    ) -> (u8,)\n    where\n        T: Copy,\n    {\n        let f = |x| {\n            x + 1\n        };\n"
        "        match n {\n            0 => {\n                return (0,);\n            }\n"
        '            /* Else. */ _ => log!(\n"a",\nn,\n),\n        }\n        ((n + 1) * 2,)\n    }\n}\n',
        [("(n + 1) * 2", "n + 1 * 2"), ("#[inline]", "#[cold]"), ("2,) }", "2,); }"), ("(0,)", "(0)")],
    ),
    Sample(
        "A.java::Session.refresh",
        'class Session { @Override static public int refresh(int n) { log("ab", x -> x); return (n + 1) * 2; } }\n',
        "class Session {\n  /** Renews. */\n  @Override\n  public static int refresh(int n) {\n    // Why.\n"
        '    log("a"\n      + "b", (x) -> x);\n    return ((n + 1) * 2);\n  }\n}\n',
        [("(n + 1) * 2", "n + 1 * 2"), ("@Override ", ""), ("public", "private"), ('"ab"', '"a b"')],
    ),
    Sample(
        "a.c::refresh",
        'int *refresh(int n);\nstatic int *refresh(int n) {\n#if A\nputs("ab");\n#endif\nreturn (*p)++ + (n + 1) * 2; }\n',
        "int *refresh(int);\n/* Renews. */\nstatic int*\nrefresh(int n)\n{\n#  if A\n"
        '  puts("a"\n       "b"); // Why.\n#  endif\n  return ((*p)++ + (n + 1) * 2);\n}\n',
        [("(n + 1) * 2", "n + 1 * 2"), ("(*p)++", "*p++"), ("#if A", "#if B")],
    ),
    Sample(
        "a.cpp::Session::refresh",
        "namespace auth { template<class T> int& Session<T>::refresh(V<V<T> > n) const { return f({1, 2}) * (n + 1); } }\n",
        "namespace auth {\ntemplate <class T>\nint &Session<T>::refresh(V<V<T>> n) const\n{\n  // Why.\n"
        "  return f({\n    1,\n    2,\n  }) * (n + 1);\n}\n}  // namespace auth\n",
        [("(n + 1)", "n + 1"), (" const", ""), ("<class T>", "<class T, int N>")],
    ),
    Sample(
        "A.cs::Session.Refresh",
        'namespace Auth { class Session { [Pure] int Refresh(int n) { Log($"a {n:x}", new[] {1}); return (n + 1) * 2; } } }\n',
        "namespace Auth;\nclass Session\n{\n    [Pure]\n    int Refresh(int n)\n    {\n        /// <summary>Why.</summary>\n"
        '        Log($"a {n:x}", new[] { 1, }); // Why.\n        return ((n + 1) * 2);\n    }\n}\n',
        [("(n + 1) * 2", "n + 1 * 2"), ("n:x", "n:d"), ("[Pure] ", "")],
    ),
    Sample(
        "a.rb::Session#refresh",
        "module Auth\n class Session\n  def refresh n\n   log 'it\\'s', [1, 2]; sql = <<~SQL\n    a\n      b\n   SQL\n"
        "   if n then (n + 1) * 2 end\n  end\n end\nend\n",
        'module Auth\n  class Session\n    # Renews.\n    def refresh(n)\n      log("it\'s", [\n        1,\n        2,\n      ])\n'
        "      sql = <<~SQL\n        a\n          b\n      SQL\n      if n # Why.\n        (n + 1) * 2\n      end\n"
        "    end\n  end\nend\n",
        [("(n + 1) * 2", "n + 1 * 2"), ("      b", "    b"), ("if n", "unless n")],
    ),
    Sample(
        "a.php::Session::refresh",
        "<?php class Session { function refresh($n) { log('a', array(1), new B, \"x $n\"); return ($n + 1) * 2; } }\n",
        "<?php\nclass Session\n{\n    /** Renews. */\n    function refresh($n)\n    {\n        # Why.\n"
        '        log(\n            "a",\n            [1],\n            new B(),\n            "x $n",\n        );\n'
        "        return ($n + 1) * 2;\n    }\n}\n",
        [("($n + 1) * 2", "$n + 1 * 2"), ('"x $n"', "'x $n'")],
    ),
    Sample(
        "a.kt::Session.refresh",
        'class Session {\n fun refresh(n: Int): Int { log("a ${n}"); return (n + 1) * 2; }\n}\n',
        "class Session {\n    /** Renews. */\n    fun refresh(\n        n: Int,\n    ): Int {\n        // Why.\n"
        '        log("a ${ n }")\n        return ((n + 1) * 2)\n    }\n}\n',
        [("(n + 1) * 2", "n + 1 * 2"), ('"a $', '"a  $'), (" fun", " suspend fun")],
    ),
    Sample(
        "a.json::scripts",
        '{"name": "a", "scripts": {"test": "jest", "jobs": [1, 2]}}',
        '{\n  // Why.\n  "scripts": {\n    "jobs": [1, 2,],\n    "test": "j\\u0065st"\n  },\n  "name": "b"\n}\n',
        [("jest", "vitest"), ("[1, 2]", "[2, 1]"), ("[1,", '["1",')],
    ),
    Sample(
        "a.toml::tool.ruff",
        "[tool.ruff]\nline-length = 120\nlint = {select = ['E']}\n",
        '[tool]\nother = 1\n[tool.ruff] # Why.\nline-length=1_20\n[tool.ruff.lint]\nselect = [\n  "E",\n]\n',
        [("120", "100"), ("'E'", "'E', 'F'")],
    ),
    Sample(
        "a.yml::jobs.test",
        "jobs:\n  test: {steps: [{run: 'make'}], image: !Ref base, retries: 2}\n",
        '# Why.\njobs:\n    test:\n        steps:\n        - run: make\n        "image": !Ref base\n        retries: 2\n',
        [("make", "make all"), ("!Ref", "!Sub"), ("2", "'2'")],
    ),
    Sample(
        "a.md::Token refresh",
        "# Auth\n\n## Token refresh\n\nRefresh *first*, [then](a.md) write.\n\n* one\n\n### Why\n\n```\n# no\n```\n\n## Next\n",
        "Auth\n====\n\nToken refresh\n---\nRefresh _first_,\n[then](a.md) write.\n<!-- Why. -->\n\n- one\n\n### Why\n"
        "~~~\n# no\n~~~\n## Next\n\nMore.\n",
        [("write.", "read."), ("a.md", "b.md"), ("# no", "# yes")],
    ),
    Sample(
        "deploy.sh:2-3",
        "set -e\nscp 'a b' host:/srv\nssh host restart\n",
        'set -e\n  scp  "a b" host:/srv # Why.\n  ssh host restart\n',
        [("/srv", "/ srv"), ("restart", "stop")],
    ),
    Sample("b.py", "import os\nx = {'a': (1)}\n", '"""Words."""\nimport os\n\nx = {"a": 1}  # Why.\n', [("os", "re")]),
    Sample("notes.txt", "One two\nthree.\n", "One\ntwo   three.", [("two", "too")]),
]
