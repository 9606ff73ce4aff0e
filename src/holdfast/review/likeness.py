"""Whether two records say the same thing, or opposite things, judged by their words alone."""

import re
from collections.abc import Iterator, Set
from functools import cached_property, lru_cache
from itertools import islice, pairwise, product

from holdfast.index.terms import terms
from holdfast.model.records import Record

_MOST_CLAIMS = 40
_SAME_PATTERN = 0.4
_LONGEST_PATTERN = 20
_WORDS = re.compile(r"\w+(?:[.:/'’+-]+\w+)*")
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|[。！？；]|\n[ \t]*(?=[\n*+>|-]|\d+[.)] )")
_FENCED = re.compile(r"(```.*?(?:```|\Z))", re.DOTALL)
_HEADING = re.compile(r"^#{1,6} .*$", re.MULTILINE)
_QUANTITY = re.compile(r"v?(\d[\d.:/-]*)[a-z]{0,3}")
_NEGATIONS = frozenset(["no", "not", "never", "cannot", "nobody", "nothing", "none"])
_NUMBERS = {word: str(value) for value, word in enumerate("two three four five six seven eight nine ten".split(), 2)}  # noqa: SIM905
# A word that denies another is read as that other, negated.
_OPPOSITE_OF = {
    "after": "before",
    "avoid": "use",
    "disable": "enable",
    "disabled": "enable",
    "disallowed": "allowed",
    "exclude": "include",
    "excluded": "include",
    "false": "true",
    "forbidden": "allowed",
    "off": "on",
    "optional": "required",
    "outside": "inside",
    "unsafe": "safe",
    "unsupported": "supported",
}


class Claim:
    """One sentence: its content words, the names and numbers among them, and whether it is negated."""

    def __init__(self, text: str) -> None:
        self.text = text.strip()
        self.ordered: list[str] = []
        self.figures: set[str] = set()
        self.names: set[str] = set()
        self.denies = False
        for place, word in enumerate(_WORDS.findall(text)):
            stems, figure, denies = _meaning(word.lower())
            self.ordered += stems
            if "_" in word or (place and word[0].isupper()):
                self.names.update(stems)
            self.denies ^= denies
            if figure:
                self.figures.add(figure)
        self.words = frozenset(self.ordered)
        self.terms = self.words | self.figures
        self.gist = (self.words, frozenset(self.figures), self.denies)

    def opposes(self, other: "Claim") -> bool:
        """Whether both are about the same thing, but their numbers differ or only one is negated."""
        if len(self.words & other.words) < 2:
            return False
        alike = overlap(self.words, other.words)
        is_within = self.words <= other.words or other.words <= self.words
        if self.figures - other.figures and other.figures - self.figures:
            return self.denies == other.denies and alike >= (0.55 if is_within else 0.76)
        return self.denies != other.denies and alike >= (0.7 if is_within else 0.76)

    def patterns(self) -> set[tuple[str, ...]]:
        """The sentence with each of its words left blank in turn."""
        words = self.ordered[:_LONGEST_PATTERN]
        return {(*words[:place], "", *words[place + 1 :]) for place in range(len(words))}

    def chooses_otherwise(self, other: "Claim") -> bool:
        """They differ in one word, past the subject: "the queue uses Redis" and "the queue uses Kafka"."""
        if len(self.ordered) != len(other.ordered) or len(self.ordered) < 3 or self.denies or other.denies:
            return False
        places = [place for place, word in enumerate(self.ordered) if word != other.ordered[place]]
        return len(places) == 1 and (places[0] >= 2 or self.ordered[: places[0]] == ["use"])


class Statement:
    """What a record, or any titled text, says."""

    def __init__(self, title: str, body: str) -> None:
        self.title = Claim(title)
        self.body = list(islice(claims_in(body), _MOST_CLAIMS))
        self.body_words = frozenset(word for claim in self.body for word in claim.terms)
        self.words = self.body_words | self.title.terms

    @classmethod
    def of(cls, record: Record) -> "Statement":
        return cls(record.title, record.prose)

    @cached_property
    def phrases(self) -> frozenset[str]:
        """Each pair of neighbouring words."""
        return frozenset(" ".join(pair) for claim in (self.title, *self.body) for pair in pairwise(claim.ordered))

    def resemblance(self, other: "Statement") -> float:
        """From 0 to 1. A new title does not hide a body that is the same."""
        bodies = overlap(self.body_words, other.body_words) if len(self.body_words) >= 4 else 0.0
        return max(overlap(self.words, other.words), 0.9 * bodies)

    def swaps_words_with(self, other: "Statement") -> bool:
        """Whether the titles share a pattern, and each fills it with a word of its own.

        Where they match word for word, the place tells. Otherwise the word must be nowhere in the other record.
        """
        ours, theirs = self.title, other.title
        if overlap(ours.words, theirs.words) < _SAME_PATTERN:
            return False
        same = sum(map(str.__eq__, ours.ordered, theirs.ordered))
        is_one_swap = len(ours.ordered) == len(theirs.ordered) == same + 1
        return is_one_swap or bool(ours.words - other.words and theirs.words - self.words)

    def swaps_names_with(self, other: "Statement") -> bool:
        """Whether each starts by naming something that the other does not, and one name is nowhere in the other."""
        ours, theirs = (each.title.names.union(*(claim.names for claim in each.body[:1])) for each in (self, other))
        return bool(ours - theirs and theirs - ours and (ours - other.words or theirs - self.words))

    def has_other_subject_than(self, other: "Statement") -> bool:
        """Whether the swapped words include the first: "the cart logs to Loki" and "search logs to Loki"."""
        sides = ((self.title, other.title), (other.title, self.title))
        return self.swaps_words_with(other) and any(one.ordered[0] not in two.words for one, two in sides)

    def contradiction(self, other: "Statement") -> tuple[Claim, Claim] | None:
        """A sentence of each that cannot both be true, as far as their words tell."""
        ours, theirs = [self.title, *self.body], [other.title, *other.body]
        # Two sentences of long and otherwise unlike records are probably about two things.
        depth = None if overlap(self.words, other.words) >= 0.4 else 2
        for (place, claim), (their_place, rival) in product(
            _unshared_claims(ours[:depth], theirs), _unshared_claims(theirs[:depth], ours)
        ):
            is_headline = place < 2 and their_place < 2
            if claim.opposes(rival) or (is_headline and claim.chooses_otherwise(rival)):
                return claim, rival
        return None


def claims_in(text: str) -> Iterator[Claim]:
    """The sentences, list items and code blocks of some Markdown. Headings are left out."""
    for place, part in enumerate(_FENCED.split(text)):
        yield from map(Claim, filter(str.strip, [part] if place % 2 else _SENTENCE_END.split(_HEADING.sub("", part))))


def overlap(ours: Set[str], theirs: Set[str]) -> float:
    """The share of two sets that they have in common (Dice's coefficient)."""
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours and theirs else 0.0


def share_within(ours: Set[str], theirs: Set[str]) -> float:
    """The share of the first set that the second has too."""
    return len(ours & theirs) / len(ours) if ours else 0.0


def _unshared_claims(claims: list[Claim], others: list[Claim]) -> list[tuple[int, Claim]]:
    """The prose claims that only this side makes, each with its position."""
    shared = {other.gist for other in others}
    return [
        (place, claim) for place, claim in enumerate(claims) if claim.gist not in shared and claim.text[:3] != "```"
    ]


@lru_cache(maxsize=1 << 16)
def _meaning(word: str) -> tuple[tuple[str, ...], str | None, bool]:
    """A word's stems, the figure that it gives, and whether it negates."""
    if word in _NEGATIONS or word.endswith(("n't", "n’t")):
        return (), None, True
    if quantity := _QUANTITY.fullmatch(_NUMBERS.get(word, word)):
        return (), quantity[1], False
    found = terms(_OPPOSITE_OF.get(word, word))
    # A compound's last term is the whole of it, and a name such as `user_id` is one thing.
    return tuple(map(_stem, found[-1:] if word.isascii() else found)), None, word in _OPPOSITE_OF


def _stem(word: str) -> str:
    if word in ("use", "uses", "used", "using"):
        return "use"
    for ending in ("ies", "ing", "ed", "es", "s", "e", "y"):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            stem = word.removesuffix(ending)
            return stem.removesuffix("y") if len(stem) > 3 else stem  # "deploys" and "deploy" are one word.
    return word
