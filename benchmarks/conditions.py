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
from pathlib import Path

from benchmarks.sets import INDEX, Set, commit, git, print_row, rows
from holdfast.ops.search.ingest import Ingest, ingest
from holdfast.ops.search.upkeep import refresh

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
    with closing(sqlite3.connect(copy.root / INDEX)) as index, index:
        index.execute("DELETE FROM vectors WHERE id % 2")
    keyword = source.quality(mode="keyword", abstain=False)
    print_row("`auto`, starting with half the vectors", copy.quality(abstain=False), f"{keyword} by keywords")


def in_small_stores(source: Set, scratch: Path) -> None:
    folder = Path(__file__).with_name("notes")
    notes, cases = rows(folder / "corpus.jsonl"), rows(folder / "queries.jsonl")
    answers: dict[tuple[str, str], list[bool]] = {}
    for start in range(0, len(notes), 5):
        five = {note["path"]: note["text"] for note in notes[start : start + 5]}
        root = scratch / f"five-{start}"
        commit(root, {f"docs/memory/facts/{Path(path).name}": text for path, text in five.items()})
        store = Set(folder, root)
        asked = [("own" if case["relevant"][0] in five else "other", case["query"]) for case in cases]
        for mode in MODES:
            for topic, query in [*asked, *(("other", query) for query in source.queries)]:
                answers.setdefault((mode, topic), []).append(bool(store.ranking(query, mode=mode)))
    for mode in MODES:
        own, other = (f"{sum(answers[mode, topic]) / len(answers[mode, topic]):.1%}" for topic in ("own", "other"))
        print_row(f"{mode.capitalize()}, five records", f"answers {own} of its queries", f"{other} of others")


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
