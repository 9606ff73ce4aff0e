"""Long or branching histories, written in one `git fast-import`."""

import subprocess


class Builder:
    """Commits are numbered from 1. A file's text of `None` deletes it. `finish` checks out the last commit."""

    def __init__(self, repo):
        self.repo, self.stream, self.count = repo, [], 0

    def commit(self, message, files, *, parents=None, author="Dev", seconds=None):
        parents = [self.count] * bool(self.count) if parents is None else parents
        self.count += 1
        when = 1_700_000_000 + (60 * self.count if seconds is None else seconds)
        self.stream += [f"reset refs/built/{self.count}", f"commit refs/built/{self.count}", f"mark :{self.count}"]
        self.stream += [f"committer {author} <dev@example.com> {when} +0000", _data(message)]
        self.stream += [f"{'merge' if place else 'from'} :{parent}" for place, parent in enumerate(parents)]
        for path, text in files.items():
            self.stream.append(f"D {path}" if text is None else f"M 100644 inline {path}\n{_data(text)}")
        return self.count

    def finish(self):
        """Each commit's id, by its number."""
        stream = "\n".join([*self.stream, *(f"get-mark :{number + 1}" for number in range(self.count)), ""])
        command = ["git", "fast-import", "--quiet", "--force"]
        done = subprocess.run(command, cwd=self.repo.root, input=stream.encode(), capture_output=True, check=True)
        shas = dict(enumerate(done.stdout.decode().split(), 1))
        self.repo.git("reset", "--quiet", "--hard", shas[self.count])
        return shas


def _data(text):
    return f"data {len(text.encode())}\n{text}"
