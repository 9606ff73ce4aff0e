"""Comments that are obeyed and white space that means something are code. A formatter's work still is not."""

import json

import pytest

from tests.anchors.test_golden import tour
from tests.anchors.test_lookalikes import state

EMBED = "package a\n\n//go:embed v1.sql\n\n// The schema.\nvar schema string\n\nvar other string\n"
SCALA = "def f(x: Int) =\n  if x > 0 then\n    log(x)\n    send(x)\n"
SHELL, SQL, TERRAFORM, MAKE, VUE = (tour(name).source.decode() for name in ("shell", "sql", "terraform", "make", "vue"))


def notebook(source, count=1, outputs=()):
    cell = {"cell_type": "code", "id": str(count), "execution_count": count, "outputs": outputs, "source": source}
    return json.dumps({"cells": [cell], "metadata": {"language_info": {"version": f"3.{count}"}}, "nbformat": 4})


# Each of these was layout to `v1`.
CHANGES = [
    ("a.go::schema", EMBED, "v1", "v2"),
    ("a.go::other", EMBED, "var other", "//go:embed b\nvar other"),
    ("a.go", EMBED, "//go:embed v1.sql\n\n// The schema.\nvar schema string\n", "var schema string\n//go:embed v1.sql"),
    ("a.go:3-6", EMBED, "v1", "v2"),
    ("a.go::f", "package a\n//go:noinline\nfunc f() {}\n", "//go:noinline\n", ""),
    ("a.go", "//go:build linux\n\npackage a\n", "linux", "windows"),
    ("a.go", 'package a\n/*\n#cgo LDFLAGS: -lz\n*/\nimport "C"\n', "-lz", "-lm"),
    ("a.go::A", "package a\nconst (\n\tA = 1\n)\n", "const", "var"),
    ("a.py", "#!/usr/bin/python2\nx = 1\n", "python2", "python3"),
    ("a.py", "# -*- coding: latin-1 -*-\nx = 1\n", "latin-1", "cp1251"),
    ("a.py", '# /// script\n# dependencies = ["a<2"]\n# ///\nx = 1\n', "a<2", "a<3"),
    ("a.py:1", "x = (a,)\n", ",", ""),
    ("a.rb", "# frozen_string_literal: true\nX = 1\n", "true", "false"),
    ("a.rb:1-3", "x = <<~A\n  # one\nA\n", "one", "two"),
    ("a.ts", '/// <reference types="node" />\nlet a\n', "node", "bun"),
    ("a.jsx", "/** @jsx h */\nlet a\n", "jsx h", "jsx m"),
    ("a.js::f", 'const f = () => import(/* webpackChunkName: "one" */ "b")\n', "one", "two"),
    ("a.js::f", "const f = () => (a?.b).c\n", "(a?.b)", "a?.b"),
    ("a.ts::f", "const f = () => (a?.b.c)!.d()\n", "(a?.b.c)", "a?.b.c"),
    ("a.php::A::f", '<?php class A {\n/** @Route("/one") */\nfunction f() {}\n}', "one", "two"),
    ("a.c::F", "#define F(a) a\n", "F(", "F ("),
    ("a.md::A", "# A\n*Never* do it.\n", "*", "~~"),
    ("a.sql", "-- +goose Up\nCREATE TABLE t (id int);\n-- +goose Down\nDROP TABLE t;\n", "-- +goose Down\n", ""),
    ("a.sql", "-- migrate:up\nSELECT 1;\n", ":up", ":down"),
    ("a.sql", "SELECT /*+ INDEX(t one) */ 1;\n", "one", "two"),
    ("a.yml", "#cloud-config\na: 1\n", "#cloud-config\n", ""),
    ("a.yml:1", 'run: ls "$DIR"/out\n', '"/', '" /'),
    ("Package.swift", "// swift-tools-version:5.5\nlet a = 1\n", "5.5", "6.0"),
    ("Dockerfile", "# syntax=docker/dockerfile:1.4\nFROM scratch\n", "1.4", "1.7"),
    ("Dockerfile.dev", "RUN rm -r ${A}/b\n", "}/", "} /"),
    ("a.sh", 'ls "$DIR"/out\n', '"/', '" /'),
    ("bin/run", "#!/bin/sh\nls $(pwd)/out\n", ")/", ") /"),
    ("a.sh", "cd a\nls\n", "a\n", "a "),
    ("a.sh:1-3", "cat <<A\n# one\nA\n", "one", "two"),
    ("a.sh", "#SBATCH --time=1\nls\n", "1", "2"),
    ("Makefile", "all:\n\tgo build\n", "\t", "    "),
    ("Makefile", "all:\n\tcd a\n\tls\n", "a\n\t", "a "),
    ("a.scala", SCALA, "    send", "  send"),
    ("a.scala", "object A {\n" + SCALA + "}\n", "    send", "  send"),
    ("a.nim", "if a:\n  b()\n  c()\n", "  c", "c"),
    ("a.css", ".a .b { color: red }\n", " .b", ".b"),
    ("a.css", "#ABC .b { color: red }\n", " .b", ".b"),
    ("a.scss", ".a { & :hover { color: red } }\n", "& ", "&"),
    ("a.vue", VUE, "a  b", "a b"),
    ("a.html", "<pre>a  b</pre>\n", "  ", " "),
    ("a.tsv", "a\t\tb\n", "\t\t", "\t"),
    (".gitignore", "a\nb\n", "a\n", "a "),
    ("a.tf", TERRAFORM, "not a comment", "text"),
]


@pytest.mark.parametrize(("target", "source", "old", "new"), CHANGES)
def test_a_directive_or_meaningful_space_is_code_but_not_to_a_stored_v1_fingerprint(target, source, old, new):
    assert state(target, source, source.replace(old, new)) == "changed"
    assert state(target, source, source.replace(old, new), version=1) == "fresh"


@pytest.mark.parametrize(
    ("target", "source", "old", "new"),
    [
        ("a.go::schema", EMBED, "The schema.", "See //go:embed in the manual."),
        ("a.go::other", EMBED, "v1", "v2"),
        ("a.go::f", "//go:build linux\npackage a\nfunc f() {}\n", "linux", "windows"),
        ("a.py", "# -*- coding: utf-8 -*-\nx = 1  # noqa\n", "# -*- coding: utf-8 -*-\nx = 1  # noqa", "x = 1"),
        ("a.py:1", "x = f(a)\n", "(a)", "(a,)"),
        ("a.js::f", "const f = () => (a?.b)?.c + (d.e).g\n", "(a?.b)?.c + (d.e)", "a?.b?.c + d.e"),
        ("a.md::A", "# A\n*Never* do it.\n", "*", "_"),
        (
            "a.sh",
            "f(){ if a;then b>c|d;fi;}\n",
            "(){ if a;then b>c|d;fi;}",
            "() {\n if a\n then\n  b > c |\n d\n fi\n}",
        ),
        ("a.sh", "x=`a $((1+2))` b c\n", "`a $((1+2))` b", "$(a $((1 + 2))) \\\n  b"),
        ("a.sh", "for i do\n a; done\n", "i do", "i; do"),
        ("a.sh", "case a in (b|c) d;esac\n", "(b|c) d;", "\nb | c)\n d\n ;;\n"),
        ("Makefile", "A = b c\nall:\n\tgo build\n", "b c\n", "b \\\n\tc # Why.\n\n"),
        ("Dockerfile", 'CMD ["a","b"]\n', '["a","b"]', '[ "a", "b" ] # Why.'),
        (
            "a.sql",
            "select a from t where b in (1,2);\n",
            "from t where b in (1,2)",
            "\nFROM t -- Why.\nWHERE b IN (1, 2)",
        ),
        ("a.css", "a>b,.c .d{color:red;margin:0 -1px;}\n", ">b,.c .d{color:red;", " > b,\n.c\n.d {\n  color: red;\n"),
        (
            "a.scala",
            "def f(x: Int) = if (x > 0) a else b\n",
            " if (x > 0) a else",
            "\n  if (x > 0)\n    a\n  else\n   ",
        ),
        ("a.css", "[a=b]{c:.50em #FFF}\n", "b]{c:.50em #FFF", '"b"] {\n  c: 0.5em #fff;\n'),
        ("a.sql", "-- Name: f(text); Owner: ann\nSELECT 1;\n", "ann", "bo"),
        ("a.html", "<p><b>a</b></p>\n", "><b>", "\n  ><b\n>"),
        ("a.tf", "a = [1,2]\n", "[1,2]", "[\n  1,\n  2, # Why.\n]"),
        ("a.vue", VUE, "10 // Why.", "(10);"),
    ],
)
def test_a_formatter_and_plain_comments_change_nothing(target, source, old, new):
    assert state(target, source, source.replace(old, new)) == "fresh"


@pytest.mark.parametrize(
    ("target", "source", "inside", "outside"),
    [
        ("a.sh::deploy", SHELL, "} text", "*.o"),
        ("a.sh::clean", SHELL, "null", "} text"),
        ("a.sh::PORTS", SHELL, "443", "stage"),
        ("bin/run::deploy", SHELL, "stage", "443"),
        ("bin/run::f", "#!/usr/bin/env python3\ndef f(): return a\ndef g(): return b\n", "return a", "return b"),
        ("a.sql::app.users", SQL, "80", "now"),
        ("a.sql::app.users.email", SQL, "-- text", "bigint"),
        ("a.sql::touch", SQL, "plpgsql", "audit"),
        ("a.sql::audit", SQL, "FROM d", "GetUser"),
        ("a.sql::GetUser", SQL, ":one", "FROM d"),
        ("a.sql::t", "create table t (a int);\nselect 1;\nalter table T add b text;\n", "text", "1"),
        ("a.sql::p", "create proc [p] as select 1; select 2;\nGO\nselect 3\n", "2", "3"),
        ("a.sql::p", "DELIMITER //\ncreate procedure `p`() begin a; b1; end//\nDELIMITER ;\nselect 3;\n", "b1", "3"),
        ("a.tf::aws_instance.web", TERRAFORM, "[ami", "#a"),
        ("a.tf::resource.aws_instance.web.user_data", TERRAFORM, "comment }", "[ami"),
        ("a.tf::local.name", TERRAFORM, "-web", "[ami"),
        ("a.tf::variable.region", TERRAFORM, 'default = "eu', "-web"),
        ("Makefile::test", MAKE, "echo ci", "touch"),
        ("Makefile::build/%.o", MAKE, "touch", "echo ci"),
        ("Makefile::FLAGS", MAKE, "Wall", "gcc"),
        ("Makefile::greet", MAKE, "a: b", "Wall"),
        ("a.vue::save", VUE, ").b", "10"),
        ("a.svelte::n", "<script>\n  export let n = 1\n</script>\n<p>Hi</p>\n", "1", "Hi"),
    ],
)
def test_a_symbol_is_its_own_definition_and_no_more(target, source, inside, outside):
    assert state(target, source, source.replace(inside, inside + "1")) == "changed"
    assert state(target, source, source.replace(outside, outside + "1")) == "fresh"


@pytest.mark.parametrize("language", ["shell", "sql", "terraform", "make", "vue"])
def test_a_file_that_is_cut_short_anywhere_is_still_read(language):
    whole = tour(language)
    for end in range(len(whole.source)):
        file = type(whole)(whole.path, whole.source[:end])
        assert all(symbol.tokens and symbol.spans[0][0] <= file.line_count for symbol in file.outline.symbols.values())


def test_a_notebook_is_the_source_of_its_cells():
    before = notebook(["x = 'a'\n", "plot(x)"])

    assert state("a.ipynb", before, notebook('x = "a"  # Why.\nplot(x)', 2, ["A" * 5_000_000])) == "fresh"
    assert state("a.ipynb", before, notebook("x = 'b'\nplot(x)")) == "changed"
    assert state("a.ipynb", notebook("!ls a\n!b"), notebook("!ls a !b")) == "changed"
