"""What the tests of the review page do again and again."""

from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import expect

RETRY = "def retry_delay(attempt):\n    if attempt >= 3:\n        return None\n    return 60\n"
ANCHOR = "retry.py::retry_delay"


class Tab:
    """A page of the browser, used as a person at the keyboard would."""

    def __init__(self, page, site):
        self.page = page
        self.site = site
        self.faults = []
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda said: "Content Security Policy" in said.text and self.faults.append(said.text))
        page.on("request", lambda sent: sent.url.startswith(f"{self.origin}/") or self.faults.append(sent.url))

    @property
    def origin(self):
        return f"http://127.0.0.1:{self.site.port}"

    def open(self, path="/", **fields):
        return self.page.goto(f"{self.origin}{path}?{urlencode(fields | {'token': self.site.token})}")

    def keys(self, *keys):
        """Press keys that stay on the page."""
        for key in keys:
            expect(self.page.locator("html")).to_have_attribute("data-listening", "")
            self.page.keyboard.press(key)

    def type(self, text):
        self.page.keyboard.insert_text(text)

    def go(self, key):
        """Press a key that leads to another page."""
        with self.page.expect_navigation():
            self.keys(key)

    def click(self, name, role="button"):
        """Click something that leads to another page."""
        with self.page.expect_navigation():
            self.page.get_by_role(role, name=name, exact=True).first.click()

    def field(self, name):
        return self.page.locator(f"main [name={name}]").first

    def texts(self, selector):
        return [" ".join(text.split()) for text in self.page.locator(selector).all_text_contents()]

    def shows(self, text, selector="main"):
        expect(self.page.locator(selector)).to_contain_text(text)

    @property
    def heading(self):
        return self.page.locator("h1").inner_text()


def draft(title, body=None, **fields):
    return {"kind": "fact", "title": title, "body": body or f"{title}, for a reason.", "sources": ["#1"], **fields}


def propose(repo, *drafts):
    """The whole inbox, in its order, after an agent has proposed these."""
    repo.agent.propose(records=[draft(each) if isinstance(each, str) else each for each in drafts])
    return repo.inbox().records


def add(repo, title, body=None, **fields):
    return repo.add(**draft(title, body, **fields)).records[0]


def go_stale(repo, *titles):
    """Records whose code has changed since they were written."""
    repo.commit({"retry.py": RETRY})
    records = repo.add(
        records=[draft(title, f"{title}: it gives up at attempt 3.", anchors=[ANCHOR]) for title in titles]
    ).records
    repo.commit({"retry.py": RETRY.replace("3", "5")})
    return records


def files_of(folder, record):
    """The text of each Markdown file below a folder that is named for a record."""
    return [file.read_text(encoding="utf-8") for file in Path(folder).rglob(f"*{record.id}.md")]


def shared(repo, record):
    """The text of a record's file in the project's store, or None."""
    return next(iter(files_of(repo.root / "docs" / "memory", record)), None)


def everything_in(*folders):
    """Every file's bytes, but for the cache."""
    files = (file for folder in folders for file in Path(folder).rglob("*") if file.is_file())
    return {file: file.read_bytes() for file in files if "/holdfast/cache/" not in file.as_posix()}
