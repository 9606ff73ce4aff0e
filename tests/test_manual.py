"""The README and the manual say what is true: their examples run, their links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from holdfast.cli import commands
from holdfast.cli.options import common_options, options
from scripts import reference

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
PROJECT = {
    "README.md": "# Billing\n\nCharges customers and sends invoices.\n",
    "docs/auth.md": "# Auth flow\n\nA login gives a token that lasts an hour.\n\n"
    "## Token refresh\n\nThe client refreshes its token shortly before it expires.\n",
    "src/auth.py": "def refresh_token(token):\n    return token.renew()\n\n\n"
    "class Session:\n    def refresh(self):\n        self.token = refresh_token(self.token)\n",
}


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def inline(page, kind):
    return [child for token in tokens(page) for child in token.children or () if child.type == kind]


def examples(page, language):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info == f"{language} run"]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def run_in(repo, *program):
    repo.commit(PROJECT)
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    environment = os.environ | {"HOLDFAST_ACTOR": "human", "PATH": path, "TMPDIR": str(repo.root.parent)}
    done = subprocess.run(
        program, cwd=repo.root, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Traceback" not in done.stderr


@each([page for page in PAGES if examples(page, "sh")])
def test_shell_examples_run(page, repo):
    run_in(repo, "bash", "-exc", "\n".join(examples(page, "sh")))


@each([page for page in PAGES if examples(page, "python")])
def test_python_examples_run(page, repo):
    run_in(repo, sys.executable, "-c", "\n".join(examples(page, "python")))


@each(PAGES)
def test_commands_and_flags_that_a_page_names_exist(page):
    code = [token.content for token in (*inline(page, "code_inline"), *tokens(page)) if token.type != "inline"]
    lines = [line for text in code for line in text.replace("\\\n", " ").splitlines()]
    for call in re.findall(r"(?:^|[ (])holdfast ([a-z][^|;&)#\n]*)", "\n".join(lines), re.MULTILINE):
        words = re.sub(r"\"[^\"]*\"|'[^']*'", "TEXT", call).split()
        _, operation, rest = commands.find(words)
        known = {flag for option in (*options(operation), *common_options(operation)) for flag in option.flags}
        assert {word.partition("=")[0] for word in rest if re.match(r"--\w", word)} <= known | {"--help"}, call


@each(PAGES)
def test_links_lead_somewhere(page):
    targets = [token.attrs["href"] for token in inline(page, "link_open")]
    targets += [token.attrs["src"] for token in inline(page, "image")]
    for path, _, heading in (target.partition("#") for target in targets if "://" not in target):
        file = page.parent / path if path else page
        assert file.exists(), path
        if heading:
            titles = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}, path


def test_the_readme_lists_every_page():
    linked = {token.attrs["href"] for token in inline(ROOT / "README.md", "link_open")}

    assert {page.relative_to(ROOT).as_posix() for page in PAGES[1:]} <= linked


def test_generated_pages_are_current():
    for page, content in reference.pages().items():
        assert page.read_text(encoding="utf-8") == content, "run `./run python -m scripts.reference`"
