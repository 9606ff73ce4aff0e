"""One document that is checked: what it mentions, in what words, and since when."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from holdfast.anchors.file import File
from holdfast.formats.mentions import Mention, mentions
from holdfast.git import changes, objects
from holdfast.model.limits import MIB
from holdfast.model.text import decode
from holdfast.standing.documents.past import Past

_MOST_VERSIONS = 300
_OF_THE_PAST = (
    r"(?i)\b(?:removed|deleted|dropped|renamed|replace[sd]|moved|retired|deprecated|obsolete|legacy|old|former(?:ly)?"
    r"|previous(?:ly)?|no longer|used to|was|were|gone|instead of|migrat\w+|(?:do not|don't|never) (?:use|re-?\w+)"
    r"|there is no|not exist)\b"
)
_OF_AN_EXAMPLE = r"(?i)\b(?:e\.g\b|for instance|such as|(?:example|like|your|upstream)\b)"
_OF_MAKING = (
    r"(?i)\b(?:creat(?:e|es|ed|ing)|generat(?:es|ed)|writ(?:es|ten) to|saved?|outputs?|mkdir|touch)\b|\s(?:>>?|-o)\s"
    r"|\b(?:cp|mv|ln)(?: +-\S+)* +[^-\s]\S* +$"
)


class Document:
    """A document as it is in the worktree."""

    def __init__(self, past: Past, file: File) -> None:
        self._past, self._file = past, file
        self.path = file.path
        self.text = decode(file.source)
        self.lines = self.text.split("\n")

    @cached_property
    def mentions(self) -> list[Mention]:
        """What has the form of a reference."""
        found = self._past.remembered(lambda: mentions(self.text, self.path), "mentions", self.path, self._file.digest)
        return [Mention(*each) for each in found]

    def tells_of_the_past(self, mention: Mention) -> bool:
        """Whether the words around a mention may say that the thing is gone."""
        return re.search(_OF_THE_PAST, self._words_around(mention)) is not None

    def gives_an_example(self, mention: Mention) -> bool:
        """Whether the words around a mention may make it an example, or something of the reader's."""
        return re.search(_OF_AN_EXAMPLE, self._words_around(mention)) is not None

    def has_it_made(self, mention: Mention) -> bool:
        """Whether the words before a mention say that the reader or a program makes the file."""
        before = self.lines[mention.line - 1].lstrip("> ").partition(mention.text)[0]
        return re.search(_OF_MAKING, before.rpartition(". ")[2]) is not None

    def when_written(self, text: str, ask: Callable[[str], Any], *question: str) -> Any:
        """The cached answer of `ask` about the commit since which the document has had some text."""
        state = self._past.head if self.path in self._past.uncommitted else ""
        key = (self.path, self._file.digest, state, text, *question)
        return self._past.remembered(lambda: ask(self._written(text)), "written", *key)

    def _written(self, text: str) -> str:
        commit = self._past.head
        for earlier, version in self._versions:
            if text not in version:
                break
            commit = earlier
        return commit

    @cached_property
    def _versions(self) -> list[tuple[str, str]]:
        """Each commit that changed the document, with the text that it left, newest first."""
        repository = self._past.repository
        steps = changes.steps(repository, None, self._past.head, [self.path], _MOST_VERSIONS)
        blobs = {step.commit: step.blobs.get(self.path) or "" for step in reversed(steps)}
        texts = dict(objects.blobs(repository, set(filter(None, blobs.values())), 2 * MIB))
        return [(commit, decode(texts.get(blob, b""))) for commit, blob in blobs.items()]

    def _words_around(self, mention: Mention) -> str:
        """The mention's line, and the rest of its sentence where that is wrapped. Paths and code are no words."""
        above, line, below = ["", *self.lines, ""][mention.line - 1 : mention.line + 2]
        starts_anew = r"\s*(?:[-*+|#>`]+\s|```|\d+\.\s|$)"
        above = "" if re.match(starts_anew, line) else above.rpartition(". ")[2]
        below = "" if re.match(starts_anew, below) else below.partition(". ")[0]
        return re.sub(r"`[^`]*`|\S*[/_]\S*", " ", f"{above} {line} {below}"[:4000])
