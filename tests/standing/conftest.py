import pytest

AUTH = """def refresh_token(user):
    return store.fetch(user).renew(timeout=30)


class Session:
    def refresh(self):
        self.token = refresh_token(self.user)

    def close(self):
        self.socket.shutdown(graceful=True)
"""


@pytest.fixture
def auth(repo):
    """The text of `src/auth.py`, which is committed."""
    repo.commit({"src/auth.py": AUTH})
    return AUTH


@pytest.fixture
def remember(repo, auth):
    """Add and commit a record, and give its id."""

    def add(title, *anchors, **options):
        draft = {"kind": "fact", "title": title, "body": f"About {title}.", "anchors": list(anchors)}
        [record] = repo.add(draft | options.pop("fields", {}), **options).records
        repo.commit()
        return record.id

    return add
