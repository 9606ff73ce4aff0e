import pytest

from holdfast.anchors.current import code_of


class Story:
    """Anchors that are pinned on some files, and asked about after those have been edited."""

    def __init__(self, repo):
        self.repo = repo

    @property
    def code(self):
        return code_of(self.repo.workspace())

    def edit(self, files):
        for path, content in files.items():
            (self.repo.root / path).unlink() if content is None else self.repo.write(path, content)

    def pin(self, target, files):
        self.edit(files)
        [anchor] = self.code.pin([target])
        return anchor

    def __call__(self, target, before, after):
        """The state, and the new place if there is one. Text alone stands for the target's own file."""
        path = target.partition(":")[0]
        anchor = self.pin(target, before if isinstance(before, dict) else {path: before})
        self.edit(after if isinstance(after, dict) else {path: after})
        found = self.code.verify(anchor)
        return f"{found.state} {found.now}" if found.now else found.state


@pytest.fixture
def story(repo):
    return Story(repo)
