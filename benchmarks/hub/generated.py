"""Repositories and vectors for the load test, generated from a set's real passages.

A generated passage is half of one real passage and half of another, with a tenth of its words replaced by its
repository's own. Its vector is the sum of theirs, with noise. So a query's words and neighbours grow with the hub.
"""

import random
import re
import string
import zlib
from collections.abc import Mapping

import numpy as np

from holdfast.index.chunks import split
from holdfast.index.embedder import Embedder, Embedding

SECTIONS = 10
_OWN_WORDS = 2000
_NOISE = 0.5


class Generator:
    """Makes repositories' files, and stands in for the model when they are indexed."""

    def __init__(self, documents: Mapping[str, str], model: Embedder) -> None:
        chunks = [chunk for path, text in documents.items() for chunk in split(text, path)]
        self._words = [re.findall(r"\w[\w./-]*", chunk.text) for chunk in chunks]
        self._titles = [" ".join(re.findall(r"\w+", " ".join(chunk.headings[-1:]))) or "Notes" for chunk in chunks]
        self._real = [model.passage(chunk.text) for chunk in chunks]

    def files(self, seed: int, passages: int) -> dict[str, str]:
        """One repository's documents."""
        chance = random.Random(seed)
        own = ["".join(chance.choices(string.ascii_lowercase, k=8)) for _ in range(_OWN_WORDS)]

        def section() -> str:
            first, second = chance.sample(range(len(self._words)), 2)
            one, other = self._words[first], self._words[second]
            words = [*one[: len(one) // 2 + 1], *other[len(other) // 2 :]]
            text = " ".join(chance.choice(own) if chance.random() < 0.1 else word for word in words)[:900]
            return f"## {self._titles[first]}\n\n{text} p{first} p{second}\n"

        return {
            f"docs/{own[number % _OWN_WORDS]}-{number}.md": f"# {chance.choice(self._titles)}\n\n"
            + "\n".join(section() for _ in range(SECTIONS))
            for number in range(passages // SECTIONS)
        }

    def passage(self, text: str) -> Embedding:
        """A generated passage's embedding."""
        one, other = (self._real[int(number[1:])] for number in text.split()[-2:])
        noise = np.random.default_rng(zlib.crc32(text.encode())).standard_normal(len(one.vector), np.float32)
        vector = one.vector + other.vector + _NOISE * noise / np.linalg.norm(noise)
        tokens = np.concatenate([one.tokens[: len(one.tokens) // 2 + 1], other.tokens[len(other.tokens) // 2 :]])
        return Embedding(vector / np.linalg.norm(vector), tokens)
