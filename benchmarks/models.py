"""How embedding models compare, in English and across languages.

    python -m benchmarks.models [--work WORK] SET

Besides the set, it searches the English notes of `benchmarks/notes` in German, Spanish and Chinese (model-labelled).
"""

import argparse
import os
import tempfile
from pathlib import Path

import holdfast
from benchmarks.sets import Set, print_row
from holdfast.model.settings import DEFAULT_MODEL

MODELS: dict[str, dict[str, str]] = {
    DEFAULT_MODEL: {},
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": {},
    "intfloat/e5-small-v2": {"query_prefix": "query:", "passage_prefix": "passage:"},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path, metavar="SET")
    parser.add_argument("--work", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch, folder = Path(name), Path(__file__).with_name("notes")
        source = Set(arguments.set, (arguments.work or scratch) / arguments.set.name)
        notes = Set(folder, scratch / "notes")
        translated = Set(folder, scratch / "notes", queries="translated.jsonl")
        columns = (f"`{source.name}`", "Translated queries", "Notes answer: own / translated / the set's")
        print_row("Model", *columns, heading=True)
        for place, (model, settings) in enumerate(MODELS.items()):
            os.environ["HOLDFAST_HOME"] = str(scratch / f"home-{place}")
            for key, value in ({"model": model} | settings).items():
                holdfast.open(notes.root, actor="human").config(f"search.{key}", [value], scope="global")
            ranking = (one.quality(mode="hybrid", abstain=False) for one in (source, translated))
            answered = (notes.answered(one.queries, "hybrid") for one in (notes, translated, source))
            print_row(f"`{model}`", *ranking, " / ".join(answered))


if __name__ == "__main__":
    main()
