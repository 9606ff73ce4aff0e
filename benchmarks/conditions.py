"""Whether ranking holds up: after a long history, with vectors missing, and in a store of five records.

    python -m benchmarks.conditions [--work WORK] SET

The small stores are made of `benchmarks/notes`: fifteen notes and sixty queries, model-labelled. The set's queries
are off topic there.
"""

import argparse
import os
import random
import shutil
import sqlite3
import tempfile
from contextlib import closing
from itertools import product
from pathlib import Path
from unittest.mock import patch

from benchmarks.sets import INDEX, Set, commit, git, print_row, rows
from holdfast.ops.ingest import Ingest, ingest
from holdfast.search.evaluation import mean
from holdfast.search.maintenance import refresh

MODES = ("hybrid", "keyword")
COMMITS = 200


def after_history(source: Set, copy: Set) -> None:
    """Each commit repeats the words of some queries in another document, which would skew shared statistics."""
    chance, start = random.Random(0), git(copy.root, "rev-parse", "HEAD")
    for _ in range(COMMITS):
        path = chance.choice(list(source.documents))
        commit(copy.root, {path: source.documents[path] + "\n\n".join(["", *chance.sample(source.queries, 10)])})
        refresh(copy.workspace())
    git(copy.root, "checkout", "-q", start)
    for mode in MODES:
        fresh, worn = (one.quality(mode=mode, abstain=False) for one in (source, copy))
        print_row(f"{mode.capitalize()}, after {COMMITS} other commits", worn, f"{fresh} when fresh")


def with_half_the_vectors(source: Set, copy: Set) -> None:
    """A search would soon make the rest, so they are dropped as they come, and it is given no time for them."""
    with closing(sqlite3.connect(copy.root / INDEX)) as index:
        index.executescript(
            "DELETE FROM vectors WHERE id % 2;"
            "CREATE TRIGGER dropped BEFORE INSERT ON vectors BEGIN SELECT RAISE(IGNORE); END"
        )
    keyword = source.quality(mode="keyword", abstain=False)
    with patch("holdfast.search.embeddings._PATIENCE_SECONDS", 0):
        print_row("`auto`, with half the vectors", copy.quality(abstain=False), f"{keyword} by keywords")


def in_small_stores(source: Set, scratch: Path) -> None:
    folder = Path(__file__).with_name("notes")
    notes, cases = rows(folder / "corpus.jsonl"), rows(folder / "queries.jsonl")
    answers: dict[tuple[str, str], list[bool]] = {}
    for start in range(0, len(notes), 5):
        five = {note["path"]: note["text"] for note in notes[start : start + 5]}
        root = scratch / f"five-{start}"
        commit(root, {f"docs/memory/facts/{Path(path).name}": text for path, text in five.items()})
        store = Set(folder, root)
        asked = {
            "their own queries": [case["query"] for case in cases if case["relevant"][0] in five],
            "those of the other notes": [case["query"] for case in cases if case["relevant"][0] not in five],
            f"those of `{source.name}`": source.queries,
        }
        for mode, topic in product(MODES, asked):
            answers.setdefault((mode, topic), []).extend(map(bool, store.rankings(asked[topic], 1, mode=mode)))
    for mode in MODES:
        own, *others = (f"{mean(answers[mode, topic]):.1%} of {topic}" for topic in asked)
        print_row(f"{mode.capitalize()}, stores of five records", f"answer {own}", ", ".join(others))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path, metavar="SET")
    parser.add_argument("--work", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["HOLDFAST_HOME"] = str(scratch / "home")
        source = Set(arguments.set, (arguments.work or scratch) / arguments.set.name)
        ingest(source.workspace(), Ingest(mode="hybrid"))
        print_row("Condition", "Result", "Against", heading=True)
        for check in (after_history, with_half_the_vectors):
            check(source, Set(arguments.set, shutil.copytree(source.root, scratch / check.__name__)))
        in_small_stores(source, scratch)


if __name__ == "__main__":
    main()
