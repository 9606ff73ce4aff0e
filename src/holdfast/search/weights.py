"""Every number that ranking depends on. `benchmarks/quality.py --ablate` shows what each signal contributes."""

from holdfast.model.shape import Shape


class Weights(Shape):
    """The signals' shares. The first four add up to the keyword score, which the last two join in hybrid mode."""

    passage: float = 1.0
    document: float = 1.0
    name: float = 1.0
    phrase: float = 0.3
    meaning: float = 1.5
    tokens: float = 2.0


# BM25's usual constants. A name is short, so its length says less.
SATURATION = 1.2
LENGTH_EFFECT = 0.75
NAME_LENGTH_EFFECT = 0.5

# A query is answered when its best passage has this much evidence: see `ranking._evidence`.
KEYWORD_EVIDENCE = 0.32
HYBRID_EVIDENCE = 0.43
# The share of a query's words that its corpus usually lacks, and the most that counts, since a query may be in another
# language. Each mode's evidence falls by its `DOUBT` times the excess, and rises when there are fewer.
USUALLY_UNKNOWN = 0.25
MOST_UNKNOWN = 0.5
KEYWORD_DOUBT = 0.8
HYBRID_DOUBT = 0.15
# Among a few passages, similarity is less often chance, so the threshold is this much lower.
SMALL_CORPUS_ALLOWANCE = 0.16
# Other passages then follow if they have this share of it.
FOLLOWING = 0.5

SECOND_PASSAGE = 1 / 3
GONE = 0.5
# When a record about the package that the agent is in is relevant, everything outside that package.
OUTSIDE_PACKAGE = 0.5
RETIRED_DOCUMENT = 0.6
# So many other documents always come first. More would push a rejected ADR out of the answer to "why not?".
AHEAD_OF_RETIRED = 3
UNACCEPTED_DOCUMENT = 0.9
CHANGELOG_ENTRY = 0.6
