"""Where such work was done before.

Three signals count alike: the votes of the commits that match the goal, the goal's words in a file's path, and its
words in the file's code. Only the leaders by the first two are read, from the commit, and nothing of them is kept.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from itertools import islice
from math import fsum

from holdfast.git.objects import blobs, tree
from holdfast.git.repository import Repository
from holdfast.history.matching import Matches
from holdfast.index.terms import rarity, terms
from holdfast.model.commits import LikelyFile

_LISTED = 10
_CITED = 3
_READ = 20
_LARGEST_READ = 1 << 20
_WORDS_IN_CODE = 12
_PAIRS_IN_CODE = 6
_SEPARATORS = b"_- "
_SHORTEST_ROOT = 3
_CODE_SATURATION = 10
_HALF_VOTE_SECONDS = 2 * 365 * 86400
_NOT_SOURCE_WEIGHT = 0.25
_CONFIDENT = 0.75
_MOST_SHOWN = 3
_LATEST = 200
_NOT_SOURCE = (
    r"(?:^|/)(?:\.\w+|_*(?:tests?|specs?|testdata|fixtures|snapshots)_*|docs?|examples?|bench(?:es|marks)?|vendor)/"
    r"|(?:^|/)(?:test_[^/]*|tests?\.\w+|conftest\.py|go\.(?:mod|sum)|\.[^/]*|[A-Z_-]+)$|[._](?:tests?|spec)\.\w+$"
    r"|\.(?:md|mdx|rst|adoc|txt|json|toml|ya?ml|cfg|ini|xml|lock|snap|svg|png|po)$"
)


def is_source(path: str) -> bool:
    """Whether a file is the program itself. Tests, documents and settings change along with nearly everything."""
    return re.search(_NOT_SOURCE, path) is None


def likely_files(
    matches: Matches, repository: Repository, may_name: Callable[[str], bool], *, fill: bool
) -> list[LikelyFile]:
    """The best ten files of the commit. With `fill`, those changed most of late make up the number."""
    files = tree(repository, matches.history.sha)
    votes, voters = _votes(matches, files)
    scores = _added(_added({}, votes), _in_paths(matches, files))
    leaders = {path: files[path] for path in _ranked(scores)[:_READ]}
    scores = _added(scores, _in_code(matches, repository, leaders))
    ranking = _ranked(scores)
    if fill and len(ranking) < 2 * _LISTED:
        ranking += [path for path in _ranked(_added({}, _changed_of_late(matches, files))) if path not in scores]
    found: list[LikelyFile] = []
    related = matches.related()
    for path in filter(may_name, ranking):
        score = round(scores.get(path, 0) / 3, 4)
        shown = related and path in voters and score >= _CONFIDENT and len(found) < _MOST_SHOWN
        found.append(LikelyFile(path, score, voters.get(path, [])[:_CITED], shown))
        if len(found) == _LISTED:
            break
    return found


def _ranked(scores: Mapping[str, float]) -> list[str]:
    return sorted(scores, key=lambda path: (-scores[path], path))


def _added(scores: dict[str, float], signal: Mapping[str, float]) -> dict[str, float]:
    """The scores plus a signal, which is scaled so that its best file gets 1."""
    weighed = {path: value * (1 if is_source(path) else _NOT_SOURCE_WEIGHT) for path, value in signal.items() if value}
    best = max(weighed.values(), default=1)
    return scores | {path: scores.get(path, 0) + value / best for path, value in weighed.items()}


def _votes(matches: Matches, files: Collection[str]) -> tuple[dict[str, float], dict[str, list[str]]]:
    """Each file's votes, and the commits that gave them. A closer, smaller or newer commit has more to give."""
    history, ids = matches.history, [match.id for match in matches.best]
    changed, dates = history.files(ids), history.index.dates(ids)
    now = max((commit.seconds for commit in history.find([history.sha]).values()), default=0)
    votes: dict[str, float] = {}
    voters: dict[str, list[str]] = {}
    for match in matches.best:
        (seconds, sha), paths = dates[match.id], changed[match.id]
        vote = match.score**2 / len(paths) ** 0.5 / (1 + max(now - seconds, 0) / _HALF_VOTE_SECONDS)
        for path in filter(files.__contains__, paths):
            votes[path] = votes.get(path, 0) + vote
            voters.setdefault(path, []).append(sha)
    return votes, voters


def _in_paths(matches: Matches, files: Collection[str]) -> dict[str, float]:
    """The weight of the goal's words in each path. Files share folders and names, so each part is looked at once."""
    roots = [word.root for word in matches.words if len(word.root) > 1]
    has_root = re.compile("|".join(map(re.escape, roots)) or "^$").search
    parts = {path: (path.rpartition(".")[0] or path).split("/") for path in files if has_root(path.casefold())}
    names = {name for each in parts.values() for name in each}
    spoken = {name: terms(name) for name in names if has_root(name.casefold())}
    stems = matches.stemmer.stems({term for each in spoken.values() for term in each})
    weights = {word.stem: word.weight for word in matches.words}
    found = {name: {stems[term] for term in each} & weights.keys() for name, each in spoken.items()}
    return {
        path: fsum(weights[stem] for stem in {stem for name in each for stem in found.get(name, ())})
        for path, each in parts.items()
        if not found.keys().isdisjoint(each)
    }


def _in_code(matches: Matches, repository: Repository, leaders: Mapping[str, str]) -> dict[str, float]:
    """BM25 of the goal's weightiest words and first pairs of words, among these files alone.

    Case and separators are dropped, so that "lock file" is found in `LockFile`, `lock_file` and `--lock-file`.
    """
    if not leaders:
        return {}
    by_blob = dict(blobs(repository, set(leaders.values()), _LARGEST_READ))
    texts = {
        path: by_blob[blob].lower().translate(None, _SEPARATORS) for path, blob in leaders.items() if by_blob.get(blob)
    }
    total, scores = sum(map(len, texts.values())), dict.fromkeys(texts, 0.0)
    words = [(word.root, word.weight) for word in matches.words if len(word.root) >= _SHORTEST_ROOT]
    for word, weight_in_goal in [*words[:_WORDS_IN_CODE], *islice(matches.pairs.items(), _PAIRS_IN_CODE)]:
        sought = word.encode().translate(None, _SEPARATORS)
        counts = {path: count for path, text in texts.items() if (count := text.count(sought))}
        weight = weight_in_goal * rarity(len(counts), len(texts))
        for path, count in counts.items():
            length = len(texts[path]) * len(texts) / total
            scores[path] += weight * count / (count + _CODE_SATURATION * (1 + length) / 2)
    return scores


def _changed_of_late(matches: Matches, files: Collection[str]) -> Counter[str]:
    changed = matches.history.files(matches.history.latest(_LATEST))
    return Counter(path for paths in changed.values() for path in paths if path in files)
