"""How well search ranks and abstains, and what each signal contributes.

    python -m benchmarks.quality [--work WORK] [--ablate] SET...

Each set's queries are the off-topic ones for the others. WORK keeps the repositories, and so the vectors.
"""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.sets import Set, print_row
from holdfast.search.weights import Weights

MODES = ("hybrid", "keyword")
SIGNALS = {
    "document": "the whole document's BM25",
    "name": "the path and title",
    "phrase": "adjacent words",
    "meaning": "the passage's cosine",
    "tokens": "token matching",
}


def report_ranking(sets: list[Set], ablate: bool) -> None:
    print_row("Recall@5 / MRR@10", *(f"`{one.name}`" for one in sets), heading=True)
    for mode in MODES:
        print_row(mode.capitalize(), *(one.quality(mode=mode, abstain=False) for one in sets))
        print_row("... with abstention on", *(one.quality(mode=mode) for one in sets))
        for signal in list(SIGNALS)[: None if mode == "hybrid" else 3] if ablate else ():
            without = Weights().replace(**{signal: 0.0})
            print_row(
                f"... without {SIGNALS[signal]}", *(s.quality(mode=mode, abstain=False, weights=without) for s in sets)
            )


def report_abstention(sets: list[Set]) -> None:
    print_row("Answered, hybrid / keyword", *(f"Queries of `{one.name}`" for one in sets), heading=True)
    for corpus in sets:
        shares = (" / ".join(corpus.answered(asked.queries, mode) for mode in MODES) for asked in sets)
        print_row(f"In `{corpus.name}`", *shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="+", type=Path, metavar="SET")
    parser.add_argument("--work", type=Path)
    parser.add_argument("--ablate", action="store_true", help="also rank without each signal in turn")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOLDFAST_HOME"] = os.path.join(scratch, "home")
        sets = [Set(source, (arguments.work or Path(scratch)) / source.name) for source in arguments.sets]
        report_ranking(sets, arguments.ablate)
        print()
        report_abstention(sets)


if __name__ == "__main__":
    main()
