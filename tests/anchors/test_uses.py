"""Which constants and helpers anchored code is found to use."""

import pytest

from holdfast.anchors.current import code_of
from holdfast.model.anchors import parse_target

PYTHON = {
    "src/app/__init__.py": "from .limits import *\n",
    "src/app/limits.py": "BASE = 2\nLIMIT = BASE * 3\nOTHER = 1\n",
}
SCRIPT = {
    "lib/limits.ts": "export const LIMIT = 7;\nexport const OTHER = 1;\nexport default function wait() { return 1; }\n",
    "lib/index.ts": "export * from './limits';\n",
    "lib/old.js": "const LIMIT = 7;\nmodule.exports = { LIMIT };\n",
}


def used(repo, files, target):
    for path, text in files.items():
        repo.write(path, text)
    return {
        name: distance for name, (distance, _) in code_of(repo.workspace()).reach(parse_target(target)).uses.items()
    }


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("from .limits import LIMIT", "LIMIT"),
        ("from app.limits import (\n    OTHER,  # One.\n    LIMIT as MOST,\n)", "MOST"),
        ("from . import limits", "limits.LIMIT"),
        ("import app.limits", "app.limits.LIMIT"),
        ("import app.limits as most", "most.LIMIT"),
        ("from app import LIMIT", "LIMIT"),
    ],
)
def test_python_imports_are_followed(repo, line, name):
    files = PYTHON | {"src/app/main.py": f"{line}\n\ndef run():\n    return {name}\n"}

    assert used(repo, files, "src/app/main.py::run") == {"src/app/limits.py::LIMIT": 1, "src/app/limits.py::BASE": 2}


@pytest.mark.parametrize(
    ("line", "name", "found"),
    [
        ("import { LIMIT } from './limits.js'", "LIMIT", "limits.ts::LIMIT"),
        ("import { type A, LIMIT as MOST } from '.'", "MOST", "limits.ts::LIMIT"),
        ("import * as limits from '@/lib/limits'", "limits.LIMIT", "limits.ts::LIMIT"),
        ("import pause, { OTHER } from './limits'", "pause()", "limits.ts::wait"),
        ("const { LIMIT: MOST } = require('./old')", "MOST", "old.js::LIMIT"),
        ("const old = require('../lib/old.js')", "old.LIMIT", "old.js::LIMIT"),
    ],
)
def test_javascript_and_typescript_imports_are_followed(repo, line, name, found):
    files = SCRIPT | {"lib/main.ts": f"{line};\nexport function run() {{ return {name}; }}\n"}

    assert used(repo, files, "lib/main.ts::run") == {f"lib/{found}": 1}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.go", "package a\nconst LIMIT = 7\nfunc wait() int { return LIMIT }\nfunc run() int { return wait() }\n"),
        ("a.rs", "const LIMIT: u8 = 7;\nfn wait() -> u8 { LIMIT }\nfn run() -> u8 { wait() }\n"),
        ("A.java", "class A { static int LIMIT = 7;\nint wait() { return LIMIT; }\nint run() { return wait(); } }\n"),
        ("a.rb", "class A\n  LIMIT = 7\n  def wait\n    LIMIT\n  end\n  def run\n    wait\n  end\nend\n"),
        ("a.c", "#define LIMIT 7\nint wait(void) { return LIMIT; }\nint run(void) { return wait(); }\n"),
        ("A.cs", "class A { const int LIMIT = 7;\nint wait() { return LIMIT; }\nint run() { return wait(); } }\n"),
        ("a.sh", 'LIMIT=7\nwait() {\n  sleep "$LIMIT"\n  echo "run it"\n}\nrun() {\n  wait\n}\n'),
        ("a.vue", "<script>\nconst LIMIT = 7\nconst wait = () => LIMIT\nfunction run() { wait() }\n</script>\n"),
        ("a.kt", "const val LIMIT = 7\nfun wait(): Int { return LIMIT }\nfun run(): Int { return wait() }\n"),
        (
            "a.php",
            "<?php class A { const LIMIT = 7;\nfunction wait() { return self::LIMIT; }\n"
            "function run() { return $this->wait(); } }\n",
        ),
    ],
)
def test_other_languages_are_followed_within_the_file(repo, path, text):
    found = used(repo, {path: text}, f"{path}::run")

    assert {name.replace("::", ".").rpartition(".")[2]: far for name, far in found.items()} == {"wait": 1, "LIMIT": 2}


def test_a_local_an_annotation_and_a_library_are_not_uses(repo):
    text = "from os import read\nsize = 1\nclass Page: ...\ndef run(page: Page):\n    size = 2\n    return read(size)\n"

    assert used(repo, {"a.py": text}, "a.py::run") == {}


def test_a_module_is_used_only_while_it_is_there_and_not_ignored(repo):
    def after_an_edit(number):
        main = f"from limits import LIMIT\n\ndef run():\n    return LIMIT + {number}\n"
        return list(used(repo, {"main.py": main}, "main.py::run"))

    repo.write("limits.py", "LIMIT = 7\n")
    assert after_an_edit(1) == after_an_edit(2) == ["limits.py::LIMIT"]
    (repo.root / "limits.py").rename(repo.root / "other.py")
    assert after_an_edit(3) == []
    (repo.root / "other.py").rename(repo.root / "limits.py")
    repo.commit({".gitignore": "limits.py\n"})
    assert after_an_edit(4) == []
